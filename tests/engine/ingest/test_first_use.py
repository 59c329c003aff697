"""The project that someone is working in is ready before the rest of a history."""

import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from memd.engine.active_projects import ActiveProjects
from memd.engine.ingest.reading_order import active_first
from memd.state.projects import Project
from tests.support import transcripts
from tests.support.home import eventually
from tests.support.transcripts import BEGINS, Claude

DAEMON = Path(transcripts.__file__).with_name("logging_daemon.py")
OLDEST_FIRST = ["ferry1", "kiln1", "ferry2", "kiln2", "loom1"]


def history(folder, checkouts):
    """A session for each name, in the project that the name starts with."""
    for age, name in enumerate(OLDEST_FIRST):
        time, file = BEGINS + 1000 * age, folder / f"{name}.jsonl"
        (checkouts / name[:-1]).mkdir(parents=True, exist_ok=True)
        Claude(file, name, checkouts / name[:-1], time).user(f"Why does the build of {name} take so long?")
        os.utime(file, (time, time))
    return [folder / f"{name}.jsonl" for name in reversed(OLDEST_FIRST)]


def test_the_project_that_asked_is_read_and_embedded_first_and_its_newest_session_before_its_others(home):
    log, watched = home.path / "embedded", home.brain / "sessions"
    history(home.path / "waiting", home.path / "src")
    home.brain.mkdir(exist_ok=True)
    home.process = subprocess.Popen([sys.executable, DAEMON, log], env=home.env | {"MEMD_MODEL_THREADS": "1"})
    eventually(home.is_up)
    home.call("settle")
    home.hook("SessionStart", "today", home.path / "src" / "ferry")
    (home.path / "waiting").rename(watched)
    home.call("settle")
    with closing(sqlite3.connect(Path(home.call("status")["data_dir"], "memd.db"))) as database:
        read = [session for (session,) in database.execute("SELECT session FROM messages ORDER BY seq")]
    embedded = re.findall(r"build of (\w+)", log.read_text())
    assert read == embedded == ["ferry2", "ferry1", "loom1", "kiln2", "kiln1"]


def test_a_project_that_asks_while_a_history_is_being_read_moves_up(tmp_path):
    active = ActiveProjects()
    order = active_first(history(tmp_path / "history", tmp_path / "src"), active)
    assert next(order).stem == "loom1"
    active.note(Project("ferry", "ferry", frozenset(["ferry"]), frozenset(["ferry"])))
    assert [file.stem for file in order] == ["ferry2", "ferry1", "kiln2", "kiln1"]
