"""The histories of Copilot CLI, VS Code, Grok Build, pi, Oh-My-Pi and Qwen Code. Their fixtures tell one story."""

import html
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from memd.agents import TRANSCRIPT_FORMATS
from memd.sources.transcripts.containers import find_transcripts
from memd.sources.transcripts.position import Position
from memd.sources.transcripts.tail import faults_of, read_new
from tests.support.home import FIXTURES
from tests.support.transcripts import ingest, messages

AGENTS = ("copilot", "vscode", "grok", "pi", "omp", "qwen")
ERROR = "error: the pier list is empty"


def read(file):
    (batch,) = read_new(file, Position(), TRANSCRIPT_FORMATS)
    return batch


def lines(rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


def main_file(agent, folder=FIXTURES):
    files = find_transcripts(folder / agent, TRANSCRIPT_FORMATS.values())
    return next(file for file in files if file.stem.endswith(f"s-{agent}") or file.parent.name == f"s-{agent}")


@pytest.mark.parametrize("agent", AGENTS)
def test_a_session_gives_its_turns_and_details(agent):
    recorded = read(main_file(agent)).recorded
    said = list(recorded.messages.values())
    assert {(one.agent, one.session) for one in said} == {(agent, f"s-{agent}")}
    assert recorded.cursor.cwd == "/home/dev/ferry"
    first = [(one.part, one.text) for one in said if one.turn == said[0].id]
    assert first[:4] == [
        ("request", "Rebuild the timetable."),
        ("narration", "I will try the build first."),
        ("command", "Ran: make timetable" + f"\nIt failed: {ERROR}" * (agent != "vscode")),
        ("edit", "Edited: /home/dev/ferry/piers.csv"),
    ]
    assert [text for part, text in first if part == "reply"] == ["The timetable builds again."]
    assert (("summary", "The pier list was refilled.") in first) == (agent not in ("vscode", "grok"))
    assert (("refusal", "Not before review.") in first) == (agent == "copilot")
    taken_back = [recorded.messages[turn].text for _, turn in recorded.rewound]
    assert taken_back == ["Drop the night sailings."] * (agent not in ("copilot", "vscode"))
    details = recorded.details[f"s-{agent}"]
    assert details.title == "Timetable repair" * (agent != "vscode")
    assert list(details.todos.values()) == ["Print the timetable"] * (agent != "pi")


def test_subagents_forks_injections_and_side_files_add_nothing_wrong(home):
    home.start()
    assert ingest(home, *(FIXTURES / agent for agent in AGENTS))["problems"] == []
    said = messages(home)
    assert {one["role"] for one in said if one["text"] == "Count the piers."} == {"agent"}
    assert [one for one in said if "INJECTED" in one["text"] or "xd:" in one["text"]] == []
    assert [one["text"] for one in said if one["session"] == "s-fork"] == ["Try it with winter fares."]
    asked = [one["session"] for one in said if one["text"] == "Rebuild the timetable."]
    assert sorted(asked) == sorted(f"s-{agent}" for agent in AGENTS)


def test_a_reply_that_arrives_in_pieces_is_stored_whole(home):
    home.start()
    shutil.copytree(FIXTURES / "grok", home.path / "grok")
    file, written = main_file("grok", home.path), ""
    for line in file.read_text().splitlines(keepends=True):
        file.write_text(written := written + line)
        ingest(home, file)
    replies = [one["text"] for one in messages(home) if one["role"] == "assistant"]
    assert replies == ["I will try the build first.", "The timetable builds again."]


def test_copilot_rewinds_by_cutting_its_log(home):
    home.start(model=False)
    shutil.copytree(FIXTURES / "copilot", home.path / "copilot")
    ingest(home, file := main_file("copilot", home.path))
    whole = file.read_text()
    for text in (whole.replace("Sunday", "Monday").replace('"e37"', '"e99"'), ""):  # an empty log takes nothing back
        file.write_text(text)
        ingest(home, file)
    assert [one["text"] for one in messages(home) if one.get("rewound")] == ["Add the Sunday sailings."]


def test_copilot_keeps_its_to_dos_in_a_database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "session.db")) as database:
        database.execute("CREATE TABLE todos AS SELECT 'Paint' title, 'blocked' status UNION SELECT 'Sand', 'done'")
    call = {"toolCallId": "c9", "toolName": "sql", "arguments": {"query": "UPDATE todos SET status = 'done'"}}
    rows = [{"type": f"tool.execution_{step}", "data": call} for step in ("start", "complete")]
    (file := tmp_path / "events.jsonl").write_text(main_file("copilot").read_text() + lines(rows))
    assert list(read(file).recorded.details["s-copilot"].todos.values()) == ["Paint"]


def test_grok_gives_summaries_and_what_was_typed_meanwhile_but_not_its_own_commands(tmp_path):
    summary = (
        "This session is being continued from before.\n\nSummary:\nNine piers.\n\nFull verbatim rollouts are near."
    )
    (tmp_path / "compaction_checkpoints").mkdir()
    history = [{"content": [{"type": "text", "text": text}]} for text in ("<user_info>", summary)]
    (tmp_path / "compaction_checkpoints/1.json").write_text(json.dumps({"compacted_history": history}))

    def said(text, meta, **more):
        return {"sessionUpdate": "user_message_chunk", "content": {"text": text, "_meta": more}, "_meta": meta}

    updates = [
        said("Count the piers.", {"promptIndex": 0}),
        *(said(f"The user says: {text}", {"interjection": True}, displayText=text) for text in ("Twice.", "Aloud.")),
        {"sessionUpdate": "compaction_checkpoint", "checkpoint_file": "compaction_checkpoints/1.json"},
        said("/compact", {"hostTurn": True}),
    ]
    (file := tmp_path / "updates.jsonl").write_text(lines({"params": {"sessionId": "s", "update": u}} for u in updates))
    assert [(one.part, one.text) for one in read(file).recorded.messages.values()] == [
        ("request", "Count the piers."),
        ("follow-up", "Twice."),
        ("follow-up", "Aloud."),
        ("summary", "Nine piers."),
    ]


@pytest.mark.parametrize(("agent", "version"), [("copilot", 1), ("pi", 3)])
def test_a_newer_layout_is_reported(tmp_path, agent, version):
    file = tmp_path / "session.jsonl"
    file.write_text(main_file(agent).read_text().replace(f'"version": {version}', '"version": 9'))
    (fault,) = faults_of(read(file).position)
    assert "version 9, is newer" in fault


def test_an_escaped_fix_is_no_part_of_an_error_in_gemini(tmp_path):
    fix = html.escape("<memd-memory>\nerror: it failed so before\n</memd-memory>")
    response = {"output": f"Output: {ERROR}\nExit Code: 2\n\n<hook_context>{fix}</hook_context>"}
    call = {"name": "run_shell_command", "status": "success", "args": {"command": "make"}}
    call["result"] = [{"functionResponse": {"response": response}}]
    rows = [{"sessionId": "s", "projectHash": "0"}, {"id": "1", "type": "gemini", "toolCalls": [call]}]
    (file := tmp_path / "session-1.jsonl").write_text(lines(rows))
    assert [one.detail for one in read(file).recorded.messages.values()] == [ERROR]
