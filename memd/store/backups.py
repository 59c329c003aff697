"""Rotating copies of `memd.db`, in `backups/` beside it. `memd.1.db` is the newest."""

import re
import shutil
from pathlib import Path

from memd import disk
from memd.store.database import Database


def back_up(database: Database, kept: int) -> None:
    folder = _folder(database)
    with database.scanning:
        disk.make_folder(folder)
        (draft := folder / "draft").unlink(missing_ok=True)
        draft.touch(0o600)
        try:
            database.scan("VACUUM INTO ?", str(draft))
            disk.sync(draft)
            names = (re.fullmatch(r"memd\.([1-9][0-9]*)\.db", path.name) for path in folder.iterdir())
            older = sorted(int(name[1]) for name in names if name)
            for number in older[kept - 1 :]:
                (folder / f"memd.{number}.db").unlink()
            for number in reversed(older[: kept - 1]):
                (folder / f"memd.{number}.db").rename(folder / f"memd.{number + 1}.db")
            disk.move(draft, folder / "memd.1.db")
        finally:
            draft.unlink(missing_ok=True)


def exist(database: Database) -> bool:
    return (_folder(database) / "memd.1.db").exists()


def discard(database: Database) -> None:
    with database.scanning:
        if _folder(database).exists():
            shutil.rmtree(_folder(database))


def _folder(database: Database) -> Path:
    return database.path.parent / "backups"
