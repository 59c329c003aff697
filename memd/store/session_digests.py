"""Recorded sessions as wholes, and their digests."""

from typing import NamedTuple

from memd.store.database import Database, Transaction

DIGEST = "digest"  # the role of the one message that stays when retention removes a session
EXCERPT = "excerpt"  # the detail of a message of which retention has kept only the lessons and rules


class Recorded(NamedTuple):
    """A recorded session's totals, and its digest."""

    session: str
    project: str
    agent: str
    started: float
    ended: float
    messages: int
    archived: int
    digests: int  # messages that are a digest
    excerpts: int
    last_seq: int
    digested_seq: int | None
    digest: str | None


def recorded_sessions(database: Database) -> list[Recorded]:
    """Every recorded session, oldest first."""
    rows = database.scan(
        "SELECT session, max(project), max(agent), min(time), max(time), count(*), sum(archived), sum(role = ?),"
        " sum(detail = ?), max(seq), last_seq, digests.text FROM messages LEFT JOIN digests USING (session)"
        " GROUP BY session ORDER BY max(time)",
        DIGEST,
        EXCERPT,
    )
    return [Recorded(*row) for row in rows]


def save_digest(write: Transaction, session: str, last_seq: int, text: str) -> None:
    write.execute("REPLACE INTO digests VALUES (?, ?, ?)", (session, last_seq, text))


def drop_digests(write: Transaction, sessions: set[str]) -> None:
    write.executemany("DELETE FROM digests WHERE session = ?", [(session,) for session in sessions])
