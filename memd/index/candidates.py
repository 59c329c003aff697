"""Candidate retrieval: a query's best passages in each lane, with the evidence for each.

Notes, messages, facts and documents have lanes of their own, so that a mass of messages can't crowd out a note.
"""

from collections.abc import Callable, Collection
from contextlib import nullcontext
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from memd.config import Lanes
from memd.core.ranking.calibration import SAME_SCALE, Scale
from memd.core.ranking.evidence import Evidence
from memd.core.ranking.query import Query
from memd.core.text.terms import terms
from memd.index.arrays import Array, best
from memd.index.bm25 import WordMatch, match_words
from memd.index.catalog import LANE_BITS, NONE, Catalog
from memd.index.scope import Scope, allowed_records
from memd.index.search_index import SearchIndex
from memd.index.vectors import Walk

_MEANING_WEIGHT = 3.0
_UNEMBEDDED_LIFT = 0.75  # what meaning typically adds to a match by words
_NEIGHBOURS = 2  # on each side
_SAMPLE = 64
_SCANNED = 300  # passages


class Candidates(NamedTuple):
    """The evidence from each lane; None where it found nothing."""

    notes: Evidence | None = None
    messages: Evidence | None = None
    facts: Evidence | None = None
    documents: Evidence | None = None  # resources too


def gather(
    index: SearchIndex, query: Query, vector: Array | None, scope: Scope, lanes: Lanes, scale: Scale = SAME_SCALE
) -> Candidates:
    with index.lock:
        vector = vector if index.vectors else None
        with index.vectors.walking(vector) if index.vectors and vector is not None else nullcontext() as walk:
            return _gather(index, query, vector, walk, scope, lanes, scale)


def _gather(
    index: SearchIndex, query: Query, vector: Array | None, walk: Walk | None, scope: Scope, lanes: Lanes, scale: Scale
) -> Candidates:
    catalog = index.catalog
    records = allowed_records(catalog, scope)
    if not records.any():
        return Candidates()
    # One gather for all masks: each allowed passage gets its lane's bit.
    lane = (records.view(np.uint8) * catalog.lane.values).take(catalog.record.values)
    is_message = lane == LANE_BITS["messages"]
    speakers = _named_speakers(catalog, query)
    names = {term for name in speakers.values() for term in name}
    implied = {term: _only_passages(catalog, keys) for term, keys in (scope.implied or {}).items()}
    words = match_words(index.keywords, query, lane > 0, is_message, names, lanes, implied)
    search = _Search(index, vector, walk, scale, words, list(speakers), int(np.count_nonzero(lane)))

    # These first, while the graph is still being walked.
    notes = search.standalone(lane == LANE_BITS["notes"], lanes.notes, scope.home)
    facts = documents = None
    if lane.max() > LANE_BITS["messages"]:
        facts = search.standalone(lane == LANE_BITS["facts"], lanes.facts, scope.home)
        documents = search.standalone(lane == LANE_BITS["documents"], lanes.documents, scope.home)
    said = np.concatenate([search.by_words(is_message, lanes.words), search.by_meaning(is_message, lanes.meaning)])
    if scope.brought:
        brought = np.isin(catalog.key.values, list(scope.brought)).take(catalog.record.values)
        said = np.concatenate([said, np.flatnonzero(brought & is_message)])
    said = np.concatenate([said, _neighbours(catalog, records, catalog.record.values[said])])
    return Candidates(notes, search.evidence(said, is_message), facts, documents)


class _Search(NamedTuple):
    """One query's state, which its lanes share."""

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
        matched = self.words.matched[lane[self.words.matched]]
        passages: Array = matched[best(self.words.bm25[matched], count)]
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
        nearest: Array = passages[best(self._cosines(passages), count)]
        return nearest

    def evidence(self, passages: Array, lane: Array, home: Callable[[str], bool] | None = None) -> Evidence | None:
        if not len(passages):
            return None
        catalog, passages = self.source.catalog, np.sort(passages)  # repeats go below, with the lesser passages
        cosine, base = self._cosines(passages), self.words.bm25[passages]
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
            words=self.words.bm25[passages],
            cosine=cosine[chosen],
            has=self._matches(passages),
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

    def _cosines(self, passages: Array) -> Array:
        if self.vector is None or self.source.vectors is None:
            return np.full(len(passages), np.nan)
        slots = self.source.slot.values[passages]
        cosines = self.scale.of(self.source.vectors.cosines(self.vector, slots), self.vector)
        return np.where(slots >= 0, cosines, np.nan)

    def _usual_cosine(self, lane: Array) -> float:
        step = max(1, int(np.count_nonzero(lane)) // _SAMPLE)
        sample = self._cosines(np.flatnonzero(lane[::step]) * step)
        sample = sample[~np.isnan(sample)]
        return float(sample.sum() / (len(sample) + 4))  # a handful of passages says little about what is usual

    def _matches(self, passages: Array) -> Array:
        words = self.words
        place = np.zeros(len(words.bm25), np.int16)
        place[passages] = np.arange(1, len(passages) + 1)
        places = place[words.passage]
        inside = np.flatnonzero(places)
        has = np.zeros((len(words.terms.idf), len(passages)), np.float32)
        np.maximum.at(has, (words.term[inside], places[inside] - 1), words.credit[inside].astype(np.float32))
        return has


def _neighbours(catalog: Catalog, allowed: Array, records: Array) -> Array:
    """The first passage of each message near these in its session: an answer may share no word with the question."""
    found = []
    for links in (catalog.previous.values, catalog.next.values):
        reached = records
        for _ in range(_NEIGHBOURS):
            reached = links[reached]
            found.append(reached := reached[reached != NONE])
    near = np.concatenate(found)
    first_passages: Array = catalog.first_passage.values[near[allowed[near]]]
    return first_passages


def _only_passages(catalog: Catalog, keys: Collection[int]) -> Array:
    """The passages of the records that have just one: in a longer record, there is no telling which is meant."""
    rows = catalog.rows_of(list(keys))
    passages: Array = catalog.first_passage.values[rows[catalog.passage_count.values[rows] == 1]]
    return passages


def _named_speakers(catalog: Catalog, query: Query) -> dict[int, tuple[str, ...]]:
    names = enumerate(map(_name_terms, catalog.speakers.by_number))
    return {number: name for number, name in names if name and name[0] in query.weights}


@lru_cache(maxsize=4096)
def _name_terms(name: str) -> tuple[str, ...]:
    return tuple(terms(name))
