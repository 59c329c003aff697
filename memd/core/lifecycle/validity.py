"""Whether a record can still be relied on."""

from memd.core.model import Note, Record

WITHDRAWN, CONTESTED, REPLACED = "withdrawn", "contested", "replaced"


def is_withdrawn(record: Record, now: float) -> bool:
    return record.archived or (isinstance(record, Note) and record.expired(now))


def is_current(note: Note, now: float) -> bool:
    return not (is_withdrawn(note, now) or note.outdated(now))
