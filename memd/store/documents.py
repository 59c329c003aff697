"""The document files that have been read, each with what tells that it is unchanged."""

from collections.abc import Mapping

from memd.store import choices
from memd.store.database import Database, Transaction

_FORGOTTEN = "forgotten sections"


def load(database: Database) -> dict[str, str]:
    return dict(database.scan("SELECT path, seen FROM documents"))


def save(write: Transaction, files: Mapping[str, str | None]) -> None:
    """Record the files that were read; None stands for one that is gone."""
    write.executemany("DELETE FROM documents WHERE path = ?", [(path,) for path in files])
    write.executemany("INSERT INTO documents VALUES (?, ?)", [row for row in files.items() if row[1] is not None])


def forgotten(database: Database) -> set[str]:
    """The ids of sections that were forgotten and then left the disk, perhaps only for a change of branch."""
    return set(choices.load(database, _FORGOTTEN) or ())


def save_forgotten(write: Transaction, ids: set[str]) -> None:
    choices.save(write, _FORGOTTEN, sorted(ids))
