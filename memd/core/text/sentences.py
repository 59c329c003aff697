"""The splitting of text into the sentences, phrases and names that a summary chooses from."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from memd.core.text.common_words import COMMON_TERMS
from memd.core.text.terms import terms

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)\s+|(?<=[。！？])|;\s+|\n")
_LINE_MARKUP = re.compile(r"^[ \t]*(?:(?:#+|>|[-*+•]|\d{1,2}[.)]|\[[ x]\])[ \t]+)+|```\w*|\*\*", re.MULTILINE)
_WORD = re.compile(r"[-@$€£/~.^]{0,3}\w(?:(?:[\w.:/@+#'’=-]|,(?=\d{3}))*[\w+#%])?[%/]?")
_NEGATION = re.compile(r"not?|never|without|cannot|avoid|\w+n['’]t", re.IGNORECASE)
_DETERMINERS = frozenset({"a", "an", "the", "it", "this", "that", "these", "your", "my", "our", "all"})
_PLAIN_OPENERS = COMMON_TERMS.union(terms("hey hi hello wow oh yeah yep cool awesome glad perfect"))
_LONGEST_PHRASE, _NEGATION_REACH = 3, 3  # words


class Word(NamedTuple):
    """A word of a sentence, with its span and search terms."""

    text: str
    start: int
    end: int
    terms: frozenset[str]


class Sentence:
    """A sentence as words, from which a summary can take names and phrases."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = [Word(word[0], *word.span(), frozenset(terms(word[0]))) for word in _WORD.finditer(text)]

    def names(self, lower_case: Collection[str]) -> Iterator[int]:
        """The places of names, numbers and paths. `lower_case` holds the words seen written without a capital."""
        for at, word in enumerate(self.words):
            letters = re.sub("(?<=.)[-'’]", "", word.text)
            capital = word.terms and word.text[0].isupper() and (at or not self._opens_plainly(lower_case))
            if capital or not letters.isalpha() or letters[1:] != letters[1:].lower():
                yield at

    def phrases(self) -> Iterator[range]:
        """Runs of words with no stop word or punctuation among them."""
        start = 0
        for at, word in enumerate(self.words):
            if not word.terms:
                start = at + 1
            elif not (self.runs_on(at) and self.words[at + 1].terms) or at + 1 - start == _LONGEST_PHRASE:
                yield range(start, at + 1)
                start = at + 1

    def with_negation(self, places: range) -> range:
        """`places` widened to a "not" just before them, without which they would say the opposite."""
        for at in reversed(range(max(0, places.start - _NEGATION_REACH), places.start)):
            if not self.runs_on(at):
                break
            if _NEGATION.fullmatch(self.words[at].text):
                return range(at, places.stop)
        return places

    def runs_on(self, at: int) -> bool:
        """Whether the next word follows this one with no punctuation between."""
        return at + 1 < len(self.words) and not self.text[self.words[at].end : self.words[at + 1].start].strip(" `")

    def _opens_plainly(self, lower_case: Collection[str]) -> bool:
        """Whether the first word owes its capital to its place. In doubt, it is a name."""
        first = self.words[0]
        is_verb = self.runs_on(0) and self.words[1].text in _DETERMINERS
        return is_verb or first.terms <= _PLAIN_OPENERS or first.text.lower() in lower_case


def sentences_of(text: str) -> list[Sentence]:
    """The sentences of a text, without repeats, list numbering and other markup."""
    pieces = (" ".join(piece.split()).strip("| ") for piece in _SENTENCE_END.split(_LINE_MARKUP.sub("", text)))
    return [sentence for sentence in map(Sentence, dict.fromkeys(pieces)) if sentence.words]
