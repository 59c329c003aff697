import shutil
import signal
import sqlite3
import sys
from contextlib import closing

import pytest

from memd.core.errors import MemdError
from memd.store.database import Database
from memd.store.schema import MIGRATIONS
from tests.compatibility import stores, story
from tests.support.github import GitHub
from tests.support.home import FIXTURES
from tests.support.upkeep import listed

FORMATS = sorted(int(folder.name.removeprefix("format-")) for folder in FIXTURES.glob("format-*"))
every_format = pytest.mark.parametrize("number", FORMATS)

# The next migration is killed at its last step, after more changes than SQLite holds in memory.
KILLED_WHILE_MIGRATING = """
import os, sqlite3, sys
from pathlib import Path
from memd.store.database import Database
from memd.store.schema import MIGRATIONS

def connect(*args, real=sqlite3.connect, **options):
    connection = real(*args, **options)
    connection.create_function("die", 0, lambda: os.kill(os.getpid(), 9))
    return connection

sqlite3.connect = connect
done = int(sys.argv[2])
script = "".join(MIGRATIONS[done : done + 1])
script += "; DELETE FROM messages; DROP TABLE versions; CREATE TABLE big AS SELECT zeroblob(9000000); SELECT die()"
Database(Path(sys.argv[1]), [*MIGRATIONS[:done], script])
"""


@pytest.fixture
def github():
    with GitHub() as server:
        yield server


def assert_holds(now, then, where):
    """A later release may add fields, and may work out strength and the opaque `version` differently."""
    if isinstance(then, dict):
        for name in then.keys() - {"strength"}:
            assert name in now, f"{where}: {name} is gone"
            if name != "version":
                assert_holds(now[name], then[name], f"{where}.{name}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for at, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{where}[{at}]")
    else:
        assert now == then, where


def assert_answers_as_recorded(home, number):
    for method, params, result in stores.recorded(home, number)["answers"]:
        assert_holds(home.call(method, **params), result, f"{method} {params}")


def test_a_note_of_the_first_format_takes_its_old_version_and_is_reverted_whole(home, github):
    stores.install(home, 1)
    stores.start(home, github)
    listings = (result for method, _, result in stores.recorded(home, 1)["answers"] if method == "list")
    old = next(one for one in next(listings)["records"] if one["kind"] == "note" and one.get("tags"))
    home.call("update", id=old["id"], title="Other", text="Other words.", tags=[], if_version=old["version"])
    back = home.call("revert", id=old["id"])
    assert (back["title"], back["text"], back["tags"]) == (old["title"], old["text"], old["tags"])


def test_every_format_before_the_present_one_has_a_store():
    assert FORMATS and set(FORMATS) >= set(range(1, len(MIGRATIONS))), stores.__doc__


@every_format
def test_migrating_keeps_every_row(home, number):
    stores.install(home, number)
    path = home.memd_home / "memd.db"
    before = stores.tables(path)
    assert stores.format_of(path) == number and all(before.values())
    Database(path).close()
    assert stores.format_of(path) == len(MIGRATIONS)
    assert_holds(stores.tables(path), before, "memd.db")


@every_format
@pytest.mark.parametrize("cache", ["kept", "deleted"])
def test_a_store_of_every_format_opens_whole(home, github, number, cache):
    stores.install(home, number)
    if cache == "deleted":
        shutil.rmtree(home.memd_home / "cache")
    stores.start(home, github)
    assert_answers_as_recorded(home, number)
    assert home.call("status")["problems"] == home.call("check_store")["faults"] == []
    assert "Foghorn schedules live in `config/horn.toml`." in home.texts("foghorn schedules")
    assert any("synthetic" in text for text in home.texts("cold grease"))
    assert home.texts("harbour deploys", namespace=story.TEAM) == ["The harbour team deploys on Tuesdays."]
    assert home.files_holding(story.PURGED) == []  # though its transcript was read again, at a new path
    added = home.remember("The gallery door sticks in wet weather.")
    assert home.call("upkeep")["problems"] == []
    assert home.restart().ids("gallery door")[0] == added


@every_format
def test_an_export_of_every_format_imports_whole(home, number):
    home.set_clock(stores.recorded(home, number)["clock"])
    imported = home.start(model=False).call("import", path=str(stores.fixture(number) / "export.jsonl"))
    assert imported["problems"] == []
    for method, params, result in stores.recorded(home, number)["answers"]:
        if method == "list" and params.keys() == {"kind", "archived", "limit"}:
            found = listed(home, kind=params["kind"], archived=params["archived"])
            assert {id: record["text"] for id, record in found.items()} == {
                record["id"]: record["text"] for record in result["records"]
            }


@every_format
def test_an_interrupted_migration_rolls_back(home, github, number):
    stores.install(home, number)
    path = home.memd_home / "memd.db"
    before = stores.tables(path)
    killed = home.run(sys.executable, "-c", KILLED_WHILE_MIGRATING, path, number)
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    assert path.with_name("memd.db-wal").stat().st_size > 1_000_000  # the half-done work did reach the disk
    assert (stores.format_of(path), stores.tables(path)) == (number, before)
    assert_answers_as_recorded(stores.start(home, github), number)


@every_format
def test_a_migration_that_fails_leaves_the_store_as_it_was(home, number):
    stores.install(home, number)
    path = home.memd_home / "memd.db"
    before = stores.tables(path)
    with pytest.raises(MemdError, match="no such table"):
        Database(path, [*MIGRATIONS[:number], "DELETE FROM messages; SELECT * FROM missing"])
    assert (stores.format_of(path), stores.tables(path)) == (number, before)


def test_a_newer_format_is_refused_and_left_alone(home):
    stores.install(home, FORMATS[-1])
    path = home.memd_home / "memd.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA user_version={len(MIGRATIONS) + 1}")
    before = path.read_bytes()
    done = home.run("memd", "serve")
    assert (done.returncode, path.read_bytes()) == (1, before)
    assert f"format {len(MIGRATIONS) + 1}" in done.stderr and "upgrade memd" in done.stderr
