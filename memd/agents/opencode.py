"""OpenCode."""

from memd.agents import base


def _setup() -> base.Setup:
    folder = base.Place("XDG_CONFIG_HOME", "~/.config", "opencode").path
    commented = folder / "opencode.jsonc"
    settings = commented if commented.exists() and not (folder / "opencode.json").exists() else folder / "opencode.json"
    return base.Setup(
        folder=folder,
        extension=base.Extension(folder / "plugins" / "memd.js", "opencode.js"),
        server=base.Server(settings, "mcp", {"type": "local"}, arguments_key="", variables_key="environment"),
    )


AGENT = base.Agent(
    name="opencode",
    title="OpenCode",
    program="opencode",
    setup=_setup,
    # The briefing is part of the system prompt, which is not saved with a session.
    hook=base.HookDialect(
        events={"SessionStart": "session_start"} | base.TURN_EVENTS,
        failure_events={"PostToolUseFailure": ("error",)},
    ),
    mcp=base.McpDialect("opencode"),
)
