"""A resumed session holds the briefing once, whether or not the agent kept the first."""

import pytest

from tests.agents.offline import COMMANDS


@pytest.mark.parametrize("agent", ["copilot", "grok", "pi", "omp", "opencode", "qwen"])
def test_a_resumed_session_has_one_briefing(agents, agent):
    agents.home.env["MEMD_MODEL_EMBEDDING"] = "none"
    assert agents.home.run("memd", "setup", agent, "--yes").returncode == 0
    agents.ask(agent, "Name the first step.")
    *command, last = COMMANDS[agent]
    agents.run(*([*command, "--continue", last] if last == "-p" else [*command, last, "--continue"]), "And the second?")
    request = agents.model.take_requests()[0]
    assert "Name the first step." in request and request.count("To search earlier sessions") == 1
