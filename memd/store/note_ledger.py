"""Where each note's file was last seen, and whether memd wrote it. The text is in the file."""

import os
from collections.abc import Mapping

from msgspec import Struct

from memd.store.database import Database, Transaction


class Sighting(Struct, frozen=True):
    path: str
    digest: str
    ours: bool
    gone_at: float | None = None


def load(database: Database) -> dict[str, Sighting]:
    rows = database.read("SELECT id, path, digest, ours, gone_at FROM notes")
    return {
        note_id: Sighting(os.fsdecode(path), digest, bool(ours), gone_at)
        for note_id, path, digest, ours, gone_at in rows
    }


def save(write: Transaction, sightings: Mapping[str, Sighting]) -> None:
    write.executemany(
        "REPLACE INTO notes VALUES (?, ?, ?, ?, ?)",
        [
            (note_id, os.fsencode(seen.path), seen.digest, seen.ours, seen.gone_at)
            for note_id, seen in sightings.items()
        ],
    )
