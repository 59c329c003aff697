"""The coding agents that memd supports, a file each. A new one is added to `AGENTS`, followed by `make docs`."""

from memd.agents import claude_code, codex, gemini

AGENTS = {module.AGENT.name: module.AGENT for module in (claude_code, codex, gemini)}
# Later agents are tried first, since many imitate Claude Code's lines.
TRANSCRIPT_FORMATS = {name: agent.transcript for name, agent in reversed(AGENTS.items())}
