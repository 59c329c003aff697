"""Taking back the `restore` of a note. What it changed is kept in memory, until the daemon restarts."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple
from weakref import WeakKeyDictionary

from memd.core.errors import MemdError
from memd.core.model import Note
from memd.engine.request import Request
from memd.sources.brain import archive
from memd.sources.brain.front_matter import timestamp
from memd.sources.brain.note_files import ARCHIVE
from memd.state.namespace import Namespace
from memd.state.writer import Writer


class _State(NamedTuple):
    """All of a note that restoring can change."""

    fields: dict[str, object]
    contestants: list[str]
    archived: bool


class _Change(NamedTuple):
    before: dict[str, _State]
    after: dict[str, _State]
    reasons: dict[str, str]  # why notes were archived
    dormant: set[str]  # archived, with the file left in its place


_changes: WeakKeyDictionary[Namespace, dict[str, _Change]] = WeakKeyDictionary()


@contextmanager
def undoable(request: Request, writer: Writer, note: Note) -> Iterator[None]:
    """Keep what the block does to a note, to those that replace it and to those that it summarises."""
    named = {note.id, *note.summarises}
    notes = [one for one in request.viewer.notes() if one.id in named or note.id in one.supersedes]
    before, locations = _states(request, (one.id for one in notes)), request.namespace.locations
    dormant = {one.id for one in notes if locations[one.id].dormant and not one.path.startswith(f"{ARCHIVE}/")}
    entries = archive.entries(request.namespace.brain)
    reasons = {
        one.id: locations[one.id].dormant or str(entries.get(one.id, {}).get("archived_reason", "forget"))
        for one in notes
    }
    yield
    writer.written(note.id)
    if (after := _states(request, before)) != before:
        _changes.setdefault(request.namespace, {})[note.id] = _Change(before, after, reasons, dormant)


def undo_restore(request: Request, writer: Writer, note_id: str) -> list[str]:
    """Put the notes back as they were, and return the ids of those that this changed."""
    changes = _changes.get(request.namespace, {})
    change = changes.get(note_id)
    if change is None or _states(request, change.after) != change.after:
        cause = "wasn't restored since memd started, or has changed since"
        raise MemdError("conflict", f"{note_id} {cause}; nothing was undone")
    del changes[note_id]
    changed = [one for one, state in change.before.items() if state != change.after[one]]
    leaving = []
    for one in changed:
        before, after = change.before[one], change.after[one]
        if fields := {name: value for name, value in before.fields.items() if value != after.fields[name]}:
            writer.edit_note(writer.written(one), fields)
        writer.drop_contests([(one, rival) for rival in after.contestants if rival not in before.contestants])
        if after.archived and not before.archived:
            writer.restore_notes([writer.written(one)])
        elif before.archived and not after.archived:
            leaving.append(one)
    for one in leaving:  # last, so that a summary is back before its sources go
        put_away = writer.retire if one in change.dormant else writer.archive_notes
        put_away([writer.written(one)], change.reasons[one])
    return changed


def _states(request: Request, ids: Iterable[str]) -> dict[str, _State]:
    notes = filter(None, map(request.viewer.find_note, ids))
    return {note.id: _State(_fields(note), request.viewer.contestants(note.id), note.archived) for note in notes}


def _fields(note: Note) -> dict[str, object]:
    return {
        "supersedes": list(note.supersedes) or None,
        "superseded_by": note.superseded_by or None,
        "expires_at": note.expires_at and timestamp(note.expires_at),
        "valid_until": note.valid_until and timestamp(note.valid_until),
        "valid_until_auto": note.valid_until_auto or None,
    }
