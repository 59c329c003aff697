"""Rotating copies of `memd.db`, in `backups/` beside it. `memd.1.db` is the newest."""

import shutil
from pathlib import Path

from memd import disk
from memd.store.database import Database


def back_up(database: Database, kept: int) -> None:
    folder = _folder(database)
    with database.scanning:
        disk.make_folder(folder)
        (draft := folder / "draft").unlink(missing_ok=True)
        try:
            database.scan("VACUUM INTO ?", str(draft))
            disk.sync(draft)
            older = sorted(folder.glob("memd.[0-9]*.db"), key=lambda path: int(path.name.split(".")[1]))
            for path in older[kept - 1 :]:
                path.unlink()
            for path in reversed(older[: kept - 1]):
                path.rename(folder / f"memd.{int(path.name.split('.')[1]) + 1}.db")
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
