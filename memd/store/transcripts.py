"""The table of how far each transcript has been read."""

import os
from pathlib import Path

from memd.store.database import Database, Transaction


def load(database: Database) -> dict[Path, tuple[str, str]]:
    """For each file, the project that it was ingested under and its encoded position."""
    rows = database.read("SELECT path, project, position FROM transcripts")
    return {Path(os.fsdecode(path)): (project, position) for path, project, position in rows}


def save(write: Transaction, path: Path, project: str, position: str) -> None:
    write.execute("REPLACE INTO transcripts VALUES (?, ?, ?)", (os.fsencode(path), project, position))


def delete(write: Transaction, path: Path) -> None:
    write.execute("DELETE FROM transcripts WHERE path = ?", (os.fsencode(path),))
