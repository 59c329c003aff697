"""Integrity checks of a database file. One that is locked, unreadable or of a newer format is not damaged.

No finding quotes the file, since findings are logged.
"""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from memd.store import connections, wal
from memd.store.schema import MIGRATIONS

HEADER_SIZE = 100
# SQLite has no checksums, so a changed byte shows only where it breaks what a value should be.
_JSON_COLUMNS = {
    ("choices", "value"),
    ("folders", "facts"),
    ("prompts", "entry"),
    ("sessions", "state"),
    ("transcripts", "position"),
    ("unhelpful", "subjects"),
}


class Column(NamedTuple):
    """A column of a table, as SQLite describes it."""

    name: str
    type: str
    is_key: bool


def at_a_glance(path: Path) -> str:
    """The damage that shows before SQLite opens the file, which would delete a WAL that it can't use.

    The file must not be open in this process: closing any descriptor of it drops SQLite's locks.
    """
    try:
        with path.open("rb") as file:
            header = file.read(HEADER_SIZE)
        if not header:
            return "it was empty"
        if not is_sound_header(header):
            return "its header was unreadable"
        return "its write-ahead log was broken" if wal.hides_commits(connections.wal_of(path)) else ""
    except OSError:
        return ""


def is_sound_header(header: bytes) -> bool:
    return (
        len(header) == HEADER_SIZE
        and header.startswith(b"SQLite format 3\0")
        and int.from_bytes(header[16:18]) in (1, *(1 << power for power in range(9, 16)))  # the page size
        and {header[18], header[19]} <= {1, 2}  # with or without a WAL
        and header[21:24] == bytes([64, 32, 32])
        and int.from_bytes(header[44:48]) <= 4  # SQLite's schema format
        and int.from_bytes(header[56:60]) <= 1  # UTF-8
        and header[60] < 128  # memd's format is not negative
        and not any(header[72:92])
    )


def find(path: Path) -> str:
    """Read all of the file, which takes a while. Returns what is wrong with it, or nothing."""
    try:
        with closing(connections.connect(path, "mode=ro")) as file:
            if (version := connections.format_of(file)) > len(MIGRATIONS):
                return ""
            if file.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
                return "it failed SQLite's integrity check"
            with closing(connections.in_memory(MIGRATIONS[:version])) as model:
                for table, columns in tables(model).items():
                    if not set(columns) <= set(columns_of(file, table)) or not has_sound_rows(file, table, columns):
                        return f"its table `{table}` was garbled"
    except (sqlite3.Error, UnicodeDecodeError) as error:
        return "a part of it was unreadable" if connections.means_damage(error) else ""
    return ""


def tables(connection: sqlite3.Connection) -> dict[str, list[Column]]:
    names = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'")
    return {name: columns_of(connection, name) for (name,) in names.fetchall()}


def columns_of(connection: sqlite3.Connection, table: str) -> list[Column]:
    rows = connection.execute("SELECT name, upper(type), pk FROM pragma_table_info(?)", (table,))
    return [Column(name, declared, bool(key)) for name, declared, key in rows]


def listed(columns: Sequence[Column]) -> str:
    return ", ".join(f"`{column.name}`" for column in columns)


def has_sound_rows(file: sqlite3.Connection, table: str, columns: Sequence[Column]) -> bool:
    return all(map(row_check(table, columns), file.execute(f"SELECT {listed(columns)} FROM `{table}` NOT INDEXED")))


def row_check(table: str, columns: Sequence[Column]) -> Callable[[Sequence[Any]], bool]:
    numbers = [at for at, column in enumerate(columns) if column.type in ("INTEGER", "REAL")]
    texts = [at for at, column in enumerate(columns) if column.type == "TEXT"]
    encoded = [at for at, column in enumerate(columns) if (table, column.name) in _JSON_COLUMNS]
    return lambda row: (
        not any(isinstance(row[at], str | bytes) for at in numbers)
        and not any(isinstance(row[at], int | float) for at in texts)
        and all(_is_json(row[at]) for at in encoded)
    )


def _is_json(text: str) -> bool:
    try:
        msgspec.json.decode(text)
    except (msgspec.DecodeError, TypeError, ValueError):
        return False
    return True
