import shutil
from contextlib import closing

import pytest

from memd.store import choices, wal
from memd.store.database import Database

HEADER, FRAME = 32, 24 + 4096


@pytest.fixture
def log(tmp_path):
    """A WAL that has started over, so that frames of the round before follow its ten commits."""
    with closing(Database(tmp_path / "memd.db")) as database:
        database.read("PRAGMA wal_checkpoint(RESTART)")
        for number in range(10):
            with database.write() as write:
                choices.save(write, "number", number)
        return shutil.copy(tmp_path / "memd.db-wal", tmp_path / "copy")


def test_a_log_that_is_cut_off_anywhere_is_what_a_crash_leaves(log):
    content = log.read_bytes()
    for size in range(len(content), -1, -3001):
        log.write_bytes(content[:size])
        assert not wal.hides_commits(log)


@pytest.mark.parametrize("at", [0, 9, 17, 30, HEADER + 1, HEADER + 9, HEADER + 20, HEADER + 5 * FRAME + 999])
def test_a_changed_bit_before_the_last_commit_is_damage(log, at):
    content = bytearray(log.read_bytes())
    content[at] ^= 1
    log.write_bytes(content)
    assert wal.hides_commits(log)
