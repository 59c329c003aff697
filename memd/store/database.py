"""`memd.db`: what can't be rebuilt. A write that has returned is on disk, and reads don't wait for it."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from memd.core.errors import MemdError
from memd.store.schema import MIGRATIONS

Transaction = sqlite3.Connection
AMONG = "IN (SELECT value FROM json_each(?))"  # one parameter holds the whole list, however long


class Database:
    def __init__(self, path: Path, migrations: Sequence[str] = MIGRATIONS) -> None:
        self.path = path
        path.touch(0o600)  # SQLite gives its WAL the mode of this file
        path.chmod(0o600)
        self._write_lock = threading.Lock()
        self._read_lock = threading.Lock()
        self.scanning = threading.RLock()
        self._writer = _connect(path)
        try:
            self._migrate(migrations)
        except sqlite3.DatabaseError as error:
            self._writer.close()
            raise MemdError("storage", f"{path} can't be opened, and was left as it is: {error}") from None
        self._reader, self._scanner = _connect(path), _connect(path)

    def read(self, sql: str, *values: object) -> list[Any]:
        with self._read_lock:
            return self._reader.execute(sql, values).fetchall()

    def scan(self, sql: str, *values: object) -> list[Any]:
        """For a slow read. It has its own connection, so that a prompt's reads don't queue behind it."""
        with self.scanning:
            return self._scanner.execute(sql, values).fetchall()

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        with self._write_lock:
            self._writer.execute("BEGIN IMMEDIATE")
            try:
                yield self._writer
                self._writer.execute("COMMIT")
            finally:
                if self._writer.in_transaction:
                    self._writer.execute("ROLLBACK")

    def scrub(self) -> None:
        """Leave no copy of deleted rows behind, in the WAL or in the unused part of a page."""
        with self._write_lock:
            self._writer.execute("VACUUM")
            with self.scanning, self._read_lock:
                busy, _, _ = self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            raise MemdError("storage", f"another program has {self.path} open, so its WAL keeps old text")

    def close(self) -> None:
        with self._write_lock, self.scanning, self._read_lock:
            self._scanner.close()
            self._reader.close()
            self._writer.close()

    def _migrate(self, migrations: Sequence[str]) -> None:
        (version,) = self._writer.execute("PRAGMA user_version").fetchone()
        if version > len(migrations):
            raise sqlite3.DatabaseError(
                f"it has format {version} and this memd reads up to {len(migrations)}; upgrade memd"
            )
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "fullfsync=ON", "secure_delete=ON"):
            self._writer.execute(f"PRAGMA {pragma}")
        for number, script in enumerate(migrations[version:], version + 1):
            self._writer.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version={number}; COMMIT;")


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, isolation_level=None, check_same_thread=False)


def as_json(value: object) -> str:
    """For a JSON column, or a list to match with `AMONG`."""
    return msgspec.json.encode(value).decode()
