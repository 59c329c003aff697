"""Placing messages in turns, where their reader couldn't: a subagent's, and those stored before there were turns."""

from collections.abc import Collection

from msgspec.structs import replace

from memd.core.model import Message
from memd.store import messages
from memd.store.database import AMONG, Database, Transaction, as_json

_UNLABELLED = "turn = '' AND part = ''"
_OPENER = (
    "SELECT id FROM messages AS opener INDEXED BY turns_by_session WHERE opener.turn = opener.id"
    " AND opener.session = {0} AND opener.time <= {1} AND (opener.time < {1} OR opener.seq < {2})"
    " ORDER BY opener.time DESC, opener.seq DESC LIMIT 1"
)
_LABEL = (
    f"UPDATE messages SET role = 'agent' WHERE {_UNLABELLED} AND role = 'user' AND text LIKE '<teammate-message %'",
    # An assistant's text is narration if an action comes next.
    f"""UPDATE messages SET part = CASE
        WHEN role = 'action' THEN CASE
            WHEN text LIKE 'Ran: %' THEN 'command' WHEN text LIKE 'Edited: %' THEN 'edit' ELSE 'tool' END
        WHEN role = 'assistant' THEN CASE (
            SELECT role FROM messages AS next INDEXED BY messages_by_session
            WHERE next.session = messages.session AND next.seq > messages.seq ORDER BY next.seq LIMIT 1
        ) WHEN 'action' THEN 'narration' ELSE 'reply' END
        WHEN role = 'agent' THEN 'task'
        WHEN role = 'digest' THEN 'recap'
        WHEN role IN ('system', 'developer', 'tool', 'function') THEN 'context'
        ELSE 'request' END
    WHERE {_UNLABELLED}""",
    "UPDATE messages SET turn = id WHERE turn = '' AND (part = 'request' OR role = 'digest')",
    f"""UPDATE messages SET turn = coalesce(
        ({_OPENER.format("messages.session", "messages.time", "messages.seq")}),
        CASE part WHEN 'reply' THEN id ELSE '' END
    ) WHERE turn = ''""",
)


def has_unlabelled(database: Database) -> bool:
    return bool(database.read(f"SELECT 1 FROM messages WHERE {_UNLABELLED} LIMIT 1"))


def label(write: Transaction) -> None:
    """Make turns of messages that have only a role: each of the person's opens one."""
    for statement in _LABEL:
        write.execute(statement)


def placed(write: Transaction, sessions: Collection[str]) -> list[Message]:
    """The messages of these sessions that lack a turn, each in the one that was running at its time."""
    found = []
    for message in messages.where(write, f"turn = '' AND session {AMONG} AND part != ''", as_json(list(sessions))):
        opener = write.execute(
            _OPENER.format("?1", "?2", "?3"), (message.session, message.time, message.seq)
        ).fetchone()
        if opener or message.part in ("reply", "summary"):
            found.append(replace(message, turn=opener[0] if opener else message.id))
    return found


def forgotten(write: Transaction, said: Collection[Message]) -> set[str]:
    """The ids of those new messages that belong to what was forgotten: to its turn, or to its stretch of a session."""
    ids = set()
    for session in {message.session for message in said}:
        rows = write.execute("SELECT id, time FROM messages WHERE archived AND session = ?", (session,)).fetchall()
        if archived := dict(rows):
            live = write.execute("SELECT min(time) FROM messages WHERE NOT archived AND session = ?", (session,))
            first_live, last = live.fetchone()[0], max(archived.values())
            until = last if first_live is None or first_live > last else 0
            ids |= {one.id for one in said if one.session == session and (one.turn in archived or one.time < until)}
    return ids
