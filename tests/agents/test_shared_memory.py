import shutil

from tests.agents.offline import COMMANDS, shell_call
from tests.support.home import BIN, eventually


def set_up(home):
    done = home.run("memd", "setup", "--yes")
    assert done.returncode == 0, done.stderr
    home.call("settle")


def messages(home):
    return home.call("list", kind="message")["records"]


def test_a_decision_told_to_claude_code_reaches_each_of_the_others_without_a_search(agents):
    home = agents.home
    home.write(".config/memd/config.toml", "[session_start]\nenabled = false\n")  # so only auto-recall can bring it
    set_up(home)
    agents.ask("claude-code", "We decided to use RabbitMQ for the job queue, because Kafka is too heavy for us.")
    eventually(lambda: len(messages(home)) == 2)  # by the watcher
    home.call("settle")

    others = [agent for agent in COMMANDS if agent != "claude-code"]
    for agent in others:
        calls = [shell_call(agent, "echo ready")] * (agent == "grok")  # which takes text only with a tool's result
        requests = agents.ask(agent, "Which broker should the job queue use?", *calls)
        assert "use RabbitMQ for the job queue" in requests[len(calls)], agent
    (request,) = agents.ask("codex", "Explain how a binary search works.")
    assert "RabbitMQ" not in request

    home.call("settle")
    said = [(message["agent"], message["project"], message["text"]) for message in messages(home)]
    assert {(agent, "harbour", "Which broker should the job queue use?") for agent in others} <= set(said)
    assert sum("RabbitMQ" in text for _, _, text in said) == 1  # what was injected is not recorded again
    assert not list(agents.project.glob("[!.]*")) and home.call("status")["problems"] == []
    assert home.run("memd", "doctor").returncode == 0


def test_prompts_go_through_with_the_daemon_stopped_and_with_memd_removed(agents):
    home, installed = agents.home, agents.home.path / "bin"
    installed.mkdir()
    for program in ("memd", "memd-hook", "memd-mcp"):
        shutil.copy(BIN / program, installed)
    home.env["PATH"] = f"{installed}:{home.env['PATH']}"
    set_up(home)
    assert str(installed) in (home.path / ".gemini/settings.json").read_text()

    for agent in ("claude-code", "codex", "gemini", "pi"):
        eventually(home.is_up)  # the last agent's hook started it again
        home.run("memd", "stop")
        assert "Is anyone there?" in agents.ask(agent, "Is anyone there?")[0]
    shutil.rmtree(installed)
    for agent in COMMANDS:
        assert "Still there?" in agents.ask(agent, "Still there?")[0]
