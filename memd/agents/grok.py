"""Grok Build."""

import re

from memd.agents import base

_HOOKS_FILE = base.Place("GROK_HOME", "~/.grok", "hooks/memd.json")
_STATUS = re.compile(r"\Aexit: [^\n]*\n?")


def _printed(result: str) -> str:
    return _STATUS.sub("", result)


def _setup() -> base.Setup:
    folder = _HOOKS_FILE.path.parents[1]
    return base.Setup(
        folder=folder,
        hooks=base.Hooks(_HOOKS_FILE.path, {"type": "command", "timeout": 5}),
        server=base.Server(folder / "config.toml", "mcp_servers"),
        transcripts=(folder / "sessions",),
    )


AGENT = base.Agent(
    name="grok",
    title="Grok Build",
    program="grok",
    setup=_setup,
    advice="It discards what a prompt's hook adds, so recalled records reach it with the turn's first tool result.",
    hook=base.HookDialect(
        events={
            "UserPromptSubmit": "hold_prompt",
            "PostToolUse": "recall_held",
            "Stop": "turn_end",
            "PostCompact": "session_compact",
            "SessionEnd": "session_end",
        },
        failure_events={"PostToolUse": ("tool_response", "output_for_prompt")},
        success_signs=("exit: 0\n",),
        limits={"max_chars": 10_000},
        fields={"lastAssistantMessage": "last_assistant_message", "subagentType": "agent_id"},
        file=_HOOKS_FILE,
        borrowing=base.Borrowing(("claude-code", "cursor"), variable="GROK_HOOK_EVENT", field="workspaceRoot"),
    ),
    mcp=base.McpDialect("grok", session_variable="GROK_SESSION_ID", briefing_in_instructions=True),
    command_output=_printed,
)
