"""One search, from a query to judged candidates. Recall and auto-recall both start here."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from memd.core.index_keys import message_key
from memd.core.model import Extract, Message
from memd.core.ranking import relevance
from memd.core.ranking.evidence import Array, Evidence
from memd.core.ranking.query import Query
from memd.core.ranking.scoring import RELEVANT
from memd.core.ranking.turn_evidence import TurnEvidence
from memd.core.ranking.weights import JUDGES
from memd.core.text.chunking import Span, passage_spans
from memd.core.text.terms import terms
from memd.engine.recall.calibration import scale_of
from memd.engine.recall.query_vector import query_vector
from memd.engine.request import Request
from memd.index.candidates import gather
from memd.index.scope import Scope
from memd.index.transformer import Reranker

_RERANKED = 8  # 20 find no more, and 6 do find less
_RERANK_WEIGHT = 0.25
_LEAD_IN = 120  # characters of the message before


class Candidate(NamedTuple):
    """A record's best passage, with its relevance."""

    key: int
    span: Span
    relevance: float
    cosine: float  # NaN without a vector


class Found(NamedTuple):
    """What one search found."""

    candidates: list[Candidate]  # the most relevant first
    by_meaning: bool
    turns: TurnEvidence | None = None  # for a prompt; the gate judges them


def search(
    request: Request,
    query: Query,
    scope: Scope,
    most: int,
    *,
    least_relevance: float = 0.0,
    reranker: Reranker | None = None,
    through_facts: bool = False,
) -> Found:
    """The best candidates in a scope. With `through_facts`, a message is also found by the facts in it."""
    index, lanes, vector = request.namespace.index, request.settings.lanes, query_vector(request, query)
    # A lane that is on grows to fill a large limit.
    sizes = {name: max(size, most // 2) for name in ("words", "meaning") if (size := getattr(lanes, name))}
    sizes |= {name: max(size, most) for name in ("notes", "documents", "facts") if (size := getattr(lanes, name))}
    lanes = replace(lanes, **sizes)
    summaries = request.viewer.summary_keys() if not scope.archived and {"note", "summary"} <= set(scope.kinds) else {}
    scale, lifts = scale_of(request.app), {}
    if through_facts and lanes.facts:
        # On their own, so that a word's rarity among messages stays what it is.
        lifts = _lifts_from(
            request, gather(index, query, vector, scope._replace(kinds=("fact",)), lanes, scale).facts, query
        )
    notes, said, *extracts, turns = gather(
        index, query, vector, scope._replace(summarised=summaries, brought=lifts), lanes, scale
    )
    candidates = []
    if notes:
        logits = relevance.judge_notes(notes, query, JUDGES)
        candidates += _under_summaries(request, query, _best(notes, logits, most, least_relevance), summaries)
    for drawn in filter(None, extracts):
        candidates += _best(drawn, relevance.judge_notes(drawn, query, JUDGES), most, least_relevance)
    if said:
        ranks = relevance.rank_messages(said, query, JUDGES)
        reranked = _reranked(request, reranker, query, said, ranks) if reranker and query.short else None
        logits = relevance.judge_messages(said, query, ranks, JUDGES, reranked)
        if lifts:
            logits = relevance.lifted(logits, np.array([lifts.get(key, 0.0) for key in said.key.tolist()]))
        candidates += _best(said, logits, most, least_relevance)
    return Found(sorted(candidates, key=lambda found: -found.relevance), vector is not None, turns)


def _under_summaries(
    request: Request, query: Query, candidates: list[Candidate], summaries: Mapping[int, int]
) -> list[Candidate]:
    """Credit a source's match to its summary, which has too few of its words to be found by them all."""
    best: dict[int, Candidate] = {}
    for found in candidates:
        if (key := summaries.get(found.key, found.key)) in best:
            continue
        summary = request.viewer.records_by_key([key]).get(key) if key != found.key else None
        best[key] = found._replace(key=key, span=_nearest_passage(summary.text, query) if summary else found.span)
    return list(best.values())


def _lifts_from(request: Request, facts: Evidence | None, query: Query) -> dict[int, float]:
    """By the key of its message, the relevance of each fact that fits."""
    relevant = _best(facts, relevance.judge_notes(facts, query, JUDGES), len(facts.key), RELEVANT) if facts else []
    stated = request.viewer.records_by_key(found.key for found in relevant)
    return {
        message_key(fact.source): found.relevance
        for found in reversed(relevant)  # so that a message's best fact counts
        if isinstance(fact := stated.get(found.key), Extract)
    }


def _nearest_passage(text: str, query: Query) -> Span:
    return max(passage_spans(text), key=lambda span: len(query.weights.keys() & terms(text[span[0] : span[1]])))


def _best(found: Evidence, logits: Array, most: int, least_relevance: float) -> list[Candidate]:
    chances = relevance.chance(logits)
    order = np.argsort(-logits, kind="stable")[: min(most, np.count_nonzero(chances >= least_relevance))]
    columns = (column[order].tolist() for column in (found.key, found.span, chances, found.cosine))
    return [Candidate(key, (span[0], span[1]), *numbers) for key, span, *numbers in zip(*columns, strict=True)]


def _reranked(request: Request, reranker: Reranker, query: Query, found: Evidence, ranks: Array) -> Array:
    head = np.argsort(-ranks)[:_RERANKED].tolist()
    follows = (np.diff(found.session, prepend=-1) == 0) & (np.diff(found.position, prepend=-2) == 1)
    wanted = found.key[[*head, *(at - 1 for at in head if follows[at])]].tolist()
    records = {
        key: record for key, record in request.viewer.records_by_key(wanted).items() if isinstance(record, Message)
    }
    head = [at for at in head if found.key[at] in records]
    texts = []
    for at in head:
        message, before = records[found.key[at]], records.get(found.key[at - 1]) if follows[at] else None
        lead_in = re.split(r"(?<=[.!?])\s+", before.text[-_LEAD_IN:])[-1] if before else ""
        passage = message.text[found.span[at, 0] : found.span[at, 1]]
        speaker = f"{message.name}: " if message.name else ""
        texts.append(f"{lead_in} {speaker}{passage}".strip())
    ranks, lifts = ranks.copy(), _RERANK_WEIGHT * reranker.logits(query.text, texts)
    ranks[head] += lifts - min(lifts, default=0.0)  # so that the head stays ahead of the rest
    return ranks
