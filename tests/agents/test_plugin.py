"""The Claude Code plugin, installed from this repository's marketplace file into the real agent."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.home import BIN, eventually

REPOSITORY = Path(__file__).parents[2]
NOTE, PROMPT = "The staging database listens on port 6543.", "Which port does the staging database use?"


@pytest.fixture
def installed(agents):
    marketplace = agents.home.path / "marketplace"
    for folder in (".claude-plugin", "clients/claude-code"):
        shutil.copytree(REPOSITORY / folder, marketplace / folder)
    for command in (("validate", marketplace), ("marketplace", "add", marketplace), ("install", "memd@memd")):
        done = agents.run("claude", "plugin", *command)
        assert done.returncode == 0, done.stdout + done.stderr
    agents.home.env["MEMD_MODEL_EMBEDDING"] = "none"
    return agents


def recall_tools(request):
    return [tool["name"] for tool in json.loads(request)["tools"] if tool["name"].endswith("__recall")]


def test_it_works_alone_and_doubles_nothing_beside_setup(installed):
    home = installed.home
    assert home.run("memd", "remember", f"# Staging\n\n{NOTE}").returncode == 0
    (alone,) = installed.ask("claude-code", PROMPT)
    assert recall_tools(alone) == ["mcp__plugin_memd_memd__recall"]
    eventually(lambda: home.call("status")["counts"]["messages"] == 2)  # though no folder is watched
    assert "plugin is on" in home.run("memd", "doctor").stdout

    assert home.run("memd", "setup", "claude-code", "--yes").returncode == 0
    (both,) = installed.ask("claude-code", PROMPT)
    assert recall_tools(both) == ["mcp__memd__recall"]
    for request in (alone, both):
        assert [request.count(text) for text in ("To search earlier sessions", NOTE, "long-term memory")] == [1, 1, 1]
    assert home.call("status")["activity"]["prompts"] == 2


def test_it_does_not_call_memd_missing_where_setup_has_named_it_by_its_path(installed):
    assert installed.home.run("memd", "setup", "claude-code", "--yes").returncode == 0
    installed.home.env["PATH"] = installed.home.env["PATH"].replace(f"{BIN}:", "")
    done = installed.run("claude", "--output-format", "stream-json", "--verbose", "-p", PROMPT)
    assert "To search earlier sessions" in done.stdout and "memd is not installed" not in done.stdout


def test_without_memd_it_says_what_to_install_and_the_prompt_goes_through(installed):
    installed.home.env["PATH"] = installed.home.env["PATH"].replace(f"{BIN}:", "")
    done = installed.run("claude", "--output-format", "stream-json", "--verbose", "-p", PROMPT)
    assert done.returncode == 0 and "memd is not installed: run `pipx install" in done.stdout
    assert PROMPT in installed.model.take_requests()[0]
