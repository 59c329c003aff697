"""Lessons, which are the facts that have a title, and the messages that they are judged by."""

from collections.abc import Callable, Mapping, Sequence

import msgspec

from memd.core.model import PEOPLE, Extract, Message
from memd.store import erasure, extracts
from memd.store.database import AMONG, Database, as_json

DROPPED, UNDROPPED = "lesson dropped", "lesson undropped"
Filter = Callable[[str, str], bool]  # by title and text
_FIELDS = Message.__struct_fields__
_OPENINGS = ", ".join("substr(text, 1, ?)" if name == "text" else name for name in _FIELDS)


def newest(database: Database, projects: Sequence[str], most: int, wanted: Filter | None = None) -> list[Extract]:
    """The live lessons, without those of turns that were marked as outdated."""
    where, values = f"kind = 'fact' AND title != '' AND NOT archived AND project {AMONG}", [as_json(projects)]
    if wanted:  # first, since it costs far less than reading each lesson whole, with its message
        rows = database.read(
            f"SELECT key, title, text FROM extracts WHERE {where} ORDER BY time DESC LIMIT ?", *values, most
        )
        if not (keys := [key for key, title, text in rows if wanted(title, text)]):
            return []
        where, values = f"kind = 'fact' AND NOT archived AND +key {AMONG}", [as_json(keys)]
    where += " AND NOT (SELECT outdated FROM messages WHERE messages.id = source)"
    return extracts.newest_where(database, where, *values, most=most)


def in_any_state(database: Database) -> list[Extract]:
    return extracts.newest_where(database, "kind = 'fact' AND title != ''", most=-1)


def drop_number(tombstones: Mapping[str, float], lesson_id: str) -> float:
    """The number of the drop that took a lesson; 0 if none did, or it was undone.

    Tombstones only ever rise, so an undoing is a second one, which catches up with the first.
    """
    dropped = tombstones.get(erasure.mark(DROPPED, lesson_id), 0) if tombstones else 0
    return dropped if dropped and dropped > tombstones.get(erasure.mark(UNDROPPED, lesson_id), 0) else 0


def beside(database: Database, message: Message, count: int, opening: int, *, after: bool) -> list[Message]:
    """The live messages on one side of a message in its session, the nearest first, each cut to its opening."""
    side, order = (">", "") if after else ("<", "DESC")
    source = f"messages INDEXED BY messages_by_session WHERE session = ? AND seq {side} ?"
    query = f"SELECT {_OPENINGS} FROM {source} AND NOT (archived OR rewound) ORDER BY seq {order} LIMIT ?"
    rows = database.read(query, opening, message.session, message.seq, count)
    return msgspec.convert([dict(zip(_FIELDS, row, strict=True)) for row in rows], list[Message], strict=False)


def said_earlier(database: Database, message: Message, count: int, opening: int) -> list[str]:
    """The openings of the person's last messages in other sessions of a message's project."""
    source = "messages INDEXED BY messages_by_project WHERE project = ? AND time < ? AND session != ?"
    query = f"SELECT substr(text, 1, ?) FROM {source} AND role {AMONG} AND NOT archived ORDER BY time DESC LIMIT ?"
    rows = database.read(query, opening, message.project, message.time, message.session, as_json(PEOPLE), count)
    return [text for (text,) in rows]
