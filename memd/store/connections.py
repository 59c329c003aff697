"""SQLite connections for writing or only for reading, and the classification of SQLite's errors."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from memd import disk

_UNWRITABLE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR)


def connect(path: Path, options: str = "mode=rw") -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?{options}"
    return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)


def for_writing(path: Path, migrations: Sequence[str]) -> sqlite3.Connection:
    if not path.exists():
        # Whole or not at all, so that an empty file is always a damaged one.
        with disk.replacing(path) as draft, closing(sqlite3.connect(draft)) as new:
            new.executescript("PRAGMA journal_mode=OFF; PRAGMA user_version=0")
    for file in filter(Path.exists, (path, *companions(path))):
        file.chmod(0o600)  # SQLite gives a new WAL the mode of the database
        if not os.access(file, os.W_OK):  # SQLite would open it for reading, and say nothing
            raise PermissionError(f"{file.name} is read-only")
    connection = connect(path)
    try:
        refuse_newer(connection, migrations)
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "fullfsync=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")
        migrate(connection, migrations)
    except BaseException:
        connection.close()
        raise
    return connection


def for_reading(path: Path) -> sqlite3.Connection:
    """Open a database for reading only.

    It needs no room and changes no file. It takes no lock either, so close it before anything writes.
    """
    connection = connect(path, "mode=ro&vfs=unix-none" if wal_of(path).exists() else "immutable=1")
    connection.execute("PRAGMA locking_mode=EXCLUSIVE")  # which keeps the WAL's index in memory
    return connection


def in_memory(migrations: Sequence[str], original: sqlite3.Connection | None = None) -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    if original:
        original.backup(connection)
    migrate(connection, migrations)
    return connection


def format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def refuse_newer(connection: sqlite3.Connection, migrations: Sequence[str]) -> None:
    if (version := format_of(connection)) > len(migrations):
        raise sqlite3.NotSupportedError(
            f"it has format {version} and this memd reads up to {len(migrations)}; upgrade memd"
        )


def migrate(connection: sqlite3.Connection, migrations: Sequence[str]) -> None:
    version = format_of(connection)
    for number, script in enumerate(migrations[version:], version + 1):
        connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version={number}; COMMIT;")


def wal_of(path: Path) -> Path:
    return companions(path)[0]


def companions(path: Path) -> list[Path]:
    """The paths of a database's side files. SQLite keeps them beside the file itself, and not beside a link to it."""
    return [Path(f"{os.path.realpath(path)}-{suffix}") for suffix in ("wal", "shm", "journal")]


def means_unwritable(error: Exception) -> bool:
    return isinstance(error, OSError) or _code(error) in _UNWRITABLE


def means_damage(error: Exception) -> bool:
    undecodable = isinstance(error, UnicodeDecodeError) or str(error).startswith("Could not decode to UTF-8")
    return undecodable or _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
