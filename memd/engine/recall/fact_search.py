"""Search only what was stated or kept: facts, notes, and the user's own messages."""

from msgspec.structs import replace

from memd.api import methods
from memd.api import records as api
from memd.core.kinds import Kind
from memd.core.prompt.session import Depth
from memd.engine.handlers import Request, forward, handles

_KINDS: tuple[Kind, ...] = ("note", "rule", "voice", "trait", "colleague", "summary", "fact", "message")
_LOOKED_AT = 100
_LIKELY = 0.5


@handles(methods.FACT_SEARCH)
def fact_search(request: Request, params: api.FactSearch) -> api.Recalled:
    found = forward(
        request,
        methods.RECALL,
        api.Recall(query=params.query, limit=_LOOKED_AT, kind=_KINDS, project=params.project, cwd=params.cwd),
    )
    likely = [hit for hit in found.hits if hit.relevance >= _LIKELY and not (hit.outdated or hit.low_trust)]
    spoken_for = {hit.source for hit in likely if hit.kind == "fact"}
    stated = [hit for hit in likely if hit.kind != "message" or (hit.role == "user" and hit.id not in spoken_for)]
    hits = {hit.id: hit for hit in stated[: params.limit]}
    read = request.viewer.records(hits).values()
    request.deliver((one, Depth.SUMMARY if hits[one.id].partial else Depth.WHOLE) for one in read)
    return replace(found, hits=list(hits.values()), linked=[])
