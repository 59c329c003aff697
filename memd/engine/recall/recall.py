"""Explicit recall: the best matches, even weak ones, each with its relevance. It changes nothing."""

from memd.api import records as api
from memd.core.errors import MemdError
from memd.core.model import Context
from memd.core.prompt.session import Depth
from memd.core.ranking.query import Query, parse_query
from memd.core.ranking.scoring import RELEVANT
from memd.core.text.classify import context_of
from memd.core.text.formatting import counted
from memd.engine.app import App
from memd.engine.ingest import fact_extraction, indexing
from memd.engine.recall.aggregation import listed_for, listing_view
from memd.engine.recall.browse import has_tags, linked_notes, time_range
from memd.engine.recall.query_expansion import implied_matches
from memd.engine.recall.ranking import distinct, hit_view, scored
from memd.engine.recall.search import search
from memd.index.catalog import KINDS
from memd.index.scope import Scope
from memd.index.transformer import Reranker
from memd.state.namespace import Namespace
from memd.state.projects import Project
from memd.state.validity import record_reading

_SPARE = 40  # candidates beyond the limit, since scoring reorders and merging removes
_DEFAULT_KINDS = tuple(kind for kind in KINDS if kind not in ("topic", "fact"))


def recall(memory: App, params: api.Recall) -> api.Recalled:
    if not params.query.strip():
        raise MemdError("invalid_params", "`query` is empty")
    space, now = memory.space(params.namespace), memory.clock()
    here = memory.projects.resolve(params.project, params.cwd, record=False)
    if params.only_project and here is None:
        raise MemdError("invalid_params", "`only_project` needs `project` or `cwd`")
    fact_extraction.catch_up(memory, space)
    indexing.catch_up(memory, space, most=32, patience=0.5)
    query, scope = parse_query(params.query, now), _scope(memory, space, params, here, now)
    reranker = _reranker(memory, space) if params.rerank and query.short and "message" in scope.kinds else None
    scope = scope._replace(implied=implied_matches(space, query, scope, memory.settings.lanes.entities))
    through_facts = "message" in scope.kinds and "fact" not in scope.kinds
    found = search(memory, space, query, scope, params.limit + _SPARE, reranker=reranker, through_facts=through_facts)
    matches = scored(memory, space, found.candidates, here, _context(memory, space, params.session, here, query.text))
    matches = distinct(matches, params.limit, space.brain.consent.low_trust_results)
    shown = {match.record.id for match in matches}
    relevant = [match.record for match in matches if match.factors.relevance >= RELEVANT]
    hits = [hit_view(memory, space, match, explain=params.explain) for match in matches]
    depths = (Depth.SUMMARY if hit.partial else Depth.WHOLE for hit in hits)
    record_reading(memory, space, params.session, zip((match.record for match in matches), depths, strict=True))
    return api.Recalled(
        hits=hits,
        linked=linked_notes(
            memory, space, relevant, lambda note: note.id not in shown and scope.notes_from(note.project)
        ),
        mode="hybrid" if found.by_meaning else "words",
        notice=_notice(memory, space, found.by_meaning),
        listing=_listing(memory, space, query, scope),
    )


def _listing(memory: App, space: Namespace, query: Query, scope: Scope) -> api.Listing | None:
    among_facts = {"message", "fact"}.intersection(scope.kinds) and not scope.archived and scope.only_keys is None
    listed = (
        listed_for(memory, space, query, scope) if among_facts and query.short and memory.settings.lanes.facts else None
    )
    return listed and listing_view(memory, space, listed)


def _scope(memory: App, space: Namespace, params: api.Recall, here: Project | None, now: float) -> Scope:
    def visible(label: str) -> bool:
        if params.only_project:
            return not label or memory.projects.belongs(label, here)
        return memory.projects.may_see(label, here)

    tagged = [key for key, note in space.notes_by_key.items() if has_tags(note, params.tags)] if params.tags else None
    return Scope(now, visible, visible, params.kinds or _DEFAULT_KINDS, params.archived, *time_range(params), tagged)


def _context(memory: App, space: Namespace, session: str | None, here: Project | None, query: str) -> Context:
    """The live session's, else the project's newest in contexts.json, else the query's own."""
    if session and (state := memory.sessions.peek(session)) and state.topics:
        return state.context
    ours = [past.context for past in space.contexts if memory.projects.belongs(past.project, here)]
    return ours[-1] if ours else context_of(query)


def _reranker(memory: App, space: Namespace) -> Reranker | None:
    """It orders messages only, so a store of notes never pays for loading it."""
    if not space.index.catalog.sessions:
        return None
    memory.last_reranked = memory.clock()
    return memory.reranker.get()


def _notice(memory: App, space: Namespace, by_meaning: bool) -> str:
    if not by_meaning:
        state = "loading" if memory.embedder.state == "ready" else memory.embedder.state
        return f"Matched on words only: the embedding model is {state}."
    tally = space.index.tally()
    waiting = tally.passages - tally.embedded
    return f"Not embedded yet, so matched on words only: {counted(waiting, 'passage')}." if waiting else ""
