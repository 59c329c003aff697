"""Whether a record can still be relied on, and what an agent is given when it reads one."""

from collections.abc import Iterable

from memd.core.model import Note, Record
from memd.core.prompt.session import Depth, Handed, version_of
from memd.engine.app import App
from memd.state.namespace import Namespace

WITHDRAWN, CONTESTED, REPLACED = "withdrawn", "contested", "replaced"


def standing_of(space: Namespace, record: Record | None, now: float) -> str:
    """Empty while it is in good standing."""
    if record is None or is_withdrawn(record, now):
        return WITHDRAWN
    if isinstance(record, Note) and record.outdated(now):
        return REPLACED
    return CONTESTED if rivals_of(space, record.id, now) else ""


def is_withdrawn(record: Record, now: float) -> bool:
    return record.archived or (isinstance(record, Note) and record.expired(now))


def is_current(note: Note, now: float) -> bool:
    return not (is_withdrawn(note, now) or note.outdated(now))


def rivals_of(space: Namespace, note_id: str, now: float) -> list[str]:
    """The notes that contest it. One that is no longer current contests nothing; '' is a doubt with no rival."""
    rivals = space.contests.get(note_id, ())
    return sorted(
        rival for rival in rivals if not rival or (rival in space.notes and is_current(space.notes[rival], now))
    )


def handed(space: Namespace, record: Record, depth: Depth, now: float) -> Handed:
    standing = None if depth is Depth.NAMED else standing_of(space, record, now)
    return Handed(record.id, version_of(record), depth, standing)


def record_reading(memory: App, space: Namespace, session: str | None, read: Iterable[tuple[Record, Depth]]) -> None:
    """What a tool call gives an agent counts like what a hook does."""
    if session and space is memory.own:
        now = memory.clock()
        with memory.sessions.draft(session, now) as state:
            for record, depth in read:
                state.hand(handed(space, record, depth, now))
            memory.sessions.keep(session, state)
