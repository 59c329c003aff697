"""The prompts for which the user marked a record as unhelpful."""

import msgspec

from memd.store.database import Database, Transaction, as_json


def load(database: Database) -> dict[str, list[list[str]]]:
    """For each record, the hashed subjects of the prompts for which it was marked."""
    return {record_id: msgspec.json.decode(found) for record_id, found in database.read("SELECT * FROM unhelpful")}


def save(write: Transaction, record_id: str, subjects: list[list[str]]) -> None:
    write.execute("REPLACE INTO unhelpful VALUES (?, ?)", (record_id, as_json(subjects)))
