"""Cline, which gets the tools."""

from memd.agents import base


def _setup() -> base.Setup:
    folder = base.Place("CLINE_DIR", "~/.cline").path
    return base.Setup(folder=folder, server=base.Server(folder / "data" / "settings" / "cline_mcp_settings.json"))


AGENT = base.Agent(
    name="cline",
    title="Cline",
    program="cline",
    setup=_setup,
    advice="Its hooks can't add text to a prompt, so the model must call the recall tool itself.",
    mcp=base.McpDialect("cline"),
)
