"""Claude Code: its transcripts, hooks, settings and memory folders.

The transcript format is the vendor's own and changes, so unknown line types and fields are passed over.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import msgspec
from msgspec import Struct

from memd.agents import base
from memd.config import absolute
from memd.sources import coerce
from memd.sources.transcripts.actions import Said, edited, fetched, ran
from memd.sources.transcripts.json_lines import moment_or_none, parse_leniently
from memd.sources.transcripts.message import BadLine, TranscriptFormat, TranscriptMessage, without_injections
from memd.sources.workspace import workspace_of

_EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_NOT_SPOKEN = re.compile(
    r"\s*(?:<(?:local-command-\w+|bash-std(?:out|err)|task-notification|user-prompt-submit-hook)>"
    r"|\[Request interrupted by user|Caveat: The messages below were generated)"
)
_EDITOR_STATE = re.compile(r"\s*<(ide_\w+)>.*?</\1>", re.DOTALL)
_COMMAND_PART = re.compile(r"<(command-name|command-args|bash-input)>(.*?)</\1>", re.DOTALL)
_BUILT_IN_COMMANDS = ("/compact", "/clear", "/model", "/resume", "/config", "/mcp", "/effort", "/export")
_LONGEST_SLUG = 200  # past this Claude Code adds a hash of its own
_FORCES_MEMORY = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"  # 0 wins over every setting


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


def _setup() -> base.Setup:
    chosen = os.environ.get("CLAUDE_CONFIG_DIR")
    folder = absolute(chosen or "~/.claude")
    settings, in_projects = folder / "settings.json", (".claude/settings.json", ".claude/settings.local.json")
    return base.Setup(
        folder=folder,
        hooks_file=settings,
        hook_timeout=5,
        hooks_off=(settings, (("disableAllHooks",),), True),
        mcp_file=folder / ".claude.json" if chosen else absolute("~/.claude.json"),
        mcp_key="mcpServers",
        mcp_fields=(("type", "stdio"),),
        transcripts=folder / "projects",
        own_memory=base.OwnMemory(settings, ("autoMemoryEnabled",), {}, in_projects, _memory_folders),
    )


def slug_of(folder: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", folder)


def _memory_folders(also: list[str]) -> dict[Path, str | None]:
    """Each project's memory folder, whether or not it exists yet, with the folder that it is the memory of.

    A slug can't be decoded, so it is compared with the folders that transcripts and settings name, and `also`.
    """
    setup = _setup()
    # Memory is filed under the repository's root, whichever folder the session began in.
    roots = {workspace_of(folder).root if _in_repository(folder) else folder for folder in set(_folders_named(setup))}
    paths = (path for folder in (*roots, *also) for path in (Path(folder), *Path(folder).parents))
    candidates = {slug_of(str(path)): str(path) for path in paths}
    found = {folder: candidates.get(folder.parent.name) for folder in sorted(setup.transcripts.glob("*/memory"))}
    return found | {setup.transcripts / slug_of(root) / "memory": root for root in roots if len(root) <= _LONGEST_SLUG}


def _in_repository(folder: str) -> bool:
    return any((path / ".git").exists() for path in (Path(folder), *Path(folder).parents))


def _folders_named(setup: base.Setup) -> Iterator[str]:
    with suppress(OSError, ValueError, AttributeError, TypeError):
        yield from (
            folder for folder in json.loads(setup.mcp_file.read_bytes()).get("projects", {}) if folder.startswith("/")
        )
    for transcript in setup.transcripts.glob("*/*.jsonl"):
        with suppress(OSError), transcript.open("rb") as lines:
            for line in islice(lines, 50):
                with suppress(ValueError, AttributeError):
                    if (folder := json.loads(line).get("cwd")).startswith("/"):
                        yield folder
                        break


def _check_memory(read: base.ReadSetting, files: list[Path]) -> base.Fault | None:
    given = {"this shell": os.getenv(_FORCES_MEMORY)} | {str(file): read(file, "env", _FORCES_MEMORY) for file in files}
    if forced := [place for place, value in given.items() if str(value).lower() in ("0", "false")]:
        return f"its own memory is on beside memd's, by {_FORCES_MEMORY} in {', '.join(forced)}", "remove that variable"
    return None


AGENT = base.Agent(
    name="claude-code",
    title="Claude Code",
    program="claude",
    transcript=TranscriptFormat(recognises, read_line),
    hook=base.HookDialect(base.USUAL_EVENTS, "PreToolUse", "Bash|WebFetch", limits={"max_chars": 10_000}),
    mcp=base.McpDialect("claude", project_variable="CLAUDE_PROJECT_DIR", session_variable="CLAUDE_CODE_SESSION_ID"),
    setup=_setup,
    advice="Hooks run only in trusted folders. With `claude -p`, tools need `--allowedTools mcp__memd`.",
    check_memory=_check_memory,
)
