"""The folders in which projects have been seen."""

import os

import msgspec
from msgspec import Struct

from memd.store.database import Database, Transaction, as_json


class Folder(Struct, frozen=True):
    """A folder's project, and the marks by which it is recognised after a move."""

    key: str
    names: tuple[str, ...]  # the first is for showing
    former_keys: tuple[str, ...] = ()
    fingerprints: tuple[str, ...] = ()
    has_remote: bool = False
    moved_away: bool = False
    places: tuple[str, ...] = ()  # other paths that it has had: worktrees, local clones, and its root before a move

    @property
    def keys(self) -> tuple[str, ...]:
        return (self.key, *self.former_keys)


def load(database: Database) -> dict[str, Folder]:
    rows = database.read("SELECT root, facts FROM folders")
    return {os.fsdecode(root): msgspec.json.decode(facts, type=Folder) for root, facts in rows}


def save(write: Transaction, root: str, folder: Folder) -> None:
    write.execute("REPLACE INTO folders VALUES (?, ?)", (os.fsencode(root), as_json(folder)))
