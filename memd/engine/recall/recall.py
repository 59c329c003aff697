"""Explicit recall: the best matches, even weak ones, each with its relevance. It reinforces nothing."""

from dataclasses import replace

from memd.api import methods
from memd.api import records as api
from memd.core.errors import MemdError
from memd.core.index_keys import index_key
from memd.core.kinds import KINDS
from memd.core.model import Context, Note
from memd.core.prompt.session import Depth
from memd.core.ranking.query import Query
from memd.core.ranking.scoring import RELEVANT
from memd.core.text.classify import context_of
from memd.core.text.formatting import counted
from memd.engine.handlers import Request, handles
from memd.engine.ingest import fact_extraction
from memd.engine.recall.aggregation import listed_for, listing_view
from memd.engine.recall.browse import linked_notes, tagged, time_range
from memd.engine.recall.query_expansion import implied_matches
from memd.engine.recall.ranking import distinct, hit_view, scored
from memd.engine.recall.search import search
from memd.index.scope import Scope
from memd.index.transformer import Reranker

_SPARE = 40  # candidates beyond the limit, since scoring reorders and merging removes
_CLEARLY_BETTER = 0.01
_ARCHIVED = "The best match is archived: if it is still wanted, `memd restore {}` brings it back."
_DEFAULT_KINDS = tuple(kind.name for kind in KINDS.values() if kind.recalled_by_default)


@handles(methods.RECALL)
def recall(request: Request, params: api.Recall) -> api.Recalled:
    if not params.query.strip():
        raise MemdError("invalid_params", "`query` is empty")
    if params.only_project:
        if request.viewer.here is None:
            raise MemdError("invalid_params", "`only_project` needs `project` or `cwd`")
        request = replace(request, viewer=request.viewer.narrowed(request.viewer.at_home))
    fact_extraction.catch_up(request.app, request.namespace)
    request.namespace.indexer.catch_up(request.app.embedder.get(), most=32, patience=0.5)
    query, scope = request.query(params.query), _scope(request, params)
    reranker = _reranker(request) if params.rerank and query.short and "message" in scope.kinds else None
    scope = scope._replace(implied=implied_matches(request, query, scope, request.settings.lanes.entities))
    through_facts = "message" in scope.kinds and "fact" not in scope.kinds
    found = search(request, query, scope, params.limit + _SPARE, reranker=reranker, through_facts=through_facts)
    candidates = [one for one in found.candidates if one.relevance >= params.min_relevance]
    matches = scored(request, candidates, _context(request, query.text))
    matches = distinct(matches, params.limit, request.namespace.brain.consent.low_trust_results)
    shown = {match.record.id for match in matches}
    relevant = [match.record for match in matches if match.factors.relevance >= RELEVANT]
    hits = [hit_view(request, match, explain=params.explain) for match in matches]
    depths = (Depth.SUMMARY if hit.partial else Depth.WHOLE for hit in hits)
    request.deliver(zip((match.record for match in matches), depths, strict=True))
    if not params.peek:
        request.usage.mark_read((record for record in relevant if isinstance(record, Note)), request.now)
    archived = _archived_match(request, query, scope, max((match.factors.relevance for match in matches), default=0))
    return api.Recalled(
        hits=hits,
        linked=linked_notes(request, relevant, lambda note: note.id not in shown),
        mode="hybrid" if found.by_meaning else "words",
        notice=" ".join(filter(None, (archived and _ARCHIVED.format(archived), _notice(request, found.by_meaning)))),
        archived_match=archived,
        listing=_listing(request, query, scope),
    )


def _archived_match(request: Request, query: Query, scope: Scope, to_beat: float) -> str:
    """The id of an archived record that is relevant, and more so than the best hit."""
    among = scope._replace(archived=True, implied=None)
    if scope.archived or not request.namespace.index.holds_any(among):
        return ""
    summarised = request.viewer.summary_keys()  # their summaries answer for them
    found = search(request, query, among, _SPARE, least_relevance=max(RELEVANT, to_beat + _CLEARLY_BETTER)).candidates
    keys = [one.key for one in found if one.key not in summarised][:1]
    return next((record.id for record in request.viewer.records_by_key(keys).values()), "")


def _listing(request: Request, query: Query, scope: Scope) -> api.Listing | None:
    among_facts = {"message", "fact"}.intersection(scope.kinds) and not scope.archived and scope.only_keys is None
    listed = listed_for(request, query, scope) if among_facts and query.short and request.settings.lanes.facts else None
    return listed and listing_view(request, listed)


def _scope(request: Request, params: api.Recall) -> Scope:
    since, until = time_range(params)
    keys = list(map(index_key, tagged(request, params.tags))) if params.tags else None
    kinds = params.kinds or _DEFAULT_KINDS
    return request.viewer.scope(kinds, archived=params.archived, since=since, until=until, only_keys=keys)


def _context(request: Request, query: str) -> Context:
    """The context to score against: the live session's, else the project's newest saved one, else the query's own."""
    if request.session and (state := request.app.own.sessions.peek(request.session)) and state.topics:
        return state.context
    saved = request.viewer.contexts()
    return saved[-1].context if saved else context_of(query)


def _reranker(request: Request) -> Reranker | None:
    """The cross-encoder. It orders messages only, so a store of notes never pays for loading it."""
    if not request.namespace.index.catalog.sessions:
        return None
    request.app.last_reranked = request.now
    return request.app.reranker.get()


def _notice(request: Request, by_meaning: bool) -> str:
    if not by_meaning:
        if request.app.embedder.loaded and request.namespace.index.vectors is not None:
            return "Matched on words only: the embedding model reads only English."
        state = "loading" if request.app.embedder.state == "ready" else request.app.embedder.state
        return f"Matched on words only: the embedding model is {state}."
    tally = request.namespace.index.tally()
    waiting = tally.passages - tally.embedded
    return f"Not embedded yet, so matched on words only: {counted(waiting, 'passage')}." if waiting else ""
