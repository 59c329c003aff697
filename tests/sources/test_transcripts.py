import json
import shutil
from itertools import count

import pytest

from memd_client import RemoteError
from tests.support.home import FIXTURES, eventually
from tests.support.sample_brain import listed, problems

SAMPLES = FIXTURES / "claude-code"
_numbers = count()


def line(kind, content, **fields):
    number = next(_numbers)
    common = {"uuid": f"u{number}", "sessionId": "s1", "cwd": "/src/alpha", "timestamp": 1_771_059_600 + number}
    return json.dumps({"type": kind, "message": {"role": kind, "content": content}, **common, **fields}) + "\n"


def tool(name, **arguments):
    return line("assistant", [{"type": "tool_use", "id": "t", "name": name, "input": arguments}])


def append(file, text):
    with file.open("a") as opened:
        opened.write(text)


def ingest(home, *paths, **params):
    return home.call("ingest", paths=[str(path) for path in paths], **params)


def said(home, **params):
    """Oldest first."""
    return [message["text"] for message in listed(home, kind="message", **params).values()][::-1]


@pytest.fixture
def memd(home):
    return home.start(model=False)


def test_recorded_sessions_give_what_was_said_once_and_outlive_their_files(memd):
    folder = shutil.copytree(SAMPLES, memd.path / "projects")
    first = ingest(memd, folder)
    assert (first["files"], first["messages"], first["bad_lines"], first["problems"]) == (5, 21, 0, [])
    messages = listed(memd, kind="message")
    assert [message["text"] for message in messages.values() if message["role"] != "assistant"][::-1] == [
        "Which database did we pick for the cache? RECALL1",
        "Ask a subagent to list the cache files. DELEGATE1",
        "Try another idea in a fork.",
        "Carry on after compaction.",
        "We picked SQLite for the cache.",
        "/note cache eviction",
        "Ran: echo hi",
        "After the clear. RECALL1",
    ]
    assert {(message["project"], message["agent"]) for message in messages.values()} == {("my_app.v2", "claude-code")}
    assert ingest(memd, folder, SAMPLES)["messages"] == 0
    shutil.rmtree(folder)
    assert listed(memd.restart(), kind="message") == messages
    assert memd.texts("eviction")[0] == "/note cache eviction"


def test_commands_and_edits_are_kept_but_not_output_or_boilerplate(memd):
    lines = [
        line("user", "<system-reminder>Be brief.</system-reminder>Why is the build red?"),
        line("assistant", [{"type": "thinking", "thinking": "Hmm."}]),
        tool("Bash", command="make test"),
        line("user", [{"type": "tool_result", "tool_use_id": "t", "content": "3 failed"}]),
        tool("Read", file_path="/src/alpha/b.py"),
        tool("Edit", file_path="/src/alpha/a.py", old_string="x", new_string="y"),
        tool("Bash", command="memd recall build"),
        line("user", "[Request interrupted by user]"),
        line("user", "Expanded command", isMeta=True),
        line("assistant", "API Error: 500", isApiErrorMessage=True),
        line("novel-type", "Something new"),
        line("assistant", [{"type": "text", "text": "Mended \ud83d."}]),
    ]
    assert ingest(memd, memd.write("t.jsonl", "".join(lines)))["bad_lines"] == 0
    assert said(memd) == ["Why is the build red?", "Ran: make test", "Edited: /src/alpha/a.py", "Mended \ufffd."]


def test_half_written_damaged_truncated_and_replaced_files(memd):
    one, two = line("user", "One"), line("user", "Two")
    file = memd.write("t.jsonl", one + two[:40])
    assert "line 2 is not whole" in ingest(memd, file)["problems"][0]["cause"]
    append(file, two[40:] + '{"type": "user", \0\0\0\n' + line("user", "Three"))
    result = ingest(memd.restart(), file)
    assert (result["messages"], result["bad_lines"]) == (2, 1)
    assert problems(memd) == [f"{file}: line 3 was skipped: not valid JSON"]
    file.write_text(line("user", "Four"))
    assert ingest(memd, file)["problems"] == []
    file.write_text(line("user", "Five") + line("user", "Six"))
    ingest(memd, file)
    assert said(memd) == ["One", "Two", "Three", "Four", "Five", "Six"]


def test_what_cannot_be_ingested_is_named(memd):
    result = ingest(memd, memd.write("a.jsonl", '{"other": 1}\n'), memd.write("b.md", "# A note\n"))
    assert (result["failed"], len(result["problems"]), result["messages"]) == (2, 2, 0)
    for path, code in ((memd.path / "missing", "not_found"), ("relative.jsonl", "invalid_params")):
        with pytest.raises(RemoteError, match=f"{code}: .*{path}"):
            ingest(memd, path)


