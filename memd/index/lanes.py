"""The search of one lane: its best passages by words and by meaning, and the evidence on them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from memd.core.ranking.calibration import Scale
from memd.core.ranking.evidence import Evidence
from memd.index.arrays import Array, best
from memd.index.bm25 import WordMatch
from memd.index.search_index import SearchIndex
from memd.index.vectors import Walk

_MEANING_WEIGHT = 3.0
_UNEMBEDDED_LIFT = 0.75  # what meaning typically adds to a match by words
_SAMPLE = 64
_SCANNED = 300  # passages


class Search(NamedTuple):
    """One query against the index, with its words already matched. A lane is a mask of passages."""

    source: SearchIndex
    vector: Array | None
    walk: Walk | None
    scale: Scale
    words: WordMatch
    speakers: list[int]
    scope_size: int

    def standalone(self, lane: Array, count: int, home: Callable[[str], bool] | None) -> Evidence | None:
        """The evidence from a lane whose records are read without neighbours."""
        return self.evidence(np.concatenate([self.by_words(lane, count), self.by_meaning(lane, count)]), lane, home)

    def by_words(self, lane: Array, count: int) -> Array:
        in_lane = np.flatnonzero(lane[self.words.matched])
        passages: Array = self.words.matched[in_lane[best(self.words.scores[in_lane], count)]]
        return passages

    def by_meaning(self, lane: Array, count: int) -> Array:
        index, size = self.source, np.count_nonzero(lane)
        if self.vector is None or index.vectors is None or not count or not size:
            return np.arange(0)
        if size > _SCANNED:
            return index.passages_with(
                index.vectors.nearest(self.vector, index.slot_mask(lane), count, self.walk), lane
            )
        # A few notes among a mass of messages shouldn't cost passes over all of them.
        passages = np.flatnonzero(lane)
        passages = passages[index.slot.values[passages] >= 0]
        nearest: Array = passages[best(self.cosines(passages), count)]
        return nearest

    def evidence(self, passages: Array, lane: Array, home: Callable[[str], bool] | None = None) -> Evidence | None:
        if not len(passages):
            return None
        catalog, passages = self.source.catalog, np.sort(passages)  # repeats go below, with the lesser passages
        cosine, words = self.cosines(passages), self.words.bm25(passages)
        base = words
        if self.vector is not None:
            meaning = _MEANING_WEIGHT * (cosine - self._usual_cosine(lane))
            base = base + np.where(np.isnan(meaning), _UNEMBEDDED_LIFT * base, meaning)
        records = catalog.record.values[passages]
        session, position = catalog.session.values[records], catalog.position.values[records]
        order = np.lexsort((-base, records, session))
        chosen = order[np.diff(records[order], prepend=-1) != 0]  # each record's best passage
        passages, records = passages[chosen], records[chosen]
        return Evidence(
            terms=self.words.terms,
            scope_size=self.scope_size,
            rivals=self._rivals(records, lane, home),
            key=catalog.key.values[records],
            span=catalog.span.values[passages],
            base=base[chosen],
            words=words[chosen],
            cosine=cosine[chosen],
            has=self.matches(passages),
            length=self.source.keywords.lengths.values[passages],
            time=catalog.time.values[records],
            session=session[chosen],
            position=position[chosen],
            named=(catalog.speaker.values[records][:, np.newaxis] == self.speakers).any(axis=1),
            cues=catalog.cues.values[records],
        )

    def _rivals(self, records: Array, lane: Array, home: Callable[[str], bool] | None) -> Array:
        everywhere = np.full(len(records), np.count_nonzero(lane))
        if home is None:
            return everywhere
        catalog = self.source.catalog
        is_home = np.array([home(label) for label in catalog.projects.by_number])
        at_home = np.count_nonzero(is_home[catalog.project.values[catalog.record.values[lane]]])
        return np.where(is_home[catalog.project.values[records]], at_home, everywhere)

    def cosines(self, passages: Array) -> Array:
        if self.vector is None or self.source.vectors is None:
            return np.full(len(passages), np.nan)
        slots = self.source.slot.values[passages]
        cosines = self.scale.of(self.source.vectors.cosines(self.vector, slots), self.vector)
        return np.where(slots >= 0, cosines, np.nan)

    def _usual_cosine(self, lane: Array) -> float:
        step = max(1, int(np.count_nonzero(lane)) // _SAMPLE)
        sample = self.cosines(np.flatnonzero(lane[::step]) * step)
        sample = sample[~np.isnan(sample)]
        return float(sample.sum() / (len(sample) + 4))  # a handful of passages says little about what is usual

    def matches(self, passages: Array) -> Array:
        words = self.words
        place = np.zeros(len(self.source.catalog.record), np.int16)
        place[passages] = np.arange(1, len(passages) + 1)
        places = place[words.passage]
        inside = np.flatnonzero(places)
        has = np.zeros((len(words.terms.idf), len(passages)), np.float32)
        np.maximum.at(has, (words.term[inside], places[inside] - 1), words.credit[inside].astype(np.float32))
        return has
