"""A subagent's task is not the person's prompt, and uses up nothing of its parent's."""

import pytest

from tests.agents.offline import shell_call

PROMPT, TASK = "Which port does the staging database use?", "Where is the offsite backup archive kept?"
_TASK = {"description": "Look", "prompt": TASK, "subagent_type": "general-purpose"}
DELEGATIONS = {
    "copilot": ("task", {"description": "Look", "prompt": TASK, "agent_type": "general-purpose", "name": "look"}),
    "grok": ("spawn_subagent", _TASK | {"background": False}),
    "omp": ("task", {"context": "None", "tasks": [{"name": "Look", "agent": "task", "task": TASK}]}),
    "opencode": ("task", _TASK | {"subagent_type": "general"}),
    "qwen": ("agent", _TASK | {"run_in_background": False}),
}


@pytest.mark.parametrize("agent", DELEGATIONS)
def test_only_the_persons_prompt_is_answered_and_recorded_as_theirs(agents, agent):
    home = agents.home
    home.env["MEMD_MODEL_EMBEDDING"] = "none"
    assert home.run("memd", "setup", agent, "claude-code", "--yes").returncode == 0
    home.remember("# Staging\n\nThe staging database listens on port 6543.")
    home.remember("# Backups\n\nThe offsite backup archive is kept in Tromso.")
    requests = agents.ask(agent, PROMPT, DELEGATIONS[agent], shell_call(agent, "echo ready"))
    subagents = [request for request in requests if PROMPT not in request]
    assert subagents and not any("6543" in request or "Tromso" in request for request in subagents)
    assert max(request.count("port 6543") for request in requests) == home.call("status")["activity"]["prompts"] == 1
    home.call("settle")
    assert [one["text"] for one in home.call("list", kind="message")["records"] if one["role"] == "user"] == [PROMPT]
