import shutil
import signal
from contextlib import closing

import pytest

from memd.core.index_keys import message_id
from memd.store.database import Database
from memd.store.schema import MIGRATIONS
from memd_client import RemoteError
from tests.faults.bad_disks import NoGrowth, SmallDisk, heed_modes, set_writable
from tests.support.home import eventually
from tests.support.sample_brain import listed, problems

NOTE, MESSAGE = "Walruses eat clams.", "Walruses sleep on the ice."
OLD_MESSAGE = """INSERT INTO messages (id, session, source_id, role, name, agent, project, time, stored, text)
    VALUES (?, 's', '', 'user', '', '', '', ?, 0, ?)"""


@pytest.fixture(params=[SmallDisk, NoGrowth])
def disk(request, home):
    with closing(request.param(home)) as made:
        yield made


def stocked(home):
    home.start(model=False)
    home.call("ingest", paths=[str(home.write("old.jsonl", f'{{"text": "{MESSAGE}"}}\n'))])
    return home.remember(NOTE)


def brain_files(home):
    return {path: path.read_bytes() for path in home.brain.rglob("*") if path.is_file()}


def writes(home, note_id):
    long = "Herons nest in colonies. " * 400
    lines = "".join(f'{{"text": "{number} {long}"}}\n' for number in range(20))
    return {
        "remember": {"text": long},
        "update": {"id": note_id, "text": long},
        "memory": {"command": "create", "path": "/memories/herons.md", "file_text": long},
        "ingest": {"paths": [str(home.write("new.jsonl", lines))]},
    }


def assert_refused(home, calls, because):
    for method, params in calls.items():
        with pytest.raises(RemoteError, match=f"storage: .*({because})") as refusal:
            home.call(method, **params)
        assert str(home.path) in str(refusal.value) and ".tmp." not in str(refusal.value)


def assert_recalls(home):
    assert set(home.texts("walruses")) == {NOTE, MESSAGE}
    asked = {"session": f"s{home.process.pid}", "prompt": "What do walruses eat? Clams?"}
    assert NOTE in str(home.call("auto_recall", cwd=str(home.path / f"new{home.process.pid}"), **asked))


def assert_recovers(home, calls):
    eventually(lambda: problems(home) == [])
    for method, params in calls.items():
        home.call(method, **params)
    before = listed(home, kind=["note", "message"])
    assert listed(home.restart(signal.SIGKILL), kind=["note", "message"]).keys() == before.keys()
    assert home.call("check_store")["faults"] == problems(home) == []


@pytest.mark.parametrize("stopped_by", [None, signal.SIGTERM, signal.SIGKILL])
def test_a_full_disk_refuses_writes_spares_every_file_and_is_got_over(home, disk, stopped_by):
    calls = writes(home, stocked(home))
    if stopped_by:
        home.stop(stopped_by)
    files = brain_files(home)
    disk.fill()
    if stopped_by:
        home.start(settle=False)
    assert_refused(home, calls, "disk is full|No space left|File too large|disk I/O error")
    assert_recalls(home)
    eventually(lambda: any("nothing new can be kept" in problem for problem in problems(home)))
    assert brain_files(home) == files
    disk.free()
    assert_recovers(home, calls)


def test_a_stop_on_a_full_disk_is_clean_and_loses_nothing(home, disk):
    stocked(home)
    disk.fill()
    assert_recalls(home)
    assert home.stop() == 0
    home.start(settle=False)
    assert_recalls(home)
    assert home.stop() == 0
    disk.free()
    assert_recalls(home.start())


@pytest.mark.parametrize("upgrading", [False, True])
def test_a_first_start_or_an_upgrade_on_a_full_disk_waits_for_room(home, disk, upgrading):
    if upgrading:
        with closing(Database(home.path / "old.db", MIGRATIONS[:1])) as old, old.write() as write:
            write.execute(OLD_MESSAGE, (message_id("old"), home.now, MESSAGE))
        home.memd_home.mkdir()
        shutil.copyfile(old.path, home.memd_home / "memd.db")
    disk.fill()
    home.start(model=False, settle=False)
    assert_refused(home, calls := {"remember": {"text": NOTE}}, "full|File too large|disk I/O error")
    assert home.texts("walruses") == [MESSAGE] * upgrading
    disk.free()
    assert_recovers(home, calls)
    assert len(home.texts("walruses")) == 1 + upgrading


def test_a_purge_that_runs_out_of_room_says_so_and_is_finished_unasked(home):
    with closing(SmallDisk(home)) as disk:
        note_id = stocked(home)
        secret = home.remember("The vault opens to xylophone.")
        home.call("ingest", **writes(home, note_id)["ingest"])
        home.restart().call("upkeep")
        for backup in (home.memd_home / "backups").iterdir():  # or deleting it would make the room
            backup.unlink()
        disk.fill(leaving=120_000)
        with pytest.raises(RemoteError, match=r"purge is unfinished.*full"):
            home.call("forget", id=secret, purge=True)
        eventually(lambda: any("purge is unfinished" in problem for problem in problems(home)))
        disk.free()
        eventually(lambda: problems(home) == [])
        assert home.files_holding("xylophone") == []
        assert_recalls(home)


