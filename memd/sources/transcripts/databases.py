"""The reader of SQLite histories. It gives what changed since a stored position, and never writes."""

import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from memd.sources import files, json_limits
from memd.sources.transcripts.formats import BadLine, DatabaseFormat, TranscriptFormat
from memd.sources.transcripts.json_lines import parse_quickly
from memd.sources.transcripts.position import READER, Batch, Position
from memd.sources.transcripts.recorder import Cursor, Recorder, Store

UNFINISHED = "unfinished"  # a cursor's mark: its session is read again even if nothing says that it changed
_SESSIONS_KEPT = 50  # with their cursors; an older one that goes on is read from its start
_MESSAGES_PER_BATCH = 1000
_WAIT_FOR_A_LOCK = 0.5  # seconds
_LONGEST_VALUE = 64_000_000  # bytes
_WAL_VERSIONS = b"\2\2"  # bytes 18 and 19 of the header


def is_database(path: Path) -> bool:
    return path.suffix.lower() in (".db", ".vscdb", ".sqlite")


def log_of(path: Path) -> Path:
    """A database's write-ahead log, which can change while the database doesn't."""
    return Path(f"{os.path.realpath(path)}-wal")


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a database read-only. Raises OSError with the cause, also for a query that fails."""
    before, at_rest = path.stat(), False
    if not (path.is_file() and log_of(path).exists()):
        with files.open_regular(path) as file:
            at_rest = file.read(20)[18:] == _WAL_VERSIONS  # even a reader would leave a log and its index beside it
    try:
        uri = f"{path.absolute().as_uri()}?mode=ro&immutable={at_rest:d}"
        with closing(sqlite3.connect(uri, _WAIT_FOR_A_LOCK, uri=True)) as connection:
            connection.row_factory = sqlite3.Row
            connection.text_factory = lambda data: data.decode(errors="replace")
            yield connection
    except sqlite3.Error as error:
        unknown = str(error).startswith("no such ")
        raise OSError(f"a layout that memd doesn't know ({error})" if unknown else str(error)) from None
    if at_rest and path.stat().st_mtime_ns != before.st_mtime_ns:
        raise OSError("it changed while it was read")


def object_of(value: object, out: Recorder) -> dict[str, Any]:
    """The JSON object in a column. A damaged one is empty, and is noted as the session's fault."""
    data = value if isinstance(value, bytes) else str(value or "{}").encode()
    try:
        if len(data) > _LONGEST_VALUE:
            raise BadLine(f"longer than {_LONGEST_VALUE:,} bytes")
        json_limits.refuse_crowded(data)
        return parse_quickly(data)
    except ValueError as error:
        out.fault = f"a row was skipped: {error}"
        return {}


def read_changes(
    path: Path, position: Position, formats: Mapping[str, TranscriptFormat], store: Store
) -> Iterator[Batch]:
    """What the sessions that changed give. Only the last batch moves the position, since reading twice adds nothing."""
    status = path.stat()
    if position.is_outdated or position.check != str(status.st_ino):
        position = Position(check=str(status.st_ino), reader=READER)
    cursors, faults = deepcopy(position.sessions), {}

    def recorder() -> Recorder:
        return Recorder(Cursor(), store, path, max(0.0, status.st_mtime), lambda _: b"")

    with opened(path) as connection:
        name, form = _detect(connection, path, formats)
        history, out = form.history(connection, path), recorder()
        changed, seen = history.changed_since(position.seen)
        again = [*position.faults, *(session for session, cursor in cursors.items() if UNFINISHED in cursor.marks)]
        for session in reversed(dict.fromkeys(reversed([*again, *changed]))):  # the latest last, so that it is kept
            out.cursor, out.fault = cursors.pop(session, Cursor(session)), ""
            out.cursor.marks.pop(UNFINISHED, None)
            resume_from = history.read(out)
            if out.fault:
                faults[session] = out.fault
            else:
                cursors[session] = resume_from
            if len(cursors) > _SESSIONS_KEPT:
                del cursors[next(iter(cursors))]
            if len(out.messages) >= _MESSAGES_PER_BATCH:
                yield Batch(out, position)
                out = recorder()
    yield Batch(out, replace(position, format=name, seen=seen, sessions=cursors, faults=faults))


def _detect(
    connection: sqlite3.Connection, path: Path, formats: Mapping[str, TranscriptFormat]
) -> tuple[str, DatabaseFormat]:
    tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    for name, known in formats.items():
        if known.database and (path.match(known.history_file) or tables.issuperset(known.database.tables)):
            return name, known.database
    raise OSError("not the database of a known agent")
