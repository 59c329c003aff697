"""Keep a stated fact as a note, which outlives its message and can be edited and pinned."""

from memd.api import knowledge as api
from memd.api.records import Remember, Remembered
from memd.core.errors import MemdError
from memd.core.model import Extract, Message
from memd.engine.app import App
from memd.engine.notes.remember import remember
from memd.engine.recall.browse import readable


def promote(memory: App, params: api.Promote) -> Remembered:
    space, now = memory.space(params.namespace), memory.clock()
    fact = readable(space, params.id, now)
    if not (isinstance(fact, Extract) and fact.kind == "fact"):
        raise MemdError("invalid_params", f"{params.id} is a {fact.kind}; only a fact can be promoted")
    message = readable(space, fact.source, now)
    note = Remember(
        text=fact.text,
        project=fact.project or None,
        type="preference" if fact.type == "preference" else "decision",
        origin="user" if isinstance(message, Message) and message.role == "user" else "agent-inferred",
        namespace=params.namespace,
    )
    kept = remember(memory, note)
    space.use.link(kept.id, message.id, now)
    space.flush()
    return kept
