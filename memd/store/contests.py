"""The table of notes that contest each other."""

from collections.abc import Iterable

from memd.store.database import Database, Transaction


def load(database: Database) -> dict[str, set[str]]:
    """For each contested note, its rivals. A note that is doubted with no rival has the rival ''."""
    found: dict[str, set[str]] = {}
    for one, other in database.read("SELECT id, rival FROM contests"):
        found.setdefault(one, set()).add(other)
    return found


def add(write: Transaction, pairs: Iterable[tuple[str, str]]) -> None:
    rows = [row for one, other in pairs for row in ((one, other), (other, one)) if row[0]]
    write.executemany("INSERT OR IGNORE INTO contests VALUES (?, ?)", rows)


def drop(write: Transaction, pairs: Iterable[tuple[str, str]]) -> None:
    rows = [row for one, other in pairs for row in ((one, other), (other, one))]
    write.executemany("DELETE FROM contests WHERE id = ? AND rival = ?", rows)
