"""Brain's record of recent sessions, `contexts.json`, in each of its containers and record shapes."""

from collections.abc import Callable
from typing import Any, NamedTuple

from memd.core.errors import MemdError
from memd.core.model import Context
from memd.core.text.sanitize import clean
from memd.sources import coerce
from memd.sources.brain.front_matter import timestamp
from memd.sources.brain.json_files import JsonFile

_KEPT = 20


class SessionContext(NamedTuple):
    """One session's record in `contexts.json`."""

    session: str
    time: float
    project: str
    context: Context
    summary: str


def read_contexts(content: object) -> tuple[list[SessionContext], list[str]]:
    """The sessions, oldest first, and what was wrong with them."""
    container = coerce.mapping(content)
    records = content if isinstance(content, list) else container.get("sessions")
    if not isinstance(records, list):
        return [], ["not read: it has no `sessions` list"] if container.keys() - {"version"} else []
    sessions: list[SessionContext] = []
    faults = []
    for number, record in enumerate(map(coerce.mapping, records), 1):
        if not record:
            faults.append(f"session {number} was skipped: not a JSON object with fields")
            continue
        try:
            time = coerce.moment(record.get("ended") or record.get("timestamp") or record.get("started"))
        except ValueError as error:
            time = None
            faults.append(f"the time of session {number} was ignored: {error}")
        summary = coerce.text(record.get("summary")) or "; ".join(coerce.texts(record.get("notable_unsaved")))
        topics = tuple(map(clean, coerce.texts(record.get("topics"))))
        sessions.append(
            SessionContext(
                session=coerce.text(record.get("session_id")),
                time=time or (sessions[-1].time if sessions else 0.0),
                project=coerce.text(record.get("project")),
                context=Context(topics, coerce.text(record.get("task_type")).lower()),
                summary=clean(summary),
            )
        )
    return sorted(sessions, key=lambda session: session.time), faults


def save_context(file: JsonFile, session: SessionContext, started: float) -> None:
    """Add or update a session's record, in both of the shapes that readers expect. The container stays as it is."""
    record = {
        "session_id": session.session,
        "timestamp": timestamp(session.time),
        "started": timestamp(started),
        "ended": timestamp(session.time),
        "project": session.project,
        "topics": list(session.context.topics),
        "task_type": session.context.task_type or "discussing",
        "summary": session.summary,
    }

    def add(content: Any) -> None:
        records = _records(content)
        ours = [old for old in records if isinstance(old, dict) and old.get("session_id") == session.session]
        records[:] = [*(old for old in records if old not in ours), {**(ours[0] if ours else {}), **record}][-_KEPT:]

    file.update(add, {"version": 1, "sessions": []})


def drop_contexts(file: JsonFile, unwanted: Callable[[dict[str, Any]], bool]) -> None:
    def drop(content: Any) -> None:
        records = _records(content)
        records[:] = [old for old in records if not (isinstance(old, dict) and unwanted(old))]

    if not file.fault:
        file.update(drop)


def _records(content: Any) -> list[Any]:
    if isinstance(content, list):
        return content
    # Under the key that the reader goes by, however it is spelled.
    key = next((key for key in reversed(content) if "sessions" in coerce.mapping({key: content[key]})), "sessions")
    records = content.setdefault(key, [])
    if not isinstance(records, list):
        raise MemdError("storage", "contexts.json was left alone: `sessions` is not a list")
    return records
