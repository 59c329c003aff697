"""Marking a turn as wrong or outdated. It stays readable, but is no longer handed to an agent unasked."""

from memd.api import methods
from memd.api import turns as api
from memd.core.errors import MemdError
from memd.core.model import Message, Note
from memd.engine.handlers import Request, handles


@handles(methods.MARK_OUTDATED)
def mark_outdated(request: Request, params: api.MarkOutdated) -> api.MarkedOutdated:
    record = request.viewer.record(params.id)
    said = record if record.kind != "fact" else request.viewer.find(getattr(record, "source", ""))
    if not isinstance(said, Message):
        advice = "; remember the new text with `supersedes`" if isinstance(record, Note) else ""
        raise MemdError("invalid_params", f"{params.id} is a {record.kind}, and this needs a turn{advice}")
    with request.namespace.write(scan=False) as writer:
        writer.set_outdated(said.turn, not params.undo)
    return api.MarkedOutdated(said.turn, not params.undo)
