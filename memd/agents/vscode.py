"""VS Code with Copilot Chat."""

from memd.agents import base
from memd.core.history.errors import ERROR_WORDS

_HOOKS_FILE = base.Place("", "~/.copilot", "hooks/memd-vscode.json")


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
    )


AGENT = base.Agent(
    name="vscode",
    title="VS Code",
    program="code",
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