@pytest.mark.parametrize("at_start", [False, True])
def test_a_read_only_brain_folder_refuses_notes_and_still_takes_messages(home, at_start):
    calls = writes(home, note_id := stocked(heed_modes(home)))
    files, ingest = brain_files(home), calls.pop("ingest")
    set_writable(home.brain, False)
    if at_start:
        home.restart(signal.SIGKILL)
    assert_refused(home, calls | {"forget": {"id": note_id}}, "Permission denied")
    assert_recalls(home)
    assert home.call("ingest", **ingest)["messages"] == 20
    eventually(lambda: any(f"{home.brain}: the folder is read-only" in problem for problem in problems(home)))
    assert brain_files(home) == files
    set_writable(home.brain, True)
    assert_recovers(home, calls)


@pytest.mark.parametrize("behind_an_erasure", [False, True])
def test_what_a_held_up_purge_is_to_erase_is_no_longer_given_out(home, behind_an_erasure):
    def given():
        asked = home.call(
            "auto_recall", session=f"s{home.now}", prompt="Does the vault open to xylophone?", dry_run=True
        )
        (exported := home.path / "export.jsonl").unlink(missing_ok=True)
        home.call("export", path=str(exported))
        listed = home.call("list"), home.call("list", kind="message")
        return str([asked, home.texts("vault xylophone"), listed, exported.read_text()])

    home.write_session("told", "The second vault opens to xylophone too.")
    stocked(heed_modes(home))
    secret, kept = home.remember("The vault opens to xylophone."), home.remember("The vault is in the cellar.")
    assert "The vault opens" in given() and "The second vault" in given()
    set_writable(home.brain, False)
    if behind_an_erasure:
        with pytest.raises(RemoteError, match="erasure is unfinished"):
            home.call("erase_text", text="in the cellar")
    for named in ({"id": secret}, {"session": "told"}, {"id": secret}):
        with pytest.raises(RemoteError, match="purge is unfinished"):
            home.call("forget", purge=True, **named)
    assert "opens to" not in given() and kept in given()
    home.restart(signal.SIGKILL)
    assert "opens to" not in given() and kept in given()
    set_writable(home.brain, True)
    eventually(lambda: not any("purge is unfinished" in problem for problem in problems(home)))
    home.restart()
    assert [file.name for file in home.files_holding("xylophone")] == ["told.jsonl"]


def test_a_purge_that_a_read_only_folder_holds_up_outlives_a_crash(home):
    stocked(heed_modes(home))
    secret = home.remember("The vault opens to xylophone.")
    set_writable(home.brain, False)
    with pytest.raises(RemoteError, match=r"purge is unfinished.*Permission denied"):
        home.call("forget", id=secret, purge=True)
    home.stop(signal.SIGKILL)
    set_writable(home.brain, True)
    assert home.start().files_holding("xylophone") == []


@pytest.mark.parametrize("folder", ["cache", "."])
def test_memds_own_folders_turning_read_only_cost_nothing_that_was_acknowledged(home, folder):
    home.socket = home.path / "memd.sock"
    home.env["MEMD_SOCKET"] = str(home.socket)
    stocked(heed_modes(home))
    home.restart()
    set_writable(home.memd_home / folder, False)
    added = home.remember("Herons nest in colonies.")  # SQLite has its files open already
    assert_recalls(home)
    eventually(lambda: any("the folder is read-only" in problem for problem in problems(home)))
    assert home.stop() == 0
    assert added in listed(home.start())  # a start gives memd's own folders their mode back
    assert_recalls(home)
    assert_recovers(home, {"remember": {"text": "Owls hunt at night."}})


@pytest.mark.parametrize("stopped_by", [signal.SIGTERM, signal.SIGKILL])
def test_a_file_system_that_is_read_only_at_start_is_recalled_from(home, stopped_by):
    with closing(SmallDisk(home)) as disk:
        calls = writes(home, stocked(home))
        home.stop(stopped_by)
        disk.remount("ro")
        assert_refused(home.start(settle=False), calls, "ead-only")
        assert_recalls(home)
        assert sum("the folder is read-only" in problem for problem in problems(home)) >= 3
        disk.remount("rw")
        assert_recovers(home, calls)


def test_a_cache_folder_that_cannot_be_made_is_done_without(home):
    in_the_way = home.write("memd/cache", "a file")
    stocked(home)
    assert_recalls(home.restart())
    assert any(f"{in_the_way} is not a folder" in problem for problem in problems(home))
    in_the_way.unlink()
    assert_recovers(home, {})


def test_a_socket_that_cannot_be_made_is_named(home):
    heed_modes(home).write("sockets/other", "").parent.chmod(0o500)
    done = home.run(*home.launcher, "memd", "serve", MEMD_SOCKET=str(home.path / "sockets/memd.sock"))
    assert done.returncode == 1 and f"Permission denied: {home.path}/sockets" in done.stderr
