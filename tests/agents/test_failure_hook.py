"""A command fails in each real agent, and the model hears what fixed it before."""

import pytest

from tests.agents.conftest import PROGRAMS
from tests.agents.model_server import REPLY
from tests.support.transcripts import Claude, ingest

COMMAND, ERROR, FIX = "tidectl load", "the harbour register is locked by another loader", "tidectl unlock --stale"
AGENTS = {
    "claude-code": (("claude", "--allowedTools", "Bash(tidectl:*)", "-p"), "Bash", {"command": COMMAND}),
    "codex": (("codex", "exec", "--dangerously-bypass-hook-trust"), "exec_command", {"cmd": COMMAND, "login": False}),
    "gemini": (
        ("gemini", "-m", "gemini-2.5-flash", "--allowed-tools", "run_shell_command(tidectl)", "-p"),
        "run_shell_command",
        {"command": COMMAND},
    ),
}


@pytest.mark.parametrize("agent", AGENTS)
def test_the_model_gets_the_fix_with_the_error(agents, agent):
    home, (command, *call) = agents.home, AGENTS[agent]
    home.env |= {"MEMD_MODEL_EMBEDDING": "none", "PATH": f"{home.path / 'tools'}:{home.env['PATH']}"}
    home.write("tools/tidectl", f"#!/bin/sh\necho 'error: {ERROR}' >&2\nexit 3\n").chmod(0o755)
    assert home.run("memd", "setup", "--yes").returncode == 0
    old = Claude(home.path / "old.jsonl", "old", agents.project).user("load the tides")
    ingest(home, old.runs(COMMAND, f"error: {ERROR}", error=True).runs(FIX).runs(COMMAND).says("Loaded."))
    agents.model.next_call = call
    done = home.run(PROGRAMS / command[0], *command[1:], "Carry out the next step.", cwd=agents.project)
    assert REPLY in done.stdout, done.stdout + done.stderr
    first, *_, last = agents.model.take_requests()
    assert FIX not in first and FIX in last
