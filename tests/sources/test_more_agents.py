"""The histories of Copilot CLI, VS Code, Grok Build, pi, Oh-My-Pi and Qwen Code. Their fixtures tell one story."""

import html
import json
import shutil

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
    lines = [{"sessionId": "s", "projectHash": "0"}, {"id": "1", "type": "gemini", "toolCalls": [call]}]
    (file := tmp_path / "session-1.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    assert [one.detail for one in read(file).recorded.messages.values()] == [ERROR]
