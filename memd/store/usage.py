"""What memd has tracked of each record's use."""

from collections.abc import Mapping

from msgspec.structs import astuple

from memd.core.model import Usage
from memd.store.database import Database, Transaction


def load(database: Database) -> dict[str, Usage]:
    return {record_id: Usage(*values) for record_id, *values in database.read("SELECT * FROM usage")}


def save(write: Transaction, usage: Mapping[str, Usage]) -> None:
    rows = [(record_id, *astuple(values)) for record_id, values in usage.items()]
    write.executemany("REPLACE INTO usage VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
