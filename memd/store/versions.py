"""The texts that each note has had: the present one, and the last 20 before it."""

from typing import NamedTuple

from memd.store.database import Database, Transaction

EARLIER_KEPT = 20


class Version(NamedTuple):
    """One text that a note has had."""

    number: int
    time: float
    text: str


def history(database: Database, note_id: str) -> list[Version]:
    """A note's versions, newest first."""
    rows = database.read("SELECT number, time, text FROM versions WHERE id = ? ORDER BY number DESC", note_id)
    return [Version(*row) for row in rows]


def last_edits(database: Database) -> dict[str, float]:
    """When the text of each note that was ever edited last changed, by whatever hand."""
    return dict(database.scan("SELECT id, max(time) FROM versions WHERE number > 1 GROUP BY id"))


def record(write: Transaction, note_id: str, text: str, time: float) -> None:
    """Add a version, unless the text is the newest one already."""
    newest = write.execute("SELECT number, text FROM versions WHERE id = ? ORDER BY number DESC LIMIT 1", (note_id,))
    number, known = newest.fetchone() or (0, None)
    if text != known:
        write.execute("INSERT INTO versions VALUES (?, ?, ?, ?)", (note_id, number + 1, time, text))
        write.execute("DELETE FROM versions WHERE id = ? AND number <= ?", (note_id, number - EARLIER_KEPT))


def adopt(write: Transaction, note_id: str, versions: list[Version]) -> None:
    write.executemany("INSERT OR IGNORE INTO versions VALUES (?, ?, ?, ?)", [(note_id, *old) for old in versions])
