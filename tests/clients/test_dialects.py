"""Each agent's hook payloads, from `fixtures/hooks`, and hooks that one agent runs for another."""

import json

import pytest

from memd_client.agents import translate, with_usual_fields
from memd_client.dialects import HOOKS
from tests.support.home import FIXTURES

NOTE, QUESTION = "Walruses eat clams.", "Do walruses eat clams?"
SIGNS = {  # the variables and payload fields by which each shows
    "claude-code": ({"CLAUDECODE": "1", "COPILOT_CLI": "1"}, {}),  # started from Copilot's shell
    "grok": ({"GROK_HOOK_EVENT": "x", "CLAUDECODE": "1"}, {"workspaceRoot": "/", "timestamp": "t"}),
    "copilot": ({"COPILOT_CLI": "1"}, {"timestamp": "t"}),
    "vscode": ({}, {"timestamp": "t"}),
    "cursor": ({}, {"cursor_version": "3.21.0"}),
}


@pytest.mark.parametrize("agent", HOOKS)
def test_each_event_becomes_its_calls(agent):
    cases, dialect = json.loads((FIXTURES / "hooks" / f"{agent}.json").read_text()), HOOKS[agent]
    events = {*dialect["events"], *dialect["failure_events"], dialect["fetch_event"]} - {""}
    assert {case["payload"]["hook_event_name"] for case in cases} >= events
    for case in cases:
        payload = with_usual_fields(agent, {"session_id": "s", "cwd": "/src/app"} | case["payload"])
        assert list(map(list, translate(agent, payload, 1.0))) == case["calls"]


def answers(home, caller, hooks, event, **fields):
    """By hook, what it printed when the caller ran it."""
    variables, signs = SIGNS[caller]
    payload = json.dumps({"hook_event_name": event, "session_id": caller, "cwd": str(home.path)} | signs | fields)
    printed = {hook: home.run("memd-hook", *hook.split(), stdin=payload, **variables).stdout for hook in hooks}
    return {hook: json.loads(line) for hook, line in printed.items() if line}


@pytest.mark.parametrize(
    ("caller", "set_up"),
    [
        ("vscode", ["claude-code", "copilot", "vscode"]),
        ("vscode", ["claude-code", "copilot"]),
        ("vscode", ["claude-code"]),
        ("copilot", ["vscode", "copilot"]),
        ("cursor", ["claude-code", "cursor"]),
        ("claude-code", ["claude-code"]),
    ],
)
def test_of_the_hooks_that_an_agent_runs_one_answers(home, caller, set_up):
    home.env["MEMD_MODEL_EMBEDDING"] = "none"
    assert home.run("memd", "setup", *set_up, "--yes").returncode == 0
    home.remember(NOTE)
    event = "beforeSubmitPrompt" if caller == "cursor" else "UserPromptSubmit"
    given = answers(home, caller, ["claude-code --plugin", *set_up], event, prompt=QUESTION)
    assert list(given) == [set_up[-1]] and NOTE in str(given)
    assert home.call("status")["activity"]["prompts"] == 1


def test_what_an_agent_would_discard_is_not_counted_and_comes_with_its_next_tool(home):
    home.start(model=False).remember(NOTE)
    assert answers(home, "grok", ["claude-code"], "SessionStart") == {}
    assert answers(home, "grok", ["claude-code"], "UserPromptSubmit", prompt=QUESTION) == {}
    assert answers(home, "grok", ["grok"], "Stop") == {}
    assert answers(home, "grok", ["grok"], "PostToolUse") == {}  # that turn is over
    assert home.call("status")["activity"]["characters"] == 0

    answers(home, "grok", ["grok"], "UserPromptSubmit", prompt=QUESTION)
    given = answers(home, "grok", ["grok"], "PostToolUse")["grok"]["hookSpecificOutput"]["additionalContext"]
    assert "To search earlier sessions" in given and f"> {NOTE}" in given
    assert answers(home, "grok", ["grok"], "PostToolUse") == {}


def test_cursor_is_told_to_go_on_with_or_without_text(home):
    home.start(model=False).remember(NOTE)
    first, second = (answers(home, "cursor", ["cursor"], "beforeSubmitPrompt", prompt=QUESTION) for _ in range(2))
    assert NOTE in first["cursor"].pop("additional_context") and first == second == {"cursor": {"continue": True}}
