"""pi, whose extensions and transcripts Oh-My-Pi shares."""

import re

from memd.agents import base

_STATUS = re.compile(r"\s*(?:Wall time: [^\n]*\s*)?Command exited with code \d+\s*$")

HOOK = base.HookDialect(events=base.USUAL_EVENTS, failure_events={"PostToolUseFailure": ("error",)})


def printed(result: str) -> str:
    return _STATUS.sub("", result)


def _setup() -> base.Setup:
    folder = base.Place("PI_CODING_AGENT_DIR", "~/.pi/agent").path
    return base.Setup(
        folder=folder,
        extension=base.Extension(folder / "extensions" / "memd.js", "pi.js"),
        server=base.Server(folder / "mcp.json", fields={"exposure": "direct"}),  # or only scripts can call the tools
        transcripts=(folder / "sessions",),
    )


AGENT = base.Agent(
    name="pi",
    title="pi",
    program="pi",
    setup=_setup,
    hook=HOOK,
    mcp=base.McpDialect("^pi$"),
    command_output=printed,
)