def test_a_configured_folder_is_watched_even_if_it_comes_later(home):
    home.write("memd/config.toml", '[sources]\ntranscripts = ["~/.claude/projects"]\nrescan_interval = 86400')
    home.start(model=False)
    assert problems(home) == [f"{home.path}/.claude/projects: no such transcript folder"]
    file = home.write(".claude/projects/-src-alpha/s1.jsonl", line("user", "One"))
    eventually(lambda: said(home) == ["One"])
    append(file, line("assistant", "Two"))
    eventually(lambda: said(home) == ["One", "Two"])
    home.write(".claude/projects/-src-beta/s2/subagents/a.jsonl", line("assistant", "Three"))
    eventually(lambda: said(home) == ["One", "Two", "Three"])
    assert problems(home) == []


def test_a_given_project_moves_a_files_messages_and_holds_for_its_later_ones(memd):
    file = memd.write("t.jsonl", line("user", "Walruses") + line("user", "Clams", cwd="/src/elsewhere"))
    ingest(memd, file)
    assert said(memd, project="alpha") == ["Walruses", "Clams"]
    assert ingest(memd, file, project="beta")["moved"] == 2
    append(file, line("user", "Mussels"))
    ingest(memd, file)
    assert (said(memd, project="alpha"), said(memd, project="beta")) == ([], ["Walruses", "Clams", "Mussels"])
    assert memd.texts("walruses", project="beta", only_project=True)[0] == "Walruses"


def test_a_session_file_needs_only_text_and_keeps_what_else_it_says(memd):
    whole = {"session": "s1", "id": "m1", "role": "assistant", "name": "Ada", "project": "alpha", "text": "Use Redis."}
    file = memd.write_session(
        "chat", whole | {"time": "2026-02-14T09:00:00Z"}, "Bare", {"text": "Vague", "time": "01/02/2026"}
    )
    memd.call("settle")
    found = {message["text"]: message for message in listed(memd, kind="message").values()}
    expected = {"session": "s1", "message": "m1", "role": "assistant", "name": "Ada", "time": 1_771_059_600}
    assert (expected | {"project": "alpha"}).items() <= found["Use Redis."].items()
    assert {"session": "chat", "role": "user", "time": file.stat().st_mtime}.items() <= found["Bare"].items()
    assert "Vague" in found and "line 3: `time` was ignored" in problems(memd)[0]


def test_recalled_text_is_not_captured_again(memd):
    memd.remember("The walrus enclosure is cleaned with seawater on Fridays.")
    prompt = "When is the walrus enclosure cleaned with seawater?"
    file = memd.write("t.jsonl", "")
    block = memd.hook("UserPromptSubmit", "s1", memd.path, prompt=prompt)
    assert "Fridays" in block
    for _ in range(50):
        result = json.dumps(memd.call("recall", query=prompt))
        attachment = {"type": "hook_additional_context", "content": [block]}
        append(file, line("attachment", None, attachment=attachment) + line("user", block))
        append(file, line("user", [{"type": "tool_result", "tool_use_id": "t", "content": result}]))
        assert ingest(memd, file)["messages"] == 0
    append(file, line("user", f"{block}\n{prompt}"))
    ingest(memd, file, memd.write_session("s", block))
    assert said(memd) == [prompt]


def test_credentials_reach_no_file_by_any_way_in_while_hashes_do(home):
    token, password, aws = "gh" + "p_" + "aB3dE5gH7jK9" * 3, "hunter" + "2xyzzy", "AK" + "IA" + "Q7W2E9R4T6Y1U3I8"
    kept = "9fceb02d0ae598e95dc970b74767f19372d61af8 and 123e4567-e89b-42d3-a456-426614174000"
    text = f"Deploy \x1b[32m{token}\x1b[0m to postgres://app:{password}@db/main with {aws} at {kept}"
    memd = home.start(model=False, MEMD_LOG_LEVEL="debug")
    note_id = memd.remember(text, title=token, tags=[token], topics=[aws], project=f"p {token}")
    memd.call("update", id=note_id, text=f"{text} again", tags=[aws], title=aws)
    ingest(memd, memd.write("t.jsonl", line("user", text) + tool("Bash", command=text) + line("assistant", text)))
    fields = dict.fromkeys(("name", "project", "role", "agent", "session", "id"), token)
    ingest(memd, memd.write("s.jsonl", json.dumps({"text": text, **fields})))
    memd.call("auto_recall", session="live", prompt=text, project="alpha")
    memd.call("turn_end", session="live", reply=text)
    memd.call("session_end", session="live")
    by_hand = memd.write(".brain/by-hand.md", f"---\ntags: [{aws}]\n---\n{text}")
    memd.call("settle")
    assert [kept in record["text"] for record in listed(memd, kind=["note", "message"]).values()] == [True] * 6
    memd.stop()
    for secret in (token[4:], password, aws):
        assert memd.files_holding(secret) == [by_hand]
