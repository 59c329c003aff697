"""The messages of recorded sessions. They outlive the transcripts that they came from."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import astuple, replace

from memd.core.model import Message, Part
from memd.store.database import AMONG, Database, Transaction, as_json

_FIELDS = Message.__struct_fields__
_COLUMNS = ", ".join(_FIELDS)
_INSERT = f"INSERT OR IGNORE INTO messages ({', '.join(_FIELDS[:-1])}, stored) VALUES (?{', ?' * (len(_FIELDS) - 1)})"
_HOLDS = "NOT (archived OR rewound OR outdated)"
_AMENDABLE = ("role", "text", "part", "turn", "branch", "outcome", "detail", "rewound")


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
    cursors = ((message, write.execute(_INSERT, (*astuple(message)[:-1], now))) for message in messages)
    return [replace(message, seq=cursor.lastrowid) for message, cursor in cursors if cursor.rowcount]


def amended(stored: Message, read: Message) -> Message:
    """A stored message with what a new reading says of it. A reading that stopped earlier takes nothing back."""
    new = {name: getattr(read, name) for name in _AMENDABLE} | {"rewound": stored.rewound or read.rewound}
    if stored.outcome and not read.outcome:
        new |= {"outcome": stored.outcome, "text": stored.text, "detail": stored.detail}
    if read.part == "reply" and stored.part == "plan":
        new["part"] = stored.part
    return replace(stored, **new | {"turn": read.turn or stored.turn})


def update(write: Transaction, messages: Iterable[Message]) -> None:
    rows = [(*(getattr(message, name) for name in _AMENDABLE), message.id) for message in messages]
    write.executemany(f"UPDATE messages SET {' = ?, '.join(_AMENDABLE)} = ? WHERE id = ?", rows)


def where(write: Transaction, condition: str, *values: object) -> list[Message]:
    """Messages as a transaction sees them."""
    return _messages(write.execute(f"SELECT {_COLUMNS} FROM messages WHERE {condition}", values).fetchall())


def set_outdated(write: Transaction, turn: str, outdated: bool) -> list[str]:
    """Mark or unmark a turn. Returns the ids of its messages."""
    write.execute("UPDATE messages SET outdated = ? WHERE turn = ?", (outdated, turn))
    return [message.id for message in where(write, "turn = ?", turn)]


def set_project(write: Transaction, ids: Sequence[str], project: str) -> int:
    return write.execute(
        f"UPDATE messages SET project = ? WHERE project != ? AND id {AMONG}", (project, project, as_json(ids))
    ).rowcount


def set_archived(write: Transaction, ids: Sequence[str], archived: bool) -> None:
    write.execute(f"UPDATE messages SET archived = ? WHERE id {AMONG}", (archived, as_json(ids)))


def by_ids(database: Database, ids: Sequence[str]) -> list[Message]:
    """The messages with these ids, in the order in which they were stored."""
    # Found by `seq`, the rows come in order. Sorting them would copy a huge text several times.
    wanted = f"seq IN (SELECT seq FROM messages WHERE id {AMONG})"
    return _messages(database.read(f"SELECT {_COLUMNS} FROM messages WHERE {wanted} ORDER BY seq", as_json(ids)))


def in_session(database: Database, session: str, limit: int = -1) -> list[Message]:
    query = f"SELECT {_COLUMNS} FROM messages INDEXED BY messages_by_session WHERE session = ? ORDER BY seq LIMIT ?"
    return _messages(database.read(query, session, limit))


def after(database: Database, seq: int, limit: int) -> list[Message]:
    return _messages(database.read(f"SELECT {_COLUMNS} FROM messages WHERE seq > ? ORDER BY seq LIMIT ?", seq, limit))


def count_after(database: Database, seq: int, limit: int) -> int:
    return int(database.read("SELECT count(*) FROM (SELECT 1 FROM messages WHERE seq > ? LIMIT ?)", seq, limit)[0][0])


def in_projects(database: Database, labels: Sequence[str]) -> list[Message]:
    return _messages(database.scan(f"SELECT {_COLUMNS} FROM messages WHERE project {AMONG}", as_json(labels)))


def in_turns(database: Database, turns: Sequence[str], *, brief: bool = False) -> list[Message]:
    """The live messages of these turns, in the order in which they happened. `brief` leaves out the steps between."""
    wanted = "NOT +archived" + " AND (id = turn OR part NOT IN ('narration', 'command', 'tool', 'summary'))" * brief
    query = f"SELECT {_COLUMNS} FROM messages WHERE turn {AMONG} AND {wanted} ORDER BY turn != id, time, seq"
    return _messages(database.read(query, as_json(turns)))


def of_part(database: Database, session: str, part: Part, limit: int, *, last: bool = False) -> list[Message]:
    """A session's first or last live messages of one part, without rewound and outdated ones."""
    order = "DESC" if last else ""
    # Left alone, SQLite may pick the project's index and read all of its messages.
    source = f"messages INDEXED BY messages_by_session WHERE session = ? AND part = ? AND {_HOLDS}"
    return _messages(
        database.read(f"SELECT {_COLUMNS} FROM {source} ORDER BY seq {order} LIMIT ?", session, part, limit)
    )


def last_turns(database: Database, projects: Sequence[str], session: str, limit: int) -> list[str]:
    """The ids of a session's last live turns in some projects, the newest first, without rewound and outdated ones."""
    source = f"messages INDEXED BY turns_by_session WHERE turn = id AND session = ? AND {_HOLDS}"
    query = f"SELECT id FROM {source} AND project {AMONG} ORDER BY time DESC, seq DESC LIMIT ?"
    return [turn for (turn,) in database.read(query, session, as_json(projects), limit)]


def turns_after(database: Database, opener: Message, limit: int) -> list[str]:
    """The ids of the turns that follow one in its session, without rewound and outdated ones."""
    source = "messages INDEXED BY turns_by_session WHERE turn = id AND session = ? AND (time, seq) > (?, ?)"
    query = f"SELECT id FROM {source} AND {_HOLDS} ORDER BY time, seq LIMIT ?"
    return [row[0] for row in database.read(query, opener.session, opener.time, opener.seq, limit)]


def standings(database: Database, session: str) -> list[tuple[str, int]]:
    """Each pair of a project and whether it is archived or outdated, among a session's messages."""
    return database.read("SELECT DISTINCT project, archived OR outdated FROM messages WHERE session = ?", session)


def actions_after(database: Database, action: Message, limit: int) -> list[Message]:
    """The next live commands and edits of an action's session."""
    source = "messages INDEXED BY messages_by_session WHERE session = ? AND seq > ? AND time >= ?"
    query = f"SELECT {_COLUMNS} FROM {source} AND part IN ('command', 'edit') AND NOT archived ORDER BY seq LIMIT ?"
    return _messages(database.read(query, action.session, action.seq, action.time, limit))


def states(database: Database) -> list[tuple[str, str, int, Part, str, int, str]]:
    """What the index must know of every message, in the order in which they were stored."""
    return database.scan(
        "SELECT id, project, archived, part, turn, rewound OR outdated, branch FROM messages ORDER BY seq"
    )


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


def _messages(rows: list[Any]) -> list[Message]:
    return msgspec.convert([dict(zip(_FIELDS, row, strict=True)) for row in rows], list[Message], strict=False)
