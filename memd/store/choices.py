"""Small named values: settings changed at run time, and how far long jobs have come."""

from typing import Any

import msgspec

from memd.store.database import Database, Transaction, as_json


def load(database: Database, name: str) -> Any:
    """A value kept under a name, or None."""
    rows = database.read("SELECT value FROM choices WHERE name = ?", name)
    return msgspec.json.decode(rows[0][0]) if rows else None


def save(write: Transaction, name: str, value: object) -> None:
    write.execute("REPLACE INTO choices VALUES (?, ?)", (name, as_json(value)))
