import shutil

import pytest

from tests.support.home import BIN, eventually

AGENTS = ("claude-code", "codex", "gemini")
RECALL = {"claude-code": "mcp__memd__recall", "codex": "mcp__memd__recall", "gemini": "mcp_memd_recall"}
SHELL = {
    "claude-code": ("Bash", {"command": "echo lighthouse"}),
    "codex": ("exec_command", {"cmd": "echo lighthouse"}),
    "gemini": ("run_shell_command", {"command": "echo lighthouse"}),
}


def set_up(home):
    done = home.run("memd", "setup", "--yes")
    assert done.returncode == 0, done.stderr
    home.call("settle")


def messages(home):
    return home.call("list", kind="message")["records"]


def test_a_decision_told_to_claude_code_reaches_codex_and_gemini_without_a_tool_call(agents):
    home = agents.home
    home.write(".config/memd/config.toml", "[session_start]\nenabled = false\n")  # so only auto-recall can bring it
    set_up(home)
    agents.ask("claude-code", "We decided to use RabbitMQ for the job queue, because Kafka is too heavy for us.")
    eventually(lambda: len(messages(home)) == 2)  # by the watcher
    home.call("settle")

    for agent in ("codex", "gemini"):
        (request,) = agents.ask(agent, "Which broker should the job queue use?")
        assert "use RabbitMQ for the job queue" in request
    (request,) = agents.ask("codex", "Explain how a binary search works.")
    assert "RabbitMQ" not in request

    home.call("settle")
    said = [(message["agent"], message["project"], message["text"]) for message in messages(home)]
    assert {(agent, "harbour", "Which broker should the job queue use?") for agent in ("codex", "gemini")} <= set(said)
    assert sum("RabbitMQ" in text for _, _, text in said) == 1  # what was injected is not recorded again
    assert not list(agents.project.glob("[!.]*")) and home.call("status")["problems"] == []
    assert home.run("memd", "doctor").returncode == 0


@pytest.mark.parametrize("agent", AGENTS)
def test_an_agent_recalls_over_mcp_and_what_it_read_counts_as_delivered(agents, agent):
    home = agents.home
    set_up(home)
    home.remember("# Staging\n\nThe staging database listens on port 6543.")
    first, second = agents.ask(agent, "Carry out the next step.", (RECALL[agent], {"query": "staging database port"}))
    assert "on port 6543" not in first and "on port 6543" in second

    (prompt,) = home.call("why", limit=1)["prompts"]
    again = home.call("auto_recall", session=prompt["session"], prompt="Which port does the staging database use?")
    assert again["reason"] == "already_delivered"


@pytest.mark.parametrize("agent", AGENTS)
def test_commands_that_an_agent_runs_are_recorded_without_their_output(agents, agent):
    set_up(agents.home)
    agents.ask(agent, "Print the word.", SHELL[agent])
    agents.home.call("settle")
    assert [message["text"] for message in messages(agents.home) if "lighthouse" in message["text"]] == [
        "Ran: echo lighthouse"
    ]


def test_prompts_go_through_with_the_daemon_stopped_and_with_memd_removed(agents):
    home, installed = agents.home, agents.home.path / "bin"
    installed.mkdir()
    for program in ("memd", "memd-hook", "memd-mcp"):
        shutil.copy(BIN / program, installed)
    home.env["PATH"] = f"{installed}:{home.env['PATH']}"
    set_up(home)
    assert str(installed) in (home.path / ".gemini/settings.json").read_text()

    for agent in AGENTS:
        eventually(home.is_up)  # the last agent's hook started it again
        home.run("memd", "stop")
        assert "Is anyone there?" in agents.ask(agent, "Is anyone there?")[0]
    shutil.rmtree(installed)
    for agent in AGENTS:
        assert "Still there?" in agents.ask(agent, "Still there?")[0]
