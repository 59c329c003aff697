"""Search only what the user stated or chose to keep."""

from msgspec.structs import replace

from memd.api import records as api
from memd.core.session import Depth
from memd.engine.memory import Memory
from memd.engine.recall import recall
from memd.engine.standing import record_reading

_LOOKED_AT = 100
_LIKELY = 0.5


def fact_search(memory: Memory, params: api.FactSearch) -> api.Recalled:
    asked = api.Recall(
        query=params.query, limit=_LOOKED_AT, project=params.project, cwd=params.cwd, namespace=params.namespace
    )
    found = recall(memory, asked)
    stated = (hit for hit in found.hits if hit.role in ("", "user") and not (hit.outdated or hit.low_trust))
    hits = {hit.id: hit for hit in [hit for hit in stated if hit.relevance >= _LIKELY][: params.limit]}
    space = memory.space(params.namespace)
    read = space.records(hits).values()
    record_reading(
        memory, space, params.session, ((one, Depth.SUMMARY if hits[one.id].partial else Depth.WHOLE) for one in read)
    )
    return replace(found, hits=list(hits.values()), linked=[])
