"""GitHub Copilot CLI."""

import re

from memd.agents import base

_HOOKS_FILE = base.Place("COPILOT_HOME", "~/.copilot", "hooks/memd.json")
_STATUS = re.compile(r"\n?<[^<>\n]* completed with exit code \d+>\s*$")


def _printed(result: str) -> str:
    return _STATUS.sub("", result)


def _setup() -> base.Setup:
    folder = _HOOKS_FILE.path.parents[1]
    return base.Setup(
        folder=folder,
        hooks=base.Hooks(
            _HOOKS_FILE.path,
            {"type": "command", "timeoutSec": 5},
            command_key="bash",
            grouped=False,
            off=(folder / "settings.json", (("disableAllHooks",),), True),
        ),
        server=base.Server(folder / "mcp-config.json", fields={"type": "local", "tools": ["*"]}),
        transcripts=(folder / "session-state",),
    )


AGENT = base.Agent(
    name="copilot",
    title="Copilot CLI",
    program="copilot",
    setup=_setup,
    # With Claude Code's event names it sends Claude Code's fields, and names the event.
    hook=base.HookDialect(
        events=base.SESSION_EVENTS
        | {"UserPromptSubmit": "auto_recall", "Stop": "turn_end", "PreCompact": "session_compact"},
        failure_events={"PostToolUse": ("tool_result", "text_result_for_llm")},
        shell_tools="bash|Bash",
        failure_signs=("completed with exit code",),
        success_signs=("completed with exit code 0>",),
        limits={"max_bytes": 10_000},
        fields={"agentId": "agent_id"},
        answer="both",
        resume_keeps_briefing=False,
        file=_HOOKS_FILE,
        borrowing=base.Borrowing(("vscode", "claude-code"), variable="COPILOT_CLI"),
    ),
    mcp=base.McpDialect("copilot", session_variable="COPILOT_AGENT_SESSION_ID"),
    command_output=_printed,
)
