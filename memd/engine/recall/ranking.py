"""From judged candidates to hits: score them, order them, and merge those that say the same."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from memd.api import records as api
from memd.core.history.turns import Turn
from memd.core.index_keys import index_key
from memd.core.lifecycle import decay
from memd.core.model import Context, Note, Record
from memd.core.ranking import scoring
from memd.core.ranking.scoring import Factors
from memd.core.text.chunking import Span, passage_spans
from memd.core.text.similarity import Wording, nearly_the_same, wording_of
from memd.engine.recall.search import Candidate
from memd.engine.request import Request
from memd.engine.serializers import fields_of

_SOURCES = 20  # the most records that activation spreads from
_COMPARED = 4000  # characters; longer texts merge only when equal


@dataclass(eq=False)
class Match:
    """A record that a search found, with the factors of its score."""

    record: Record
    span: Span
    cosine: float
    factors: Factors
    duplicates: list[str] = field(default_factory=list)
    unhelpful: bool = False  # the user said so, for prompts like this one
    turn: Turn | None = None  # for a prompt, the turn that the message stands for
    remark: str = ""  # on a later turn that takes it back
    replaced: bool = False  # that is sure
    added: bool = False  # it is such a later turn


def scored(request: Request, candidates: list[Candidate], context: Context) -> list[Match]:
    """The candidates as matches, the best score first; among equals a note, then the newer."""
    now, records = request.now, request.viewer.records_by_key(found.key for found in candidates)
    matches = []
    for found in candidates:
        if record := records.get(found.key):  # or it was removed a moment ago
            usage = request.usage.of(record)
            made_in = record.context if isinstance(record, Note) else Context()
            factors = Factors(
                relevance=found.relevance,
                strength=decay.strength(record, usage, now),
                recency=decay.recency(usage, now),
                spreading=0.0,
                context=scoring.context_match(request.viewer.is_here(record.project), made_in, context),
                salience=scoring.salience(record, usage),
                standing=scoring.standing(record, now),
            )
            matches.append(Match(record, found.span, found.cosine, factors))
    sources = {match.record.id: scoring.activation(match.factors) for match in matches[:_SOURCES]}
    reached = scoring.spread({source: level for source, level in sources.items() if level}, request.viewer.links)
    for match in matches:
        if match.record.id in reached:
            match.factors = match.factors._replace(spreading=reached[match.record.id])
    return sorted(
        matches, key=lambda match: (-match.factors.score, not isinstance(match.record, Note), -match.record.time)
    )


def unasked(request: Request, records: Sequence[Record]) -> list[Match]:
    """Records that no query found, as matches in their own order. Each is as relevant as can be."""
    found = [Candidate(index_key(record), passage_spans(record.text)[0], 1.0, math.nan) for record in records]
    matches = {match.record.id: match for match in scored(request, found, Context())}
    return [matches[record.id] for record in records if record.id in matches]


def distinct(matches: Iterable[Match], limit: int, low_trust_limit: int) -> list[Match]:
    kept: list[tuple[Match, Wording]] = []
    for match in matches:
        record = match.record
        wording = wording_of(record.text[:_COMPARED])
        twin = next(
            (first for first, its in kept if nearly_the_same(its, wording) and _mergeable(first.record, record)), None
        )
        if twin:
            twin.duplicates.append(record.id)
        elif len(kept) == limit:
            break
        elif not (isinstance(record, Note) and record.low_trust and (low_trust_limit := low_trust_limit - 1) < 0):
            kept.append((match, wording))
    return [match for match, _ in kept]


def hit_view(request: Request, match: Match, *, explain: bool = False) -> api.Hit:
    factors = match.factors
    return api.Hit(
        **fields_of(request, match.record, match.span),
        relevance=factors.relevance,
        score=factors.score,
        duplicates=tuple(match.duplicates),
        factors=_explained(factors) if explain else None,
    )


def _explained(factors: Factors) -> api.Factors:
    named = {**factors._asdict(), "gate": factors.gate}
    return api.Factors(**{name: round(value, 4) for name, value in named.items()})


def _mergeable(one: Record, other: Record) -> bool:
    """Whether like texts may merge. In another project, or from another person, they are another statement."""
    same_source = one.project == other.project and getattr(one, "name", "") == getattr(other, "name", "")
    return same_source and one.text[_COMPARED:] == other.text[_COMPARED:]
