"""memd's own session format: one JSON object a line, of which only `text` is required."""

from memd.sources import loose
from memd.sources.transcripts.json_lines import parse_leniently
from memd.sources.transcripts.turn import BadLine, Turn, without_injections


def recognises(line: dict[str, object]) -> bool:
    return "text" in loose.mapping(line)


def read_line(line: bytes, file_name: str) -> list[Turn]:
    fields = loose.mapping(parse_leniently(line))
    if not isinstance(fields.get("text"), str | int | float):
        raise BadLine("no `text` string")
    text = without_injections(loose.text(fields["text"]))
    session = loose.text(fields.get("session")) or file_name
    source_id, role, name, project, agent = (
        loose.text(fields.get(key)) for key in ("id", "role", "name", "project", "agent")
    )
    try:
        time, fault = loose.moment(fields.get("time")), ""
    except ValueError as error:
        time, fault = None, f"`time` was ignored: {error}"
    role = role.lower() or "user"
    identity = (session, source_id or f"{role} {name} {time}", project)
    return [Turn(identity, session, source_id, role, text, time, name, agent, project, fault=fault)]
