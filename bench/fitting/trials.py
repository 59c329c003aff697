"""Put each prompt to its store, and keep the evidence: weights can then be tried without searching again."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bench.fitting.cases import Prompt, Store
from bench.fitting.library import Library
from bench.fitting.records import NOW
from memd.config import Lanes
from memd.core.ranking.evidence import Array, Evidence
from memd.core.ranking.query import Query, parse_query
from memd.index.candidates import gather
from memd.index.scope import Scope

_EVERYTHING = Scope(NOW, lambda _: True, lambda _: True)


class Trial(NamedTuple):
    """One prompt put to one store: the evidence, and which candidates are right."""

    family: str
    size: str
    prompt: Prompt
    query: Query
    found: Evidence | None
    gold: Array  # for each candidate
    right: Array  # it is gold, or from a gold session


def run(library: Library, stores: Iterable[Store]) -> tuple[list[Trial], list[Trial]]:
    """Run every trial, with the model and by words alone."""
    hybrid: list[Trial] = []
    words: list[Trial] = []
    for store in stores:
        index = library.index(store.records)
        for prompt in store.prompts:
            query = parse_query(prompt.text, NOW)
            sessions = index.catalog.session.values[index.catalog.rows_of(list(prompt.gold))]
            for trials, vector in (hybrid, library.vector(query)), (words, None):
                notes, said, *_ = gather(index, query, vector, _EVERYTHING, Lanes(), library.scale)
                found = notes or said
                gold = np.isin(found.key if found else [], list(prompt.gold))
                right = np.isin(said.session, sessions) if said else gold
                trials.append(Trial(store.family, store.size, prompt, query, found, gold, right))
    return hybrid, words


def session_heads(found: Evidence, scores: Array, among: int | None = None) -> list[int]:
    """The best candidate of each session, best first. A note is its own session."""
    order = np.argsort(-scores, kind="stable")[:among]
    sessions = np.where(found.key < 0, found.key, found.session)[order]
    return list(order[np.sort(np.unique(sessions, return_index=True)[1])].tolist())
