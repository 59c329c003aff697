"""The histories of OpenCode, Cursor and Aider, as they change."""

import json
import shutil
from contextlib import closing

import pytest

from memd.agents import TRANSCRIPT_FORMATS, cursor
from memd.sources.transcripts.position import Position
from memd.sources.transcripts.tail import read_new
from tests.support.databases import build_database
from tests.support.home import FIXTURES
from tests.support.transcripts import ingest, messages, words_of_the_user

OPENCODE, CHATS = FIXTURES / "opencode/opencode.db.sql", FIXTURES / "cursor/globalStorage/state.vscdb.sql"
HISTORY = FIXTURES / "aider/.aider.chat.history.md"
LATER = 1_780_000_100_000


@pytest.fixture(autouse=True)
def without_a_model(home):
    home.env["MEMD_MODEL_EMBEDDING"] = "none"


@pytest.fixture
def opencode(home):
    home.env["MEMD_SOURCES_TRANSCRIPTS"] = str(path := home.path / "data/opencode.db")
    with closing(build_database(path, OPENCODE)) as connection:
        yield connection


def put(database, key, message, part, time=LATER):
    database.execute("REPLACE INTO message VALUES (?, 'ses_main', ?, ?, ?)", (key, time, time, json.dumps(message)))
    database.execute("REPLACE INTO part VALUES (?, ?, 'ses_main', 0, 0, ?)", (key, key, json.dumps(part)))


def settled(home):
    home.call("settle")
    return [message["text"] for message in messages(home)]


def problems(home):
    home.call("settle")
    return str(home.call("status")["problems"])


def read(path, position=None):
    *_, last = read_new(path, position or Position(), TRANSCRIPT_FORMATS)
    return last


def said(batch):
    return [message.text for message in batch.recorded.messages.values()]


def test_a_part_that_changes_in_the_log_is_stored_once_when_it_has_ended(home, opencode):
    home.start()
    before = settled(home)
    assert words_of_the_user(home) == ["Import the winter timetable", "Keep the old data."]
    put(opencode, "m1", {"role": "assistant"}, {"type": "text", "text": "The night", "time": {"start": 1}})
    assert settled(home) == before
    ended = {"type": "text", "text": "The night boat is in too.", "time": {"start": 1, "end": 2}}
    opencode.execute("UPDATE part SET data = ? WHERE id = 'm1'", [json.dumps(ended)])
    assert settled(home) == [*before, "The night boat is in too."]
    assert not any("Recalled" in text for text in before) and problems(home) == "[]"


def test_reading_again_gives_only_what_is_new_and_takes_back_what_was_undone(home, opencode):
    opencode.execute("DELETE FROM session WHERE id = 'ses_child'")  # its unanswered task is looked at each time
    first = read(path := home.path / "data/opencode.db")
    assert first.recorded.details["ses_main"].title == "Timetable import"
    assert [*first.recorded.details["ses_main"].todos.values()] == ["Check the holidays"]
    put(opencode, "m1", {"role": "user"}, {"type": "text", "text": "Drop the Sunday boats"})
    put(opencode, "m2", {"role": "assistant", "time": {"completed": LATER}}, {"type": "text", "text": "Dropped."})
    second = read(path, first.position)
    assert said(second) == ["Drop the Sunday boats", "Dropped."]
    opencode.execute("DELETE FROM message WHERE id IN ('m1', 'm2')")
    assert read(path, second.position).recorded.rewound == [("ses_main", next(iter(second.recorded.messages)))]


def test_a_database_that_is_locked_or_newer_is_reported_and_tried_again(home, opencode):
    opencode.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
    home.start()
    assert "locked" in problems(home)
    opencode.execute("ALTER TABLE part RENAME TO piece")
    opencode.execute("COMMIT")
    assert "a layout that memd doesn't know" in problems(home)
    opencode.execute("ALTER TABLE piece RENAME TO part")
    assert problems(home) == "[]" and "Import the winter timetable" in settled(home)


