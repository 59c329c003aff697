"""The coding agents that memd supports, a file each. A new one is added to `AGENTS`, followed by `make docs`."""

from memd.agents import (
    aider,
    claude_code,
    claude_desktop,
    cline,
    codex,
    copilot,
    cursor,
    gemini,
    grok,
    omp,
    opencode,
    pi,
    qwen,
    vscode,
)

_MODULES = (
    claude_code,
    codex,
    gemini,
    copilot,
    grok,
    pi,
    omp,
    opencode,
    qwen,
    cursor,
    vscode,
    claude_desktop,
    cline,
    aider,
)
AGENTS = {module.AGENT.name: module.AGENT for module in _MODULES}
# Later agents are tried first, since many imitate the lines of an earlier one.
TRANSCRIPT_FORMATS = {name: agent.transcript for name, agent in reversed(AGENTS.items()) if agent.transcript}
