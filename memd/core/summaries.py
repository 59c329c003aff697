"""Extractive summaries: the sources' most telling sentences, and what else they name. No word is invented."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from memd.core.common_words import COMMON_TERMS
from memd.core.model import ACTION, Message
from memd.core.terms import terms
from memd.core.wording import shorten

SHARE = 0.40  # of the sources' length
_FOR_SENTENCES = 0.6  # of the room that names leave; the rest is for rare words, by which a source is found
_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+|\n+")
_MARKUP = re.compile(r"^[#>*\-\s]+|```\w*|\*\*")
_WORD = re.compile(r"[-@$/~.]{0,2}\w(?:[\w.:/@+#'-]*[\w+#%])?%?")
_EDITED = "Edited: "


@dataclass
class _Source:
    sentences: list[str]
    names: list[str]  # names, numbers and paths, which are all kept
    words: list[str]
    chosen: set[int] = field(default_factory=set)
    extra: set[str] = field(default_factory=set)


def summarise(texts: Sequence[str], heading: str = "") -> str:
    """A line for each source. Longer than `SHARE` only if its names, numbers and paths alone are."""
    sources = [_source(text) for text in texts]
    spread = Counter(term for text in texts for term in set(terms(text)))
    worth = {term: math.log(1 + len(texts) / count) for term, count in spread.items() if term not in COMMON_TERMS}
    budget = SHARE * sum(map(len, texts)) - len(heading) - 1
    least = len(_written(sources))
    _choose_sentences(sources, worth, least + _FOR_SENTENCES * (budget - least))
    _choose_words(sources, worth, budget)
    return f"{heading}\n{_written(sources)}".strip()


def session_digest(messages: Sequence[Message]) -> str:
    """What was asked, how it ended, and which files were edited."""
    spoken = [message for message in messages if message.role != ACTION]
    if not spoken:
        return ""
    lines = [f"Began: {shorten(spoken[0].text, 300)}"]
    if between := [message.text[:2000] for message in spoken[1:-1]][-60:]:
        lines.append(summarise(between)[:1200])
    if len(spoken) > 1:
        lines.append(f"Ended: {shorten(spoken[-1].text, 400)}")
    edits = (message.text for message in messages if message.role == ACTION and message.text.startswith(_EDITED))
    if files := list(dict.fromkeys(edit.removeprefix(_EDITED) for edit in edits)):
        lines.append(shorten(_EDITED + ", ".join(files), 500))
    return "\n".join(filter(None, lines))


def _source(text: str) -> _Source:
    pieces = (" ".join(_MARKUP.sub("", piece).split()) for piece in _SENTENCE_END.split(text))
    sentences = list(dict.fromkeys(piece for piece in pieces if piece))
    names, words = [], []
    for sentence in sentences:
        for place, word in enumerate(_WORD.findall(sentence)):
            found = terms(word)
            words.append(word)
            # A capital at the start of a sentence may be a name's or just the sentence's; a common word's is not.
            capital = word[0].isupper() and (place > 0 or not COMMON_TERMS.issuperset(found))
            if found and (
                capital
                or not word.replace("-", "").replace("'", "").isalpha()
                or not word[1:].islower()
                or word[0] == "-"
            ):
                names.append(word)
    return _Source(sentences, list(dict.fromkeys(names)), list(dict.fromkeys(words)))


def _written(sources: list[_Source]) -> str:
    said = set(_WORD.findall(" ".join(source.sentences[at] for source in sources for at in source.chosen)))
    lines = []
    for source in sources:
        kept = source.extra.union(source.names)
        loose = [word for word in source.words if word in kept and word not in said]
        said.update(loose)
        parts = [*(source.sentences[at] for at in sorted(source.chosen)), f"({', '.join(loose)})" if loose else ""]
        if line := " ".join(filter(None, parts)):
            lines.append(f"- {line}")
    return "\n".join(lines)


def _choose_sentences(sources: list[_Source], worth: dict[str, float], budget: float) -> None:
    covered: set[str] = set()
    waiting = [
        (source, at, set(terms(text)), len(text)) for source in sources for at, text in enumerate(source.sentences)
    ]

    def gain(candidate: tuple[_Source, int, set[str], int]) -> float:
        source, _, found, length = candidate
        # A source that has no sentence yet comes first, and scraps come last.
        return sum(worth.get(term, 0.0) for term in found - covered) / (length + 40) / (1 + len(source.chosen))

    refusals = 0
    while waiting and refusals < 10 and gain(best := max(waiting, key=gain)):
        waiting = [candidate for candidate in waiting if candidate is not best]
        source, at, found, _ = best
        source.chosen.add(at)
        if len(_written(sources)) > budget:
            source.chosen.remove(at)
            refusals += 1
        else:
            covered |= found


def _choose_words(sources: list[_Source], worth: dict[str, float], budget: float) -> None:
    """Each source in turn adds its rarest word that is still missing."""
    written = _written(sources)
    covered, room = set(terms(written)), budget - len(written)

    def rarity(word: str) -> float:
        return max((worth.get(term, 0.0) for term in terms(word) if term not in covered), default=0.0)

    queues = [(source, sorted(source.words, key=lambda word: (rarity(word), len(word)))) for source in sources]
    while queues := [(source, words) for source, words in queues if words]:
        for source, words in queues:
            word = words.pop()
            cost = len(word) + (2 if source.extra else 5)  # the first may open a line and its brackets
            if rarity(word) and cost <= room:
                source.extra.add(word)
                covered.update(terms(word))
                room -= cost
