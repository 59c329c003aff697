"""`memd.db`: what can't be rebuilt. A write that has returned is on disk, and reads don't wait for it.

Where the file can't be written it is opened for reading, and every write tries anew to open it fully.
"""

import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from memd import disk
from memd.core.errors import MemdError
from memd.store import connections
from memd.store.schema import MIGRATIONS

Transaction = sqlite3.Connection
STORAGE_ERRORS = (OSError, sqlite3.Error, MemdError)  # what a bad disk or a bad file raises, as against a bug
AMONG = "IN (SELECT value FROM json_each(?))"  # one parameter holds the whole list, however long


class Database:
    """One `memd.db`, with a connection for writes and others for reads."""

    def __init__(self, path: Path, migrations: Sequence[str] = MIGRATIONS) -> None:
        self.path = path
        self.suspect = False  # something looked like damage, and the file is yet to be checked
        self.write_fault = ""  # why the last write was refused
        self.changes = 0  # rows written since it was opened
        self.scanning = threading.RLock()
        self._migrations = migrations
        self._write_lock = threading.Lock()
        self._read_lock = threading.Lock()
        self._writer: sqlite3.Connection | None = None
        self._stand_in: sqlite3.Connection | None = None  # for a file that can't be made or migrated yet
        self._closed = False
        try:
            self._open()
        except (OSError, sqlite3.Error) as error:
            raise MemdError("storage", f"{path} can't be opened, and was left as it is: {disk.cause(error)}") from None

    def read(self, sql: str, *values: object) -> list[Any]:
        with self._read_lock:
            return self._rows(self._reader, sql, values)

    def scan(self, sql: str, *values: object) -> list[Any]:
        """Run a slow read. It has its own connection, so that a prompt's reads don't queue behind it."""
        with self.scanning:
            return self._rows(self._scanner, sql, values)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        with self._writing() as writer:
            writer.execute("BEGIN IMMEDIATE")
            try:
                yield writer
                writer.execute("COMMIT")
                self.changes = writer.total_changes
            finally:
                if writer.in_transaction:
                    writer.execute("ROLLBACK")

    def try_writing(self) -> None:
        """Raises what a write would, and changes nothing."""
        with self.write() as write:
            write.execute(f"PRAGMA user_version={connections.format_of(write)}")

    def check(self) -> list[str]:
        """Read the whole file, and return what is wrong with it. Any fault sets off a restore."""
        try:
            found = [fault for (fault,) in self.scan("PRAGMA quick_check(5)") if fault != "ok"]
        except sqlite3.DatabaseError as error:
            found = [str(error)]
        self.suspect |= bool(found)
        return found

    def take_suspicion(self) -> bool:
        """Whether something has looked like damage since this was last asked."""
        if suspect := self.suspect:
            self.suspect = False
        return suspect

    def scrub(self) -> None:
        """Leave no copy of deleted rows behind, in the WAL or in the unused part of a page."""
        with self._writing() as writer:
            writer.execute("VACUUM")
            with self.scanning, self._read_lock:
                busy, _, _ = writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            disk.sync(connections.wal_of(self.path))
        if busy:
            raise MemdError("storage", f"another program has {self.path} open, so its WAL keeps old text")

    def close(self) -> None:
        with self._write_lock, self.scanning, self._read_lock:
            self._closed = True
            for connection in filter(None, (self._scanner, self._reader, self._writer)):
                connection.close()

    def _open(self) -> None:
        try:
            writer = connections.for_writing(self.path, self._migrations)
        except (OSError, sqlite3.Error) as error:
            if not connections.means_unwritable(error):
                raise
            self.write_fault = self._obstacle(error)
            self._reader, self._scanner = self._for_reading(), self._for_reading()
        else:
            self._reader, self._scanner = connections.connect(self.path), connections.connect(self.path)
            self._writer, self._stand_in = writer, None

    def _for_reading(self) -> sqlite3.Connection:
        if not self._stand_in and os.path.lexists(self.path):
            with closing(connections.for_reading(self.path)) as file:
                connections.refuse_newer(file, self._migrations)
                if connections.format_of(file) == len(self._migrations):
                    return connections.for_reading(self.path)
                self._stand_in = connections.in_memory(self._migrations, file)
        self._stand_in = self._stand_in or connections.in_memory(self._migrations)
        return self._stand_in

    def _reopen(self) -> None:
        with self.scanning, self._read_lock:
            if not self._stand_in:
                self._reader.close()
                self._scanner.close()
            try:
                self._open()
            except BaseException:
                self._reader, self._scanner = self._for_reading(), self._for_reading()
                raise

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._write_lock:
            try:
                if not (self._writer or self._closed):
                    self._reopen()
                if not self._writer:
                    raise sqlite3.OperationalError(f"can't write in {self.path.parent}: {self.write_fault}")
                yield self._writer
                self.write_fault = ""
            except sqlite3.Error as error:
                if connections.means_unwritable(error):
                    self.write_fault = self._obstacle(error)
                    error.args = (f"can't write in {self.path.parent}: {self.write_fault}",)
                self._note_damage(error)
                raise

    def _rows(self, connection: sqlite3.Connection, sql: str, values: Sequence[object]) -> list[Any]:
        try:
            return connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            self._note_damage(error)
            raise

    def _note_damage(self, error: sqlite3.Error) -> None:
        if connections.means_damage(error):
            self.suspect = True
            error.args = (f"it is damaged; memd now restores it in {self.path.parent}, so try again in a moment",)

    def _obstacle(self, error: Exception) -> str:
        return disk.obstacle(self.path.parent) or disk.cause(error)


def is_storage_fault(error: Exception) -> bool:
    """Whether the disk or the file failed, so that the same statement may succeed later."""
    if type(error) in (sqlite3.OperationalError, sqlite3.DatabaseError):
        return getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_ERROR  # which is a fault in the SQL
    return isinstance(error, OSError | MemdError)


def as_json(value: object) -> str:
    """A value as JSON text, for a JSON column or a list to match with `AMONG`."""
    return msgspec.json.encode(value).decode()
