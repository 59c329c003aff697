"""Keep a stated fact as a note, which outlives its message and can be edited and pinned."""

from memd.api import knowledge as api
from memd.api import methods
from memd.api.records import Remember, Remembered
from memd.core.errors import MemdError
from memd.core.model import Extract, Message
from memd.engine.handlers import Request, handles
from memd.engine.notes.remember import remember


@handles(methods.PROMOTE)
def promote(request: Request, params: api.Promote) -> Remembered:
    fact = request.viewer.record(params.id)
    if not (isinstance(fact, Extract) and fact.kind == "fact"):
        raise MemdError("invalid_params", f"{params.id} is a {fact.kind}; only a fact can be promoted")
    message = request.viewer.record(fact.source)
    note = Remember(
        text=fact.text,
        project=fact.project or None,
        type="preference" if fact.type == "preference" else "decision",
        origin="user" if isinstance(message, Message) and message.role == "user" else "agent-inferred",
    )
    kept = remember(request, note)
    request.usage.link(kept.id, message.id, request.now)
    request.namespace.flush()
    return kept
