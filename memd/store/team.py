"""What is kept about team notes, among the named values."""

from memd.store import choices
from memd.store.database import Database

ACCEPTED, READ, SHARED = "accepted repositories", "team files", "shared texts"


def accepted(database: Database) -> dict[str, str]:
    """By a project's key, the checkout in which its notes were accepted."""
    return dict(choices.load(database, ACCEPTED) or {})


def read(database: Database) -> dict[str, str]:
    """The files that have been read, each with what tells that it is unchanged."""
    return dict(choices.load(database, READ) or {})


def shared(database: Database) -> set[str]:
    """The digests of the texts that the user has shared."""
    return set(choices.load(database, SHARED) or ())
