"""The table of where each note's file was last seen, and whether memd wrote it. The text is in the file."""

import os
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import astuple

from memd.store.database import Database, Transaction


class NoteLocation(Struct, frozen=True):
    """What is known of a note's file between scans: its path, its digest, and when it came and went."""

    path: str
    digest: str
    ours: bool
    first_seen: float
    gone_at: float | None = None
    dormant: str = ""  # why it is out of circulation, though its file stays where it is
    project: str = ""


def load(database: Database) -> dict[str, NoteLocation]:
    rows = database.read("SELECT id, path, digest, ours, first_seen, gone_at, dormant, project FROM notes")
    return {
        note_id: NoteLocation(os.fsdecode(path), digest, bool(ours), *rest)
        for note_id, path, digest, ours, *rest in rows
    }


def save(write: Transaction, locations: Mapping[str, NoteLocation]) -> None:
    write.executemany(
        "REPLACE INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [(note_id, os.fsencode(seen.path), *astuple(seen)[1:]) for note_id, seen in locations.items()],
    )
