"""The upgrade of a format 2 store, whose messages have no turns.

`python -m tests.store.test_upgrade_to_turns PYTHON` writes the fixture, with the memd 0.2.0 that PYTHON has installed.
"""

import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.home import FIXTURES, clean_environment
from tests.support.transcripts import Claude, Codex, facts, messages, turns, words_of_the_user

STORE = FIXTURES / "before-turns/memd.db"
BY_A_HELPER, REWOUND = "We decided to use Oracle for the bookings.", "Let's go with MongoDB for the bookings."
PURGED, FORGOTTEN = "The safe opens to xylophone.", "Plan the surprise party."


def write_transcripts(folder):
    talk = Claude(folder / "kept.jsonl", "kept").user("Clear the old bookings.").says("Let me look.")
    talk.call("Bash", command="dropdb bookings").refuses("Archive them instead.").edits("archive.py").says("Archived.")
    fork_point = talk.user(f'<teammate-message teammate_id="a">\n{BY_A_HELPER}\n</teammate-message>').last
    talk.user(REWOUND).last = fork_point
    talk.user("Keep the database that we have.")
    talk = Claude(folder / "purged.jsonl", "purged", time=talk.time).user(PURGED).says("Noted.")
    talk.user("This session is being continued from a previous conversation.\nThe xylophone.", isCompactSummary=True)
    talk.write({"type": "ai-title", "aiTitle": "The xylophone", "sessionId": "purged"})
    talk = Claude(folder / "forgotten.jsonl", "forgotten", time=talk.time).user(FORGOTTEN)
    talk.call("ExitPlanMode", plan="Hire a band.").result("User has approved your plan.")
    talk = Codex(folder / "codex.jsonl", "codex", time=talk.time).header()
    talk.user("# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nList the piers.")
    talk.call("exec_command", cmd="ls piers")
    talk.event("exec_command_end", call_id=talk.call_id, command=["sh", "-c", "ls piers"], exit_code=0).says("Two.")


@pytest.fixture
def old_ids(home):
    home.memd_home.mkdir()
    with closing(sqlite3.connect(shutil.copy(STORE, home.memd_home))) as database, database:
        for (path,) in database.execute("SELECT path FROM transcripts").fetchall():
            moved = bytes(home.path / "logs" / Path(path.decode()).name)
            database.execute("UPDATE transcripts SET path = ? WHERE path = ?", (moved, path))
        return [record_id for (record_id,) in database.execute("SELECT id FROM messages")]


def test_transcripts_that_are_still_there_are_read_again(home, old_ids):
    write_transcripts(home.path / "logs")  # not a watched folder
    home.start(model=False)
    assert all(home.call("get", id=record_id, archived=True) for record_id in old_ids)
    assert words_of_the_user(home) == [
        *("Clear the old bookings.", "Archive them instead.", REWOUND, "Keep the database that we have."),
        "List the piers.",
    ]
    actions = [message["text"] for message in messages(home) if message["role"] == "action"]
    assert actions == ["Refused: dropdb bookings", "Edited: /src/ferry/archive.py", "Ran: ls piers"]
    assert facts(home) == home.files_holding("xylophone") == []
    assert [message["text"] for message in messages(home, archived=True)] == [FORGOTTEN, "Hire a band."]
    before = messages(home)
    assert messages(home.restart()) == before and home.call("status")["problems"] == []


def test_sessions_whose_files_are_gone_become_turns_from_what_is_stored(home, old_ids):
    home.start(model=False)
    first = turns(home)[0]
    assert (first["request"], first["reply"]) == ("Clear the old bookings.", "Archived.")
    assert (first["files"], first["commands"][0]["command"]) == (["/src/ferry/archive.py"], "dropdb bookings")
    assert BY_A_HELPER not in " ".join([*words_of_the_user(home), *facts(home)])
    assert len(messages(home)) + len(messages(home, archived=True)) == len(old_ids)


def write_fixture(python):
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        home = Path(scratch)
        environment = clean_environment(home) | {
            "MEMD_HOME": scratch,
            "MEMD_MODEL_EMBEDDING": "none",
            "MEMD_MODEL_RERANKER": "none",
        }

        def memd(*words):
            return subprocess.check_output([python, "-P", "-m", "memd", *words], env=environment, text=True)

        write_transcripts(home / "logs")
        memd("ingest", home / "logs")
        memd("settle")
        secret = next(line.split()[0] for line in memd("list", "-k", "message").splitlines() if PURGED in line)
        memd("forget", "--purge", secret)
        memd("forget", "--session", "forgotten")
        memd("stop")
        shutil.copy(home / "memd.db", STORE)


if __name__ == "__main__":
    write_fixture(sys.argv[1])
