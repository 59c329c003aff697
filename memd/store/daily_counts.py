"""For each project and day: prompts, those that got a block, and characters injected. It holds no text."""

from collections.abc import Collection

import msgspec

from memd.store import choices
from memd.store.database import Database, Transaction

Counts = tuple[int, int, int]
_PREFIX = "daily counts of "
_ROWS = f"SELECT name, value FROM choices WHERE name GLOB '{_PREFIX}*'"
_DAYS_KEPT = 90


def add(write: Transaction, project: str, day: str, more: Counts) -> None:
    row = write.execute("SELECT value FROM choices WHERE name = ?", (_PREFIX + project,)).fetchone()
    days = msgspec.json.decode(row[0]) if row else {}
    days[day] = [old + new for old, new in zip(days.get(day, (0, 0, 0)), more, strict=True)]
    choices.save(write, _PREFIX + project, dict(sorted(days.items())[-_DAYS_KEPT:]))


def load(database: Database) -> dict[str, dict[str, Counts]]:
    """By project label, then by day."""
    rows = database.read(_ROWS)
    return {name.removeprefix(_PREFIX): msgspec.json.decode(days, type=dict[str, Counts]) for name, days in rows}


def drop(write: Transaction, projects: Collection[str]) -> None:
    """`projects` are case-folded labels."""
    names = [(name,) for name, _ in write.execute(_ROWS) if name.removeprefix(_PREFIX).casefold() in projects]
    write.executemany("DELETE FROM choices WHERE name = ?", names)
