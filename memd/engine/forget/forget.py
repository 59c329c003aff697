"""`forget`: archive a record, a session or a project. Only a purge erases."""

from memd.api import methods
from memd.api import records as api
from memd.core.errors import MemdError
from memd.core.model import Message, Note
from memd.engine.forget.archive import archive_records, chosen_by
from memd.engine.forget.purge import left_traces, purge
from memd.engine.forget.same_text import held_by_forks
from memd.engine.handlers import Request, handles
from memd.state.writer import Writer

_LIVE_SESSIONS = 1000


@handles(methods.FORGET)
def forget(request: Request, params: api.Forget) -> api.Forgotten:
    with request.namespace.write() as writer:
        chosen = chosen_by(request, params)
        if params.turn:
            if not (params.purge and params.id) or chosen.notes or chosen.extracts:
                raise MemdError("invalid_params", "`turn` needs `purge`, and the `id` of a message")
            chosen = chosen._replace(messages=[one for named in chosen.messages for one in _turn_of(request, named)])
        if params.purge and params.session:
            chosen.messages.extend(held_by_forks(request, params.session))
        if not (
            chosen.notes or chosen.stored or ((params.purge or params.id is None) and left_traces(request, params))
        ):
            what = (
                f"the id {params.id!r}"
                if params.id is not None
                else f"the session or project {params.session or params.project!r}"
            )
            raise MemdError("not_found", f"no record has {what}")
        if chosen.notes:
            writer.require_sound_index()
        _withdraw_stamps(request, writer, chosen.notes)
        if params.purge:
            return purge(request, writer, params, chosen)
        count = archive_records(request, writer, chosen)
    sessions = request.namespace.sessions
    # What only the hooks saw is no record, and a briefing would go on quoting it.
    for session in [params.session] if params.session else sessions.latest(chosen.labels, _LIVE_SESSIONS):
        if sessions.peek(session):
            sessions.drop_text_of(session, request.now)
    return api.Forgotten(id=params.id or "", action="archived", count=count)


def _turn_of(request: Request, message: Message) -> list[Message]:
    """The messages of a message's turn, archived ones included."""
    return [one for one in request.viewer.session(message.session) if one.turn == message.turn]


def _withdraw_stamps(request: Request, writer: Writer, leaving: list[Note]) -> None:
    """Make current again what a forgotten note replaced, unless a later note replaced that one in turn."""
    successors = {note.id: note.superseded_by for note in leaving}
    # A replaced note may be hidden from the caller, and must come back all the same.
    notes = {note.id: note for note in Request.unrestricted(request.app, request.namespace).viewer.notes()}
    for old in notes.values():
        if old.superseded_by in successors and old.id not in successors:
            heir, passed = old.superseded_by, set()
            while heir in successors and heir not in passed:
                passed.add(heir)
                heir = successors[heir]
            if heir in notes and heir not in successors and heir != old.id:
                writer.stamp_superseded([old], heir)
            else:
                writer.reinstate(old)
