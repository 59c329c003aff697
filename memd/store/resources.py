"""The tables of GitHub items: which messages mention them, how each fetch went, and which extracts are the copies.

An item goes by its `Ref.key`. A mention's project is its message's, so it moves along with it.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memd.store.database import AMONG, Database, Transaction, as_json

PROGRESS_ON = "resources noted on "  # with a host, the choice that says how far the messages have been read


class Mentioned(NamedTuple):
    """How often, and when last, a project's messages mention an item."""

    resource: str
    project: str
    times: int
    last: float


class Copy(NamedTuple):
    """One project's stored copy of an item."""

    id: str
    resource: str
    present: str  # its key since it was moved; otherwise the same
    etag: str
    checked: float
    project: str
    url: str
    title: str
    fetched: float
    archived: int


class Attempt(NamedTuple):
    """The last attempt to fetch an item, and its fault if it failed."""

    number: int  # later ones have higher numbers, whatever the clock does
    fault: str


def add_mentions(write: Transaction, pairs: Iterable[tuple[str, str]]) -> None:
    """Store pairs of resource and message. A message that has been erased since it was read is passed over."""
    write.executemany("INSERT OR IGNORE INTO resource_mentions SELECT id, ? FROM messages WHERE id = ?", pairs)


def mentioned(database: Database, resource: str | None = None) -> list[Mentioned]:
    """The items that live messages mention, for each project."""
    where, values = ("", ()) if resource is None else ("AND resource = ?", (resource,))
    rows = database.scan(
        "SELECT resource, project, count(*), max(time) FROM resource_mentions CROSS JOIN messages ON id = message"
        f" WHERE NOT archived {where} GROUP BY resource, project",
        *values,
    )
    return [Mentioned(*row) for row in rows]


def projects_mentioning(database: Database, resource: str) -> set[str]:
    """The projects whose messages mention an item, archived ones too."""
    query = "SELECT DISTINCT project FROM resource_mentions CROSS JOIN messages ON id = message WHERE resource = ?"
    return {project for (project,) in database.scan(query, resource)}


def copies(database: Database, resource: str | None = None) -> list[Copy]:
    query = (
        "SELECT id, resource, present, etag, checked, project, source, title, time, archived"
        " FROM resource_copies CROSS JOIN extracts USING (id)"
    )
    if resource is None:
        return [Copy(*row) for row in database.scan(query)]
    return [Copy(*row) for row in database.read(f"{query} WHERE resource = ?1 OR present = ?1", resource)]


def save_copies(write: Transaction, ids: Sequence[str], resource: str, present: str, etag: str, now: float) -> None:
    rows = [(copy_id, resource, present, etag, now) for copy_id in ids]
    write.executemany("REPLACE INTO resource_copies VALUES (?, ?, ?, ?, ?)", rows)


def mark_checked(write: Transaction, ids: Sequence[str], now: float) -> None:
    write.execute(f"UPDATE resource_copies SET checked = ? WHERE id {AMONG}", (now, as_json(ids)))


def attempts(database: Database) -> dict[str, Attempt]:
    rows = database.scan("SELECT resource, number, fault FROM resource_attempts")
    return {resource: Attempt(number, fault) for resource, number, fault in rows}


def save_attempt(write: Transaction, resource: str, fault: str) -> None:
    write.execute("REPLACE INTO resource_attempts (resource, fault) VALUES (?, ?)", (resource, fault))


def drop_mentions(write: Transaction, message_ids: Sequence[str]) -> dict[str, int]:
    """Delete these messages' mentions.

    Returns the id and index key of each copy that its project no longer mentions.
    """
    where, given = f"FROM resource_mentions WHERE message {AMONG}", (as_json(message_ids),)
    if not (touched := [resource for (resource,) in write.execute(f"SELECT DISTINCT resource {where}", given)]):
        return {}
    write.execute(f"DELETE {where}", given)
    write.execute(
        f"DELETE FROM resource_attempts WHERE resource {AMONG} AND NOT EXISTS"
        " (SELECT 1 FROM resource_mentions WHERE resource = resource_attempts.resource)",
        (as_json(touched),),
    )
    unmentioned = write.execute(
        f"SELECT id, key FROM resource_copies CROSS JOIN extracts USING (id) WHERE resource {AMONG} AND NOT EXISTS"
        " (SELECT 1 FROM resource_mentions CROSS JOIN messages ON messages.id = message"
        " WHERE resource = resource_copies.resource AND messages.project = extracts.project)",
        (as_json(touched),),
    )
    return dict(unmentioned)
