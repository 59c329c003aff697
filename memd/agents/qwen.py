"""Qwen Code."""

import re

from memd.agents import base

_SETTINGS = base.Place("QWEN_HOME", "~/.qwen", "settings.json")
_OUTPUT = re.compile(r"\nOutput: (.*)\nError: (.*?)\nExit Code: ", re.DOTALL)


def _printed(result: str) -> str:
    """What a command printed, without the fields that the tool puts around it."""
    found = _OUTPUT.search(result)
    return "\n".join(part for part in found.groups() if part not in ("(none)", "(empty)")) if found else result


def _setup() -> base.Setup:
    settings = _SETTINGS.path
    return base.Setup(
        folder=settings.parent,
        hooks=base.Hooks(settings, {"type": "command", "timeout": 5000}, off=(settings, (("disableAllHooks",),), True)),
        server=base.Server(settings),
        transcripts=(settings.parent / "projects",),
    )


AGENT = base.Agent(
    name="qwen",
    title="Qwen Code",
    program="qwen",
    setup=_setup,
    hook=base.HookDialect(
        events=base.USUAL_EVENTS,
        failure_events={"PostToolUseFailure": ("error",)},
        shell_tools="run_shell_command",
        fields={"submitted_prompt": "prompt"},
        resume_keeps_briefing=False,
        file=_SETTINGS,
        borrowing=base.Borrowing(("claude-code",), variable="QWEN_PROJECT_DIR"),
    ),
    mcp=base.McpDialect("qwen", session_variable="QWEN_CODE_SESSION_ID"),
    command_output=_printed,
)
