"""Claude Code transcripts: what the person and the agent said, commands run and files edited.

The format is the vendor's own and changes, so unknown line types and fields are passed over.
"""

import re

import msgspec
from msgspec import Struct

from memd.sources import coerce
from memd.sources.transcripts.actions import Said, edited, fetched, ran
from memd.sources.transcripts.json_lines import moment_or_none, parse_leniently
from memd.sources.transcripts.message import BadLine, TranscriptMessage, without_injections

_EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_NOT_SPOKEN = re.compile(
    r"\s*(?:<(?:local-command-\w+|bash-std(?:out|err)|task-notification|user-prompt-submit-hook)>"
    r"|\[Request interrupted by user|Caveat: The messages below were generated)"
)
_EDITOR_STATE = re.compile(r"\s*<(ide_\w+)>.*?</\1>", re.DOTALL)
_COMMAND_PART = re.compile(r"<(command-name|command-args|bash-input)>(.*?)</\1>", re.DOTALL)
_BUILT_IN_COMMANDS = ("/compact", "/clear", "/model", "/resume", "/config", "/mcp", "/effort", "/export")


class _ToolInput(Struct):
    command: object = None
    file_path: object = None
    notebook_path: object = None
    url: object = None


class _Block(Struct):
    type: str = ""
    text: str = ""
    name: str = ""
    input: _ToolInput | str | None = None


class _Body(Struct):
    content: str | list[_Block | str] | None = None
    model: str | None = None


class _Line(Struct, rename="camel"):
    type: str = ""
    uuid: str = ""
    session_id: str | None = None
    timestamp: str | float | None = None
    cwd: str | None = None
    is_meta: bool | None = None
    is_sidechain: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    message: _Body | str | None = None


_decode = msgspec.json.Decoder(_Line).decode


def recognises(line: dict[str, object]) -> bool:
    return "type" in line and any(key in line for key in ("sessionId", "leafUuid", "messageId", "uuid"))


def read_line(data: bytes, file_name: str) -> list[TranscriptMessage]:
    line = _parse(data)
    if line.type not in ("user", "assistant") or not isinstance(line.message, _Body):
        return []
    if line.is_meta or line.is_compact_summary or line.is_api_error_message:
        return []
    content = line.message.content or []
    blocks = [
        _Block("text", item) if isinstance(item, str) else item
        for item in ([content] if isinstance(content, str) else content)
    ]
    if line.type == "user":
        said = [] if line.is_sidechain else _from_person(blocks)
    else:
        said = [] if line.message.model == "<synthetic>" else _from_agent(blocks)
    if not said:
        return []
    session, uuid = coerce.text(line.session_id) or file_name, coerce.text(line.uuid)
    time = moment_or_none(line.timestamp)
    # A fork repeats its parent's lines under the same uuids, in another session.
    origin = uuid or f"{session} {time}"
    return [
        TranscriptMessage((origin,), session, uuid, role, text, time, agent="claude-code", cwd=coerce.text(line.cwd))
        for role, text in said
    ]


def _parse(data: bytes) -> _Line:
    try:
        return _decode(data)
    except (msgspec.DecodeError, ValueError, RecursionError):
        fields = parse_leniently(data)
    if fields.get("type") not in ("user", "assistant"):
        return _Line()
    try:
        return msgspec.convert(fields, _Line)
    except (msgspec.ValidationError, ValueError):
        raise BadLine("a message in a shape that memd doesn't know") from None


def _from_person(blocks: list[_Block]) -> Said:
    if any(block.type == "tool_result" for block in blocks):
        return []
    texts = (without_injections(block.text) for block in blocks if block.type == "text")
    spoken = (text for text in texts if not _NOT_SPOKEN.match(text))
    text = "\n\n".join(text[state.end() :] if (state := _EDITOR_STATE.match(text)) else text for text in spoken)
    if not text.lstrip().startswith(("<command-", "<bash-input>")):
        return [("user", text)]
    parts = dict(_COMMAND_PART.findall(text))
    if "bash-input" in parts:
        return ran(parts["bash-input"])
    name, arguments = parts.get("command-name", ""), parts.get("command-args", "").strip()
    return [("user", f"{name} {arguments}")] if arguments and name not in _BUILT_IN_COMMANDS else []


def _from_agent(blocks: list[_Block]) -> Said:
    said = []
    for block in blocks:
        if block.type == "text" and block.text != "(no content)":
            said.append(("assistant", without_injections(block.text)))
        elif block.type == "tool_use" and isinstance(block.input, _ToolInput):
            if block.name == "Bash":
                said += ran(coerce.text(block.input.command))
            elif block.name == "WebFetch":
                said += fetched(coerce.text(block.input.url))
            elif block.name in _EDITING_TOOLS and (path := block.input.file_path or block.input.notebook_path):
                said += edited(coerce.text(path))
    return said
