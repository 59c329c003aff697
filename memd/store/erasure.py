"""Erasure of every row about a record, and the tombstones that keep it from being ingested again."""

from collections.abc import Mapping, Sequence

from memd.core.model import Message, digest
from memd.store import resources
from memd.store.database import AMONG, Database, Transaction, as_json

FOR_EVER = 1e18  # a tombstone on a session or a project covers messages up to its time
SUMMARIES = ("summary", "recap")  # these may quote any message, so none is kept of a session that a purge has touched
# Each table that can name a record, and the column that does.
_MENTIONS = (
    *((table, "id") for table in ("messages", "notes", "versions", "usage", "links", "contests", "unhelpful")),
    ("extracts", "id"),
    ("resource_copies", "id"),
    ("mentions", "message"),
    ("links", "other"),
    ("contests", "rival"),
)


def delete_records(write: Transaction, ids: Sequence[str]) -> dict[str, int]:
    """Delete every row about these records.

    A resource's copy goes with its last mention. Returns the id and index key of each that did.
    """
    unmentioned = resources.drop_mentions(write, ids)
    for table, column in _MENTIONS:
        write.execute(f"DELETE FROM {table} WHERE {column} {AMONG}", (as_json([*ids, *unmentioned]),))
    return unmentioned


def mark(what: str, name: str) -> str:
    """The tombstone for a name. It is a hash, because a session's or project's name can itself be the secret."""
    return digest(what, name)


def tombstones(database: Database) -> dict[str, float]:
    return dict(database.read("SELECT mark, time FROM tombstones"))


def add_tombstones(write: Transaction, marks: Mapping[str, float]) -> None:
    write.executemany("REPLACE INTO tombstones VALUES (?, ?)", marks.items())


def later_than(known: Mapping[str, float], marks: Mapping[str, float]) -> dict[str, float]:
    """The `marks` that are new, or reach further."""
    return {mark: time for mark, time in marks.items() if time > known.get(mark, -1)}


def forbids(tombstones: Mapping[str, float], message: Message) -> bool:
    return bool(tombstones) and (
        mark("record", message.id) in tombstones
        or (message.part in SUMMARIES and mark("summaries", message.session) in tombstones)
        or message.time <= tombstones.get(mark("session", message.session), -1)
        or message.time <= tombstones.get(mark("project", message.project), -1)
    )
