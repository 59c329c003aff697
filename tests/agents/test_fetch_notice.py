"""The real agents fetch an issue with a stand-in `gh`, which reaches no network."""

import pytest

from tests.agents.model_server import REPLY
from tests.support.github import GitHub, mention, stand_in_gh, sweep, turn_on

COMMAND = "gh issue view 12 -R acme/queue"
NOTICE, OUTPUT = "memd has a stored copy of", "live-from-the-stand-in"
AGENTS = {
    "claude-code": (("claude", "--allowedTools", "Bash(gh:*)", "-p"), "Bash", {"command": COMMAND}),
    "codex": (("codex", "exec", "--dangerously-bypass-hook-trust"), "exec_command", {"cmd": COMMAND, "login": False}),
    "gemini": (
        ("gemini", "-m", "gemini-2.5-flash", "--allowed-tools", "run_shell_command(gh)", "-p"),
        "run_shell_command",
        {"command": COMMAND},
    ),
}


@pytest.fixture
def stored(agents):
    home = agents.home
    home.env["MEMD_MODEL_EMBEDDING"] = "none"
    with GitHub() as github:
        turn_on(home, github)
        assert home.run("memd", "setup", "--yes").returncode == 0
        github.issue("acme/queue#12", "Jobs vanish", "The zanzibar worker drops them.")
        mention(home, "acme/queue#12")
        assert sweep(home)["fetched"] == 1
        stand_in_gh(home, f"echo {OUTPUT}")
        yield agents


def after_the_call(agents, command, *call):
    agents.model.calls = [call]
    done = agents.run(*command, "Carry out the next step.")
    assert REPLY in done.stdout, done.stdout + done.stderr
    first, *_, last = agents.model.take_requests()
    assert NOTICE not in first
    return last


@pytest.mark.parametrize("agent", AGENTS)
def test_the_model_hears_of_the_copy_and_the_fetch_still_runs(stored, agent):
    request = after_the_call(stored, *AGENTS[agent])
    assert NOTICE in request and OUTPUT in request
    stored.home.call("settle")
    assert stored.home.call("resources")["resources"][0]["mentions"] == 2  # the command, and not the notice


def test_the_notice_grants_no_permission(stored):
    request = after_the_call(stored, ("claude", "-p"), "Bash", {"command": "gh api repos/acme/queue/issues/12"})
    assert NOTICE in request and OUTPUT not in request


def test_claude_code_reads_the_copy_with_the_tool(stored):
    *_, last = stored.ask("claude-code", "Carry out the next step.", ("mcp__memd__resource", {"name": "acme/queue#12"}))
    assert "> The zanzibar worker drops them." in last
