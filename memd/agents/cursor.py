"""Cursor: the editor and its command line."""

from memd.agents import base
from memd.sources import coerce
from memd.sources.transcripts.json_lines import object_in

_HOOKS_FILE = base.Place("", "~/.cursor", "hooks.json")


def _printed(result: str) -> str:
    """What a command printed. The tool's result is JSON text, unless the tool itself failed."""
    fields = object_in(result)
    return "\n".join(filter(None, (coerce.text(fields.get(key)) for key in ("output", "stdout", "stderr")))) or result


def _setup() -> base.Setup:
    folder = _HOOKS_FILE.path.parent
    return base.Setup(
        folder=folder,
        hooks=base.Hooks(_HOOKS_FILE.path, {"timeout": 5}, grouped=False),
        server=base.Server(folder / "mcp.json"),
        transcripts=(folder / "projects",),
    )


AGENT = base.Agent(
    name="cursor",
    title="Cursor",
    program="cursor",
    setup=_setup,
    hook=base.HookDialect(
        events={
            "sessionStart": "session_start",
            "beforeSubmitPrompt": "auto_recall",
            "postToolUse": "recall_held",
            "afterAgentResponse": "turn_end",
            "preCompact": "session_compact",
            "sessionEnd": "session_end",
        },
        failure_events={"postToolUse": ("tool_output",), "postToolUseFailure": ("error_message",)},
        success_signs=('"exitcode":0', '"exitcode": 0'),
        limits={"max_chars": 10_000},
        fields={"conversation_id": "session_id", "workspace_roots": "cwd", "text": "last_assistant_message"},
        answer="cursor",
        holds_prompts_before=("cursor_version", (3, 20, 17)),
        file=_HOOKS_FILE,
        borrowing=base.Borrowing(("claude-code",), field="cursor_version"),
    ),
    mcp=base.McpDialect("cursor", project_variable="WORKSPACE_FOLDER_PATHS"),
    command_output=_printed,
)
