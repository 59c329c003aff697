"""Whatever is done to the file, the store opens and ends up sound. In process, for speed."""

import random
import shutil
from contextlib import closing

import pytest

from memd import disk
from memd.core.index_keys import message_id
from memd.core.model import Message
from memd.state import startup
from memd.store import backups, integrity, messages, recovery
from memd.store.database import Database

BACKED_UP, LATER, NOW = 100, 200, 1.8e9


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    texts = [
        f"Line {number}. " + "Padding. " * (600 if number % 50 == 0 else 10) for number in range(BACKED_UP + LATER)
    ]
    said = [Message(message_id(text), "s", "", "user", "", "", "", NOW, text) for text in texts]
    with closing(Database(tmp_path_factory.mktemp("original") / "memd.db")) as database:
        for batch in (said[:BACKED_UP], said[BACKED_UP:]):
            backups.back_up(database, 1)
            with database.write() as write:
                messages.insert(write, batch, NOW)
    return database.path.parent


def stored(data):
    with closing(startup.restoring(data, NOW, lambda: Database(data / "memd.db"))) as database:
        return database.read("SELECT count(*), count(DISTINCT id) FROM messages")[0]


@pytest.mark.parametrize("seed", range(24))
def test_random_damage_leaves_a_sound_store_with_all_that_was_backed_up(original, tmp_path, seed):
    chance, path = random.Random(seed), shutil.copytree(original, tmp_path / "data") / "memd.db"
    content = bytearray(path.read_bytes())
    for _ in range(chance.choice([1, 3, 20])):
        at, size = chance.randrange(100, len(content)), chance.choice([1, 16, 512, 4096])
        content[at : at + size] = chance.choice([bytes, chance.randbytes])(size)
    path.write_bytes(content)
    startup.restore_if_damaged(path.parent, NOW)
    rows, distinct = stored(path.parent)
    assert integrity.find(path) == "" and rows == distinct >= BACKED_UP


@pytest.mark.parametrize("moves", range(3))
def test_a_restore_that_is_cut_short_is_finished_at_the_next_start(original, tmp_path, monkeypatch, moves):
    def move(source, target, real=disk.move):
        if not next(allowed, False):
            raise KeyboardInterrupt  # which nothing on the way cleans up after
        real(source, target)

    allowed, path = iter([True] * moves), shutil.copytree(original, tmp_path / "data") / "memd.db"
    path.write_bytes(content := b"junk" + path.read_bytes()[4:])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(disk, "move", move)
        stored(path.parent)
    assert stored(path.parent)[0] == BACKED_UP + LATER
    assert [(folder / "memd.db").read_bytes() for folder in recovery.set_aside(path.parent)] == [content]
    assert not (path.parent / "restoring").exists()
