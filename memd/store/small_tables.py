"""Tables that are a few rows each and are read whole at start: counters, choices, feedback, contests."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import msgspec

from memd.store.database import Database, Transaction, as_json


def counters(database: Database) -> Counter[str]:
    return Counter(dict(database.read("SELECT name, value FROM counters")))


def save_counter(write: Transaction, name: str, value: int) -> None:
    write.execute("REPLACE INTO counters VALUES (?, ?)", (name, value))


def choice(database: Database, name: str) -> Any:
    """A value kept under a name, or None."""
    rows = database.read("SELECT value FROM choices WHERE name = ?", name)
    return msgspec.json.decode(rows[0][0]) if rows else None


def save_choice(write: Transaction, name: str, value: object) -> None:
    write.execute("REPLACE INTO choices VALUES (?, ?)", (name, as_json(value)))


def unhelpful(database: Database) -> dict[str, list[list[str]]]:
    """For each record, the hashed subjects of the prompts for which it was marked."""
    return {record_id: msgspec.json.decode(found) for record_id, found in database.read("SELECT * FROM unhelpful")}


def save_unhelpful(write: Transaction, record_id: str, subjects: list[list[str]]) -> None:
    write.execute("REPLACE INTO unhelpful VALUES (?, ?)", (record_id, as_json(subjects)))


def contests(database: Database) -> dict[str, set[str]]:
    """For each contested note, its rivals. A note that is doubted with no rival has the rival ''."""
    found: dict[str, set[str]] = {}
    for one, other in database.read("SELECT id, rival FROM contests"):
        found.setdefault(one, set()).add(other)
    return found


def add_contests(write: Transaction, pairs: Iterable[tuple[str, str]]) -> None:
    rows = [row for one, other in pairs for row in ((one, other), (other, one)) if row[0]]
    write.executemany("INSERT OR IGNORE INTO contests VALUES (?, ?)", rows)


def drop_contests(write: Transaction, note_id: str) -> None:
    write.execute("DELETE FROM contests WHERE ? IN (id, rival)", (note_id,))
