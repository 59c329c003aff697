"""Rotating copies of `memd.db`, in `backups/` beside it. `memd.1.db` is the newest."""

import re
import sqlite3
from pathlib import Path

from memd import disk
from memd.store import integrity
from memd.store.database import Database

_DRAFT = "draft"


def back_up(database: Database, kept: int) -> None:
    """Make a backup, and keep the newest `kept`. A copy that isn't sound displaces none that is."""
    folder = _folder(database.path)
    with database.scanning:
        disk.make_folder(folder)
        drop_draft(database.path)
        (draft := folder / _DRAFT).touch(0o600)
        try:
            database.scan("VACUUM INTO ?", str(draft))
            if fault := integrity.find(draft):
                database.suspect = True
                raise sqlite3.DatabaseError(f"the copy is damaged: {fault}")
            disk.sync(draft)
            older = newest_first(database.path)
            for surplus in older[kept - 1 :]:
                surplus.unlink()
            for path in reversed(older[: kept - 1]):
                path.rename(folder / f"memd.{_number(path) + 1}.db")
            disk.move(draft, folder / "memd.1.db")
        finally:
            drop_draft(database.path)


def newest_first(database_path: Path) -> list[Path]:
    return sorted(filter(_number, _folder(database_path).glob("memd.*.db")), key=_number)


def exist(database: Database) -> bool:
    return (_folder(database.path) / "memd.1.db").exists()


def discard(database: Database) -> None:
    with database.scanning:
        if (folder := _folder(database.path)).is_dir():
            drop_draft(database.path)
            for path in newest_first(database.path) if folder.is_symlink() else list(folder.iterdir()):
                disk.remove(path)  # a linked folder may hold others' files too
            disk.sync(folder)


def drop_draft(database_path: Path) -> None:
    for suffix in ("", "-journal", "-wal", "-shm"):
        disk.remove(_folder(database_path) / f"{_DRAFT}{suffix}")


def _number(path: Path) -> int:
    return int(name[1]) if (name := re.fullmatch(r"memd\.([1-9][0-9]*)\.db", path.name)) else 0


def _folder(database_path: Path) -> Path:
    return database_path.parent / "backups"
