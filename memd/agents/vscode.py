"""VS Code with Copilot Chat. Its transcripts have Copilot CLI's rows, without the tools' output."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlsplit

from memd.agents import base, copilot
from memd.core.history.errors import ERROR_WORDS
from memd.sources import coerce, files
from memd.sources.transcripts.formats import TranscriptFormat
from memd.sources.transcripts.json_lines import object_in, parse_quickly

_HOOKS_FILE = base.Place("", "~/.copilot", "hooks/memd-vscode.json")
_LARGEST_DESCRIPTION = 100_000  # bytes


def recognises(line: dict[str, object]) -> bool:
    return copilot.recognises(line) and "vscodeVersion" in object_in(line.get("data"))


def project_folder(transcript: Path) -> str:
    """The folder that is open in the transcript's workspace, or the one that holds the workspace's own file."""
    with suppress(OSError, ValueError, IndexError):
        fields = parse_quickly(files.read_at_most(transcript.parents[2] / "workspace.json", _LARGEST_DESCRIPTION))
        path = unquote(urlsplit(coerce.text(fields.get("folder") or fields.get("workspace"))).path)
        return path if "folder" in fields else path.rpartition("/")[0]
    return ""


def _setup() -> base.Setup:
    folder = base.application_folder("Code")
    return base.Setup(
        folder=folder,
        hooks=base.Hooks(
            _HOOKS_FILE.path,
            {"type": "command", "timeout": 5},
            grouped=False,
            off=(folder / "User" / "settings.json", (("chat.useHooks",),), False),
        ),
        server=base.Server(folder / "User" / "mcp.json", "servers", {"type": "stdio"}),
        transcripts=(folder / "User" / "workspaceStorage",),
        trailing_commas=(folder / "User" / "mcp.json", folder / "User" / "settings.json"),
    )


AGENT = base.Agent(
    name="vscode",
    title="VS Code",
    program="code",
    transcript=TranscriptFormat(
        recognises,
        partial(copilot.read_line, "vscode"),
        project_folder,
        layouts={"workspaceStorage": ("*/[Gg]it[Hh]ub.copilot-chat/transcripts/*.jsonl",)},
    ),
    setup=_setup,
    advice="It asks once whether you trust the MCP server memd.",
    hook=base.HookDialect(
        events={
            "SessionStart": "session_start",
            "UserPromptSubmit": "auto_recall",
            "Stop": "turn_end",
            "PreCompact": "session_compact",
        },
        failure_events={"PostToolUse": ("tool_response",)},
        failure_signs=ERROR_WORDS,  # the payload has no exit status
        fields={"hookEventName": "hook_event_name", "sessionId": "session_id"},  # in older versions
        file=_HOOKS_FILE,
        borrowing=base.Borrowing(("copilot", "claude-code"), common_field="timestamp"),
    ),
    mcp=base.McpDialect("^visual studio code|^code - oss"),
)
