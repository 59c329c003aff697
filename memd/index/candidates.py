"""Candidate retrieval: a query's best passages in each lane, with the evidence for each.

Notes, messages, facts and documents have lanes of their own, so that a mass of messages can't crowd out a note.
"""

from collections.abc import Collection
from contextlib import nullcontext
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from memd.config import Lanes
from memd.core.ranking.calibration import SAME_SCALE, Scale
from memd.core.ranking.evidence import Evidence
from memd.core.ranking.query import Query
from memd.core.ranking.turn_evidence import TurnEvidence
from memd.core.text.terms import terms
from memd.index.arrays import Array
from memd.index.bm25 import match_words
from memd.index.catalog import LANE_BITS, MESSAGE, NONE, Catalog
from memd.index.lanes import Search
from memd.index.scope import Scope, allowed_records
from memd.index.search_index import SearchIndex
from memd.index.turns import gather_turns
from memd.index.vectors import Walk

_NEIGHBOURS = 2  # on each side


class Candidates(NamedTuple):
    """The evidence from each lane; None where it found nothing."""

    notes: Evidence | None = None
    messages: Evidence | None = None
    facts: Evidence | None = None
    documents: Evidence | None = None  # resources too
    turns: TurnEvidence | None = None  # for a prompt, in place of messages


def gather(
    index: SearchIndex, query: Query, vector: Array | None, scope: Scope, lanes: Lanes, scale: Scale = SAME_SCALE
) -> Candidates:
    with index.lock:
        vector, records = vector if index.vectors else None, allowed_records(index.catalog, scope)
        if not (size := int(np.count_nonzero(records))):
            return Candidates()
        size //= 2 if scope.situation else 1  # most messages of a coding session stand for no turn
        with index.vectors.walking(vector, size) if index.vectors and vector is not None else nullcontext() as walk:
            return _gather(index, query, vector, walk, records, scope, lanes, scale)


def _gather(
    index: SearchIndex,
    query: Query,
    vector: Array | None,
    walk: Walk | None,
    records: Array,
    scope: Scope,
    lanes: Lanes,
    scale: Scale,
) -> Candidates:
    catalog = index.catalog
    # One gather for all masks: each allowed passage gets its lane's bit.
    lane = (records.view(np.uint8) * catalog.lane.values).take(catalog.record.values)
    is_message = lane == LANE_BITS["messages"]
    speakers = _named_speakers(catalog, query)
    names = {term for name in speakers.values() for term in name}
    implied = {term: _only_passages(catalog, keys) for term, keys in (scope.implied or {}).items()}
    words = match_words(index.keywords, query, lane > 0, is_message, names, lanes, implied)
    search = Search(index, vector, walk, scale, words, list(speakers), int(np.count_nonzero(lane)))

    # These first, while the graph is still being walked.
    notes = search.standalone(lane == LANE_BITS["notes"], lanes.notes, scope.home)
    facts = documents = None
    if lane.max() > LANE_BITS["messages"]:
        facts = search.standalone(lane == LANE_BITS["facts"], lanes.facts, scope.home)
        documents = search.standalone(lane == LANE_BITS["documents"], lanes.documents, scope.home)
    if scope.situation:
        turns = gather_turns(search, records & (catalog.kind.values == MESSAGE), scope.situation, lanes)
        return Candidates(notes, None, facts, documents, turns)
    said = np.concatenate([search.by_words(is_message, lanes.words), search.by_meaning(is_message, lanes.meaning)])
    if scope.brought:
        brought = np.isin(catalog.key.values, list(scope.brought)).take(catalog.record.values)
        said = np.concatenate([said, np.flatnonzero(brought & is_message)])
    said = np.concatenate([said, _neighbours(catalog, records, catalog.record.values[said])])
    return Candidates(notes, search.evidence(said, is_message), facts, documents)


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
