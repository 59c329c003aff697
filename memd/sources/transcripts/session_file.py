"""memd's own session format: one JSON object a line, of which only `text` is required."""

from memd.core.history.actions import part_of
from memd.core.model import ACTION
from memd.core.text.decoding import encoding_fault
from memd.core.text.sanitize import text_for_id
from memd.sources import coerce
from memd.sources.transcripts.formats import BadLine, without_injections
from memd.sources.transcripts.json_lines import moment_or_none, parse_quickly
from memd.sources.transcripts.recorder import Recorder, Row

_TOO_SHORT_FOR_A_SECRET = 12
_NOT_SPEAKERS = ("system", "developer", "tool", "function")


def recognises(line: dict[str, object]) -> bool:
    return "text" in coerce.mapping(line)


def _label(given: str) -> str:
    """An id or name, cleaned: any tool may write these, and one could use an API key as its session's id.

    It is part of a message's id, so the rules for it are the frozen ones.
    """
    return text_for_id(given) if len(given) > _TOO_SHORT_FOR_A_SECRET else given


def read_line(line: bytes, out: Recorder) -> None:
    fields = coerce.mapping(parse_quickly(line))
    if not isinstance(fields.get("text"), str | int | float):
        raise BadLine("no `text` string")
    text = without_injections(coerce.text(fields["text"]))
    session, source_id, role, name, project, agent = (
        _label(coerce.text(fields.get(key))) for key in ("session", "id", "role", "name", "project", "agent")
    )
    session = session or out.file_name
    try:
        time, fault = coerce.moment(fields.get("time")), encoding_fault(line)
    except ValueError as error:
        time, fault = None, f"`time` was ignored: {error}"
    role = role.lower() or "user"
    identity = (session, source_id or f"{role} {name} {moment_or_none(fields.get('time'))}", project)
    out.switch_to(session)
    out.row, out.fault = Row(identity, source_id, time, agent, name=name, project=project), fault
    if role == ACTION:
        out.works()
        out.add(part_of(text), text, role)
    elif role == "assistant":
        out.reply(text)
    elif role in _NOT_SPEAKERS:
        out.add("context", text, role)
    elif text.strip():  # in a chat between people, a role may be anything
        out.open_turn(text, role=role)
