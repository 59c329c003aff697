import json

import pytest

from tests.support.home import FIXTURES

QUESTION, ANSWER = "Which database did we pick for the cache? RECALL1", "Noted: the cache uses SQLite."


@pytest.fixture
def memd(home):
    return home.start(model=False)


def ingested(memd, path):
    assert memd.call("ingest", paths=[str(path)])["problems"] == []
    return memd.call("list", kind="message")["records"][::-1]


def test_a_codex_rollout_gives_each_message_once_and_nothing_else(memd):
    said = ingested(memd, FIXTURES / "codex")
    assert said.pop(6)["part"] == "summary"
    prompts = [QUESTION, "Carry on in a resumed session.", "Try another idea in a fork.", "Carry on after compaction."]
    assert [message["text"] for message in said] == [text for prompt in prompts for text in (prompt, ANSWER)]
    assert {(message["agent"], message["project"]) for message in said} == {("codex", "my_app.v2")}
    assert [message["session"][9:13] for message in said[::2]] == ["47b2", "47b2", "5aaf", "47b2"]


def test_codex_actions_and_older_events_are_read_as_the_file_grows(memd):
    def event(**payload):
        return json.dumps({"timestamp": "2026-01-01T00:00:00Z", "type": "event_msg", "payload": payload}) + "\n"

    file = memd.write(
        "rollout.jsonl", json.dumps({"type": "session_meta", "payload": {"id": "s1", "cwd": "/x/shop"}}) + "\n"
    )
    assert memd.call("ingest", paths=[str(file)])["messages"] == 0
    with file.open("a") as rollout:
        rollout.write(event(type="user_message", message="Fix it"))
        rollout.write(
            event(
                type="item_completed",
                item={"type": "CommandExecution", "id": "c", "command": ["bash", "-lc", "make"], "stdout": "x"},
            )
        )
        rollout.write(event(type="item_completed", item={"type": "FileChange", "id": "f", "changes": {"a.py": {}}}))
    said = [(message["session"], message["project"], message["text"]) for message in ingested(memd, file)]
    assert said == [("s1", "shop", text) for text in ("Fix it", "Ran: make", "Edited: a.py")]


def test_a_gemini_chat_gives_what_was_typed_without_hook_text_or_repeats(memd):
    said = ingested(memd, FIXTURES / "gemini")
    assert [message["text"] for message in said] == [QUESTION, ANSWER, "Carry on in a resumed session.", ANSWER]
    places = {(message["agent"], message["project"], message["session"][:8]) for message in said}
    assert places == {("gemini", "my_app.v2", "c3e1bc60")}


def test_each_agents_prompt_event_gets_an_answer_and_geminis_false_compaction_is_ignored(home):
    memd = home.start()
    memd.remember("We use Redis for the cache.")
    question = "What do we use for the cache?"
    assert "Redis" in memd.hook("UserPromptSubmit", "c", home.path, "codex", prompt=question)
    prefixed = f"<hook_context>{'a briefing on gardening ' * 100}</hook_context>\n\n{question}"
    assert "Redis" in memd.hook("BeforeAgent", "g", home.path, "gemini", prompt=prefixed)
    memd.hook("PreCompress", "g", home.path, "gemini", trigger="auto")
    assert memd.hook("BeforeAgent", "g", home.path, "gemini", prompt=question) == ""
