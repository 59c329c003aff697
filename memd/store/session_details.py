"""The title and the open to-dos of each recorded session."""

from collections.abc import Collection, Mapping

import msgspec

from memd.core.model import SessionDetails
from memd.store.database import AMONG, Database, Transaction, as_json


def load(database: Database, session: str) -> SessionDetails:
    rows = database.read("SELECT details FROM session_details WHERE session = ?", session)
    return msgspec.json.decode(rows[0][0], type=SessionDetails) if rows else SessionDetails()


def save(write: Transaction, details: Mapping[str, SessionDetails]) -> None:
    """Save those of sessions that have messages. The others were purged, or are not recorded."""
    rows = [(session, as_json(its)) for session, its in details.items() if its.title or its.todos]
    drop(write, details)
    write.executemany(
        "INSERT INTO session_details SELECT ?1, ?2 WHERE EXISTS (SELECT 1 FROM messages WHERE session = ?1)", rows
    )


def drop(write: Transaction, sessions: Collection[str]) -> None:
    write.execute(f"DELETE FROM session_details WHERE session {AMONG}", (as_json(list(sessions)),))
