"""Extractive summaries: the sources' most telling sentences, and key phrases of the rest. No word is invented."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from memd.core.model import ACTION, EDITED, Message
from memd.core.text.common_words import COMMON_TERMS
from memd.core.text.formatting import shorten
from memd.core.text.sentences import Sentence, sentences_of

SHARE = 0.40  # of the sources' length
_FOR_SENTENCES = 0.5  # of the room that names leave; the rest is for phrases, by which more of a source is found
_COMMON_WORTH = 0.2  # of a word that any text may hold
_REPEAT_WORTH = 0.2  # of a word that another source's line has already
_SCRAP = 40  # characters added to a sentence's cost, so that the shortest don't always win
_LINE = len("-  ()\n")


@dataclass
class _Excerpt:
    """What is kept of one sentence."""

    source: int
    sentence: Sentence
    whole: bool = False
    places: set[int] = field(default_factory=set)

    def phrases(self) -> list[str]:
        found: list[str] = []
        for at in () if self.whole else sorted(self.places):
            continues = at - 1 in self.places and self.sentence.runs_on(at - 1)
            found.append(f"{found.pop()} {self.sentence.words[at].text}" if continues else self.sentence.words[at].text)
        return found

    def cost(self, places: range | None) -> int:
        """At most this many characters more, for these words or for the whole sentence."""
        if places is None:
            return len(self.sentence.text) + 2 - sum(len(phrase) + 2 for phrase in self.phrases())
        added = [len(self.sentence.words[at].text) + 1 for at in places if at not in self.places]
        return sum(added) + 1 if added and not self.whole else 0

    def terms(self, places: range | None) -> set[str]:
        words = self.sentence.words
        return {term for at in places or range(len(words)) for term in words[at].terms}


class _Selection:
    """The excerpts chosen so far for one summary."""

    def __init__(self, excerpts: list[_Excerpt], sources: int) -> None:
        self.length = _LINE * sources
        spread = Counter(term for _, term in {(one.source, term) for one in excerpts for term in one.terms(None)})
        self._worth = {
            term: math.log(1 + sources / count) * (_COMMON_WORTH if term in COMMON_TERMS else 1)
            for term, count in spread.items()
        }
        self._said: set[str] = set()
        self._said_of: list[set[str]] = [set() for _ in range(sources)]
        self._sentences = [0] * sources

    def take(self, excerpt: _Excerpt, places: range | None) -> None:
        self.length += excerpt.cost(places)
        self._said |= excerpt.terms(places)
        self._said_of[excerpt.source] |= excerpt.terms(places)
        if places is None:
            excerpt.whole = True
            self._sentences[excerpt.source] += 1
        else:
            excerpt.places.update(places)

    def fill(self, options: Sequence[tuple[_Excerpt, range | None]], budget: float) -> None:
        """Spend the budget on options.

        The most telling for their length first. A gain only falls, so one is computed again only at the top.
        """
        waiting = [(-self._gain(*option), at) for at, option in enumerate(options)]
        heapq.heapify(waiting)
        while waiting:
            _, at = heapq.heappop(waiting)
            excerpt, places = options[at]
            if not (gain := self._gain(excerpt, places)) or self.length + excerpt.cost(places) > budget:
                continue
            if waiting and gain < -waiting[0][0]:
                heapq.heappush(waiting, (-gain, at))
            else:
                self.take(excerpt, places)

    def _gain(self, excerpt: _Excerpt, places: range | None) -> float:
        """What taking these words would add. A source that has had little so far comes first."""
        its = self._said_of[excerpt.source]
        new = excerpt.terms(places) - its
        worth = math.fsum(self._worth[term] * (_REPEAT_WORTH if term in self._said else 1) for term in new)
        if places is None:
            return worth / (excerpt.cost(None) + _SCRAP) / (1 + self._sentences[excerpt.source])
        return worth / (len(places) + 1) / math.sqrt(1 + len(its))


def summarise(texts: Sequence[str]) -> str:
    """A line for each source. Longer than `SHARE` only if their names, numbers and paths alone are."""
    sources = [[_Excerpt(at, sentence) for sentence in sentences_of(text)] for at, text in enumerate(texts)]
    excerpts = [excerpt for source in sources for excerpt in source]
    selection, budget = _Selection(excerpts, len(texts)), SHARE * sum(map(len, texts))
    _take_names(selection, excerpts)
    selection.fill([(one, None) for one in excerpts], selection.length + _FOR_SENTENCES * (budget - selection.length))
    phrases = [(one, one.sentence.with_negation(places)) for one in excerpts for places in one.sentence.phrases()]
    selection.fill(phrases, budget)
    # Costs are upper bounds, so some room is left. A line may still have to open its brackets.
    selection.length = len(_written(sources)) + _LINE * sum(not any(map(_Excerpt.phrases, one)) for one in sources)
    selection.fill(phrases, budget)
    return _written(sources)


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
    edits = (message.text for message in messages if message.role == ACTION and message.text.startswith(EDITED))
    if files := list(dict.fromkeys(edit.removeprefix(EDITED) for edit in edits)):
        lines.append(shorten(EDITED + ", ".join(files), 500))
    return "\n".join(filter(None, lines))


def _take_names(selection: _Selection, excerpts: list[_Excerpt]) -> None:
    written = {word.text for excerpt in excerpts for word in excerpt.sentence.words}
    taken = set()
    for excerpt in excerpts:
        for at in excerpt.sentence.names(written):
            if (name := excerpt.sentence.words[at].text) not in taken:
                taken.add(name)
                selection.take(excerpt, excerpt.sentence.with_negation(range(at, at + 1)))


def _written(sources: list[list[_Excerpt]]) -> str:
    return "\n".join(f"- {line}" for source in sources if (line := _line(source)))


def _line(source: Iterable[_Excerpt]) -> str:
    sentences, phrases = [], []
    for excerpt in source:
        phrases += excerpt.phrases()
        if excerpt.whole:
            text = excerpt.sentence.text
            sentences.append(text if text[-1] in ".!?:,。！？" else f"{text};")
    said = " ".join(sentences).rstrip(";")
    return f"{said} ({', '.join(phrases)})".strip() if phrases else said
