"""Queries over the history of sessions: the turns of a period, and the edits of a file."""

from collections.abc import Sequence
from typing import NamedTuple

from memd.store.database import AMONG, Database, as_json

_LIVE = "NOT (archived OR rewound)"
_TURNS = f"messages INDEXED BY turns_by_session WHERE turn = id AND time >= ? AND time < ? AND {_LIVE} AND NOT outdated"


class Edit(NamedTuple):
    """One recorded edit of a file."""

    path: str
    turn: str
    session: str
    time: float


def sessions_between(database: Database, projects: Sequence[str], since: float, until: float) -> list[str]:
    """The sessions in which a turn began in that period, the latest first."""
    query = f"SELECT session FROM {_TURNS} AND project {AMONG} GROUP BY session ORDER BY max(time) DESC"
    return [session for (session,) in database.read(query, since, until, as_json(projects))]


def turns_between(database: Database, projects: Sequence[str], session: str, since: float, until: float) -> list[str]:
    """The ids of a session's turns that began in that period, the newest first."""
    query = f"SELECT id FROM {_TURNS} AND project {AMONG} AND session = ? ORDER BY time DESC, seq DESC"
    return [turn for (turn,) in database.read(query, since, until, as_json(projects), session)]


def turn_ids(database: Database, projects: Sequence[str], session: str) -> list[str]:
    """The ids of all of a session's turns that aren't archived, oldest first."""
    query = (
        f"SELECT turn FROM messages INDEXED BY messages_by_session WHERE session = ? AND project {AMONG}"
        " AND turn != '' AND NOT archived GROUP BY turn ORDER BY min(time), min(seq)"
    )
    return [turn for (turn,) in database.read(query, session, as_json(projects))]


def edits(database: Database, projects: Sequence[str], name: str) -> list[Edit]:
    """The edits that were carried out on paths that hold `name` in any case, oldest first."""
    query = (
        "SELECT substr(text, instr(text, ': ') + 2), turn, session, time FROM messages"
        f" WHERE project {AMONG} AND role = 'action' AND part = 'edit' AND outcome IN ('', 'passed')"
        f" AND turn != '' AND {_LIVE} AND instr(lower(text), lower(?)) ORDER BY time, seq"
    )
    return [Edit(*row) for row in database.read(query, as_json(projects), name)]
