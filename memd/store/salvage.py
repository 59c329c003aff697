"""Salvage of the rows that can still be read from a damaged database, whatever its tables are."""

import os
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from memd.store import connections, integrity
from memd.store.integrity import Column
from memd.store.schema import MIGRATIONS

_UNREADABLE = (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError)  # a garbled length asks for gigabytes
_PAGE = 4096  # SQLite's default, which memd keeps
_HOLE = "\0" * 8  # zeroed bytes; memd stores no NUL
_LAST_ROWID = 2**63 - 1


def salvage(path: Path, target: sqlite3.Connection, scratch: Path, *, outdated: bool) -> list[str]:
    """Copy the readable rows into `target`.

    Returns the tables that could not be read whole. `path` is only read: the work is done on a copy.

    A whole table replaces the target's, so that what was deleted stays so. Any other is laid over it,
    as are all if the file may be `outdated`.
    """
    wanted = integrity.tables(target)
    if not path.is_file():
        return list(wanted)
    with closing(connections.connect(_readable_copy(path, scratch))) as source:
        shared = _shared_columns(source, wanted)
        whole = {table for table in shared if not outdated and _is_whole(source, table, shared[table])}
        target.execute("BEGIN")
        for table in whole:
            target.execute(f"DELETE FROM `{table}`")
        for table, columns in shared.items():
            keyed = any(column.is_key for column in columns)  # without a key, rows would be doubled
            fits = keyed or not target.execute(f"SELECT 1 FROM `{table}` LIMIT 1").fetchall()
            if fits and not _copy(source, target, table, columns):
                whole.discard(table)
        _copy_sequences(source, target)
        target.execute("COMMIT")
    return [table for table in wanted if table not in whole]


def _readable_copy(path: Path, scratch: Path) -> Path:
    copy = Path(shutil.copyfile(path, scratch / "damaged.db"))
    if connections.wal_of(path).is_file():
        shutil.copyfile(connections.wal_of(path), connections.wal_of(copy))
    with copy.open("r+b") as file:
        if not integrity.is_sound_header(file.read(integrity.HEADER_SIZE)):
            file.seek(0)
            file.write(_plain_header())
        size = file.seek(0, os.SEEK_END)
        file.truncate(max(_PAGE, size - size % _PAGE))  # SQLite would read the rest of a cut page as zeros
    return copy


def _plain_header() -> bytes:
    """A header to put in place of a damaged one. It states no size, so SQLite goes by the file's."""
    header = bytearray(integrity.HEADER_SIZE)
    header[:24] = b"SQLite format 3\0" + _PAGE.to_bytes(2) + bytes([2, 2, 0, 64, 32, 32])
    header[47], header[59] = 4, 1  # the schema format, and UTF-8
    return bytes(header)


def _shared_columns(source: sqlite3.Connection, wanted: dict[str, list[Column]]) -> dict[str, list[Column]]:
    source.execute("PRAGMA writable_schema=ON")  # or SQLite refuses a file that is shorter than it states
    source.execute("PRAGMA cell_size_check=ON")
    shared = {}
    for table, columns in wanted.items():
        try:
            connections.refuse_newer(source, MIGRATIONS)
            names = {column.name for column in integrity.columns_of(source, table)}
        except _UNREADABLE as error:
            _raise_unless_damage(error)
            continue
        if both := [column for column in columns if column.name in names]:
            shared[table] = both
    return shared


def _is_whole(source: sqlite3.Connection, table: str, columns: Sequence[Column]) -> bool:
    try:
        verdict = source.execute(f"PRAGMA integrity_check(`{table}`)").fetchall()
        return verdict == [("ok",)] and integrity.has_sound_rows(source, table, columns)
    except _UNREADABLE as error:
        _raise_unless_damage(error)
        return False


def _copy(source: sqlite3.Connection, target: sqlite3.Connection, table: str, columns: Sequence[Column]) -> bool:
    """Copy one table. False if a row that was read had to be left out."""
    insert = f"REPLACE INTO `{table}` ({integrity.listed(columns)}) VALUES ({', '.join('?' * len(columns))})"
    is_sound, all_taken = integrity.row_check(table, columns), True
    for row in _readable_rows(source, table, integrity.listed(columns)):
        if is_sound(row) and not any(isinstance(value, str) and _HOLE in value for value in row):
            with suppress(sqlite3.IntegrityError):
                target.execute(insert, row)
                continue
        all_taken = False
    return all_taken


def _readable_rows(source: sqlite3.Connection, table: str, columns: str) -> Iterator[Sequence[Any]]:
    """The rows of a table that can be read.

    Past a bad page it feels its way forward, in strides that slowly grow, until rows can be read again.
    """
    query = f"SELECT _rowid_, {columns} FROM `{table}` WHERE _rowid_ >= ? ORDER BY _rowid_ LIMIT ?"
    start, stride, stumbled = -_LAST_ROWID - 1, 1.0, False
    while start <= _LAST_ROWID:
        try:
            before = start
            for rowid, *row in source.execute(query, (start, 1 if stumbled else -1)):
                if rowid >= start:
                    start, stride = rowid + 1, 1.0
                    yield row
            if not stumbled or start == before:
                return
            stumbled = False
        except _UNREADABLE as error:
            if "no such column" in str(error):  # a table without rowids can be read only up to the damage
                with suppress(*_UNREADABLE):
                    yield from source.execute(f"SELECT {columns} FROM `{table}`")
                return
            _raise_unless_damage(error)
            # Python reads a row ahead, so the one before the damage is lost unless it is asked for alone.
            if stumbled:
                start, stride = max(0, start) + int(stride), stride * 1.01
            stumbled = True


def _copy_sequences(source: sqlite3.Connection, target: sqlite3.Connection) -> None:
    """Copy the sequence counters, so that the numbers of lost rows aren't given out again."""
    counters = []
    with suppress(*_UNREADABLE):
        counters = source.execute("SELECT seq, name FROM sqlite_sequence WHERE seq BETWEEN 0 AND 1 << 40").fetchall()
    target.executemany("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", counters)


def _raise_unless_damage(error: Exception) -> None:
    """Raise the error, unless it means damage. A newer format or a failing disk is no reason to give rows up."""
    if isinstance(error, sqlite3.NotSupportedError) or connections.means_unwritable(error):
        raise error
