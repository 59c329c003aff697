"""The tables of use: of each record, of records together, and of memd itself."""

from collections.abc import Mapping

from msgspec.structs import astuple

from memd.core.lifecycle.reinforcement import Link
from memd.core.model import Usage
from memd.store.database import Database, Transaction


def load(database: Database) -> dict[str, Usage]:
    return {record_id: Usage(*values) for record_id, *values in database.read("SELECT * FROM usage")}


def save(write: Transaction, usage: Mapping[str, Usage]) -> None:
    rows = [(record_id, *astuple(values)) for record_id, values in usage.items()]
    write.executemany("REPLACE INTO usage VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def load_links(database: Database) -> dict[str, dict[str, Link]]:
    """Every link, in both directions."""
    links: dict[str, dict[str, Link]] = {}
    for one, other, weight, last_used in database.read("SELECT * FROM links"):
        links.setdefault(one, {})[other] = links.setdefault(other, {})[one] = Link(weight, last_used)
    return links


def save_link(write: Transaction, one: str, other: str, link: Link) -> None:
    write.execute("REPLACE INTO links VALUES (?, ?, ?, ?)", (*sorted((one, other)), *link))


def delete_link(write: Transaction, one: str, other: str) -> None:
    write.execute("DELETE FROM links WHERE id = ? AND other = ?", sorted((one, other)))


def load_days(database: Database) -> set[int]:
    return {day for (day,) in database.read("SELECT day FROM days")}


def save_day(write: Transaction, day: int) -> None:
    write.execute("INSERT OR IGNORE INTO days VALUES (?)", (day,))
