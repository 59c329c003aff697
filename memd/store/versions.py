"""The titles, texts and tags that each note has had: the present ones, and the last 20 before them."""

from typing import NamedTuple

from memd.core.model import Note
from memd.store.database import Database, Transaction

EARLIER_KEPT = 20
_NEWEST_FIRST = "SELECT number, time, text, title, tags FROM versions WHERE id = ? ORDER BY number DESC"


class Version(NamedTuple):
    """One state that a note has had. One from before format 4 has no title, and its tags aren't known."""

    number: int
    time: float
    text: str
    title: str = ""
    tags: tuple[str, ...] = ()


def history(database: Database, note_id: str) -> list[Version]:
    """A note's versions, newest first."""
    rows = database.read(_NEWEST_FIRST, note_id)
    return [Version(number, time, text, title, tuple(tags.splitlines())) for number, time, text, title, tags in rows]


def last_edits(database: Database) -> dict[str, float]:
    """When each note that was ever edited last changed, by whatever hand."""
    return dict(database.scan("SELECT id, max(time) FROM versions WHERE number > 1 GROUP BY id"))


def record(write: Transaction, note: Note, time: float) -> None:
    """Add a version, unless the note is as its newest has it."""
    number, _, text, title, tags = write.execute(f"{_NEWEST_FIRST} LIMIT 1", (note.id,)).fetchone() or (
        0,
        0,
        None,
        "",
        "",
    )
    present = (note.text, note.title, _joined(note.tags))
    if text == note.text and not title:
        query = "UPDATE versions SET text = ?, title = ?, tags = ? WHERE id = ? AND number = ?"
        write.execute(query, (*present, note.id, number))
    elif (text, title, tags) != present:
        write.execute("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?)", (note.id, number + 1, time, *present))
        write.execute("DELETE FROM versions WHERE id = ? AND number <= ?", (note.id, number - EARLIER_KEPT))


def adopt(write: Transaction, note_id: str, versions: list[Version]) -> None:
    rows = [(note_id, old.number, old.time, old.text, old.title, _joined(old.tags)) for old in versions]
    write.executemany("INSERT OR IGNORE INTO versions VALUES (?, ?, ?, ?, ?, ?)", rows)


def _joined(tags: tuple[str, ...]) -> str:
    """A tag on each line. JSON's escapes would hide a string from its erasure."""
    return "\n".join(tags)
