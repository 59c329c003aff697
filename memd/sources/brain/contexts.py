"""Brain's record of recent sessions, `contexts.json`, in each of its containers and record shapes."""

from typing import NamedTuple

from memd.core.cleaning import clean
from memd.core.model import Context
from memd.sources import loose


class SessionContext(NamedTuple):
    session: str
    time: float
    project: str
    context: Context
    summary: str


def read_contexts(content: object) -> tuple[list[SessionContext], list[str]]:
    """The sessions, oldest first, and what was wrong with them."""
    records = content if isinstance(content, list) else loose.mapping(content).get("sessions", [])
    if not isinstance(records, list):
        return [], ["`sessions` is not a list"]
    sessions: list[SessionContext] = []
    faults = []
    for number, record in enumerate(map(loose.mapping, records), 1):
        try:
            time = loose.moment(record.get("ended") or record.get("timestamp") or record.get("started"))
        except ValueError as error:
            time = None
            faults.append(f"the time of session {number} was ignored: {error}")
        summary = loose.text(record.get("summary")) or "; ".join(loose.texts(record.get("notable_unsaved")))
        topics = tuple(map(clean, loose.texts(record.get("topics"))))
        sessions.append(
            SessionContext(
                session=loose.text(record.get("session_id")),
                time=time or (sessions[-1].time if sessions else 0.0),
                project=loose.text(record.get("project")),
                context=Context(topics, loose.text(record.get("task_type")).lower()),
                summary=clean(summary),
            )
        )
    return sorted(sessions, key=lambda session: session.time), faults
