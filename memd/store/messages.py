"""The messages of recorded sessions. They outlive the transcripts that they came from."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from memd.core.model import Message
from memd.store.database import AMONG, Database, Transaction, as_json

_COLUMNS = "id, session, source_id, role, name, agent, project, time, text, archived, seq"


class Selection(NamedTuple):
    """A filter on stored records, and an offset into what it selects."""

    projects: Sequence[str]
    session: str | None = None
    since: float = 0.0
    until: float = float("inf")
    archived: bool = False
    offset: int = 0


def insert(write: Transaction, messages: Iterable[Message], now: float) -> list[Message]:
    """Store the messages that aren't there yet, and return those."""
    added = []
    for message in messages:
        cursor = write.execute(
            "INSERT OR IGNORE INTO messages (id, session, source_id, role, name, agent, project, time, text,"
            " archived, stored) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(message.id, message.session, message.source_id, message.role, message.name, message.agent),
                *(message.project, message.time, message.text, message.archived, now),
            ),
        )
        if cursor.rowcount:
            added.append(replace(message, seq=cursor.lastrowid))
    return added


def set_project(write: Transaction, ids: Sequence[str], project: str) -> int:
    return write.execute(
        f"UPDATE messages SET project = ? WHERE project != ? AND id {AMONG}", (project, project, as_json(ids))
    ).rowcount


def set_archived(write: Transaction, ids: Sequence[str], archived: bool) -> None:
    write.execute(f"UPDATE messages SET archived = ? WHERE id {AMONG}", (archived, as_json(ids)))


def by_ids(database: Database, ids: Sequence[str]) -> list[Message]:
    """The messages with these ids, in the order in which they were stored."""
    return _messages(database.read(f"SELECT {_COLUMNS} FROM messages WHERE id {AMONG} ORDER BY seq", as_json(ids)))


def in_session(database: Database, session: str) -> list[Message]:
    return _messages(database.read(f"SELECT {_COLUMNS} FROM messages WHERE session = ? ORDER BY seq", session))


def after(database: Database, seq: int, limit: int) -> list[Message]:
    return _messages(database.read(f"SELECT {_COLUMNS} FROM messages WHERE seq > ? ORDER BY seq LIMIT ?", seq, limit))


def count_after(database: Database, seq: int, limit: int) -> int:
    return int(database.read("SELECT count(*) FROM (SELECT 1 FROM messages WHERE seq > ? LIMIT ?)", seq, limit)[0][0])


def in_projects(database: Database, labels: Sequence[str]) -> list[Message]:
    return _messages(database.scan(f"SELECT {_COLUMNS} FROM messages WHERE project {AMONG}", as_json(labels)))


def first_of(database: Database, session: str, role: str) -> Message | None:
    return _one(database, "session = ? AND role = ? ORDER BY seq", session, role)


def last_of(database: Database, session: str, role: str) -> Message | None:
    return _one(database, "session = ? AND role = ? ORDER BY seq DESC", session, role)


def final_reply(database: Database, request: Message) -> Message | None:
    """The last thing that the agent said before the person spoke again."""
    next_request = "SELECT seq FROM messages WHERE session = ?1 AND role = 'user' AND seq > ?2 ORDER BY seq LIMIT 1"
    between = f"seq > ?2 AND seq < coalesce(({next_request}), 1e18)"
    where = f"session = ?1 AND project = ?3 AND role = 'assistant' AND {between} ORDER BY seq DESC"
    return _one(database, where, request.session, request.seq, request.project)


def states(database: Database) -> list[tuple[str, str, int]]:
    """The id, project and archive flag of every message, in the order in which they were stored."""
    return database.scan("SELECT id, project, archived FROM messages ORDER BY seq")


def projects(database: Database) -> list[str]:
    return [project for (project,) in database.scan("SELECT DISTINCT project FROM messages")]


def newest(database: Database, selection: Selection, limit: int) -> tuple[list[Message], int]:
    """The newest messages of a selection, and how many it has."""
    where = f"FROM messages WHERE project {AMONG} AND time >= ? AND time < ? AND archived = ?"
    values = [as_json(selection.projects), selection.since, selection.until, selection.archived]
    if selection.session is not None:
        where += " AND session = ?"
        values.append(selection.session)
    rows = database.scan(
        f"SELECT {_COLUMNS} {where} ORDER BY time DESC, seq DESC LIMIT ? OFFSET ?", *values, limit, selection.offset
    )
    return _messages(rows), database.scan(f"SELECT count(*) {where}", *values)[0][0]


def _one(database: Database, where: str, *values: object) -> Message | None:
    # Left alone, SQLite may pick the project's index and read all of its messages.
    source = "messages INDEXED BY messages_by_session"
    rows = database.read(f"SELECT {_COLUMNS} FROM {source} WHERE NOT archived AND {where} LIMIT 1", *values)
    return _messages(rows)[0] if rows else None


def _messages(rows: list[Any]) -> list[Message]:
    return [Message(*row[:-2], archived=bool(row[-2]), seq=row[-1]) for row in rows]  # type: ignore[misc]
