"""The chat of Claude's desktop application. Its Code tab is Claude Code."""

from memd.agents import base


def _setup() -> base.Setup:
    folder = base.application_folder("Claude")
    return base.Setup(folder=folder, server=base.Server(folder / "claude_desktop_config.json"))


AGENT = base.Agent(
    name="claude-desktop",
    title="Claude desktop",
    program="claude-desktop",
    setup=_setup,
    advice="Quit it and start it again. Its chat has no hooks, so the model must call the recall tool itself.",
    mcp=base.McpDialect("^claude-ai|^claude.desktop", in_project=False, briefing_in_instructions=True),
)
