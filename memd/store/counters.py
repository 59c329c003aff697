"""Counters of activity, by name."""

from collections import Counter

from memd.store.database import Database, Transaction


def load(database: Database) -> Counter[str]:
    return Counter(dict(database.read("SELECT name, value FROM counters")))


def save(write: Transaction, name: str, value: int) -> None:
    write.execute("REPLACE INTO counters VALUES (?, ?)", (name, value))