def test_a_closed_database_is_left_as_it_was_and_what_is_excluded_stays_out(home):
    home.env["MEMD_SOURCES_EXCLUDED_PATHS"] = "/srv/ferry"
    build_database(path := home.path / "data/copy.db", OPENCODE).close()
    before = path.read_bytes()
    home.start()
    assert (ingest(home, path)["failed"], messages(home)) == (0, [])
    assert (path.read_bytes(), [*path.parent.iterdir()]) == (before, [path])


def test_a_cursor_chat_takes_its_workspaces_folder_and_an_edited_request_takes_back_its_turn(home):
    home.write("User/workspaceStorage/1/workspace.json", '{"folder": "file:///srv/ticket%20office"}')
    listing = """CREATE TABLE ItemTable (key, value);
        INSERT INTO ItemTable VALUES ('composer.composerData', '{"allComposers": [{"composerId": "chat-0"}]}')"""
    build_database(home.path / "User/workspaceStorage/1/state.vscdb", home.write("listing.sql", listing)).close()
    with closing(build_database(path := home.path / "User/globalStorage/state.vscdb", CHATS)) as chats:
        chats.execute("UPDATE cursorDiskKV SET value = json_remove(value, '$.workspaceIdentifier')")
        first = read(path)
        assert first.position.sessions["chat-0"].cwd == "/srv/ticket office"
        assert read(path, first.position).recorded.rewound == []
        chats.execute("""INSERT INTO cursorDiskKV VALUES ('bubbleId:chat-0:b1', '{"type": 1, "text": "Is it on?"}')""")
        assert read(path, first.position).recorded.rewound == [("chat-0", next(iter(first.recorded.messages)))]


@pytest.mark.parametrize("folder", ["my.work/night-boat", "my.work/night/boat_2", "my.work/gone-away"])
def test_a_cursor_slug_leads_to_its_folder(tmp_path, folder):
    for made in ("my.work/night-boat", "my.work/night/boat_2"):
        (tmp_path / made).mkdir(parents=True)
    slug = str(tmp_path / folder).translate(str.maketrans("/._", "---")).strip("-")
    assert cursor.project_folder(tmp_path / slug / "agent-transcripts/a/a.jsonl") == str(tmp_path / folder)


def test_aiders_history_is_read_where_setup_ran_and_in_known_projects_until_uninstall(home):
    for name in ("pier", "quay"):
        (home.path / name).mkdir()
    shutil.copy(HISTORY, home.path / "pier")
    assert home.run("memd", "setup", "aider", "--yes", cwd=home.path / "pier").returncode == 0
    expected = [text for _, text in json.loads(HISTORY.with_name("expected.json").read_text())["messages"]]
    assert settled(home) == expected
    home.call("session_start", session="s", cwd=str(home.path / "quay"))
    history = home.write(f"quay/{HISTORY.name}", "# aider chat started at 2026-06-03 10:00:00\n\n#### Paint it red\n")
    assert settled(home) == [*expected, "Paint it red"] and problems(home) == "[]"
    assert home.run("memd", "uninstall", "aider", "--yes").returncode == 0
    for file in (history, home.path / "pier" / HISTORY.name):
        file.write_text(f"{file.read_text()}\n#### And the rails  \n")
    home.start()
    assert settled(home) == [*expected, "Paint it red"]


def test_aiders_history_reads_on_and_an_undo_takes_back_the_turn(tmp_path):
    history = tmp_path / HISTORY.name
    history.write_bytes(HISTORY.read_bytes().partition(b"> Run shell")[0])
    first = read(history)
    history.write_bytes(HISTORY.read_bytes() + b"\n#### /undo  \n> Removed: 4be91c0 fix: Number berths from one  \n")
    second = read(history, first.position)
    assert said(second)[0] == "Refused: make deploy"
    assert second.recorded.rewound[0][1] == next(iter(first.recorded.messages))


def test_a_purged_session_does_not_come_back_from_a_copy_of_its_database(home, opencode):
    home.start()
    home.call("forget", session="ses_main", purge=True)
    opencode.execute("VACUUM INTO ?", [str(copy := home.path / "copy.db")])
    assert ingest(home, copy)["failed"] == 0
    assert settled(home) == ["Find every reader of the timetable."]
