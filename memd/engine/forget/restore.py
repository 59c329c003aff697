"""Undo an archiving, a summary, a supersession, an expiry, or the deletion of a note's file."""

from msgspec.structs import replace

from memd.api import methods
from memd.api import upkeep as api
from memd.core.errors import MemdError
from memd.core.lifecycle.decay import DEFAULT_TYPE
from memd.core.lifecycle.validity import is_current
from memd.core.model import Note
from memd.engine.forget.archive import chosen_by
from memd.engine.forget.undo_restore import undo_restore, undoable
from memd.engine.handlers import Request, handles
from memd.sources.brain import archive, repair
from memd.sources.brain.note_fields import note_from
from memd.sources.brain.note_files import NoteFile
from memd.state.writer import Writer
from memd.store import versions


@handles(methods.RESTORE)
def restore(request: Request, params: api.Restore) -> api.Restored:
    with request.namespace.write() as writer:
        chosen = chosen_by(request, params)
        if params.undo:
            if params.id is None or not chosen.notes:
                raise MemdError("invalid_params", "`undo` needs the `id` of a note; `forget` takes any record")
            return api.Restored(undo_restore(request, writer, params.id))
        notes, said = chosen.notes, [record for record in chosen.stored if record.archived]
        writer.set_archived(said, False)
        if params.id is None:
            writer.restore_notes(notes := [note for note in notes if note.archived])
            ids = [note.id for note in notes]
        elif notes:
            with undoable(request, writer, notes[0]):
                ids = _bring_back(request, writer, notes[0])
        else:
            ids = _relist(request, writer, params.id) or _undelete(request, writer, params.id)
        request.namespace.flush()
    if not ids and not said:
        raise MemdError(
            "not_found", f"there is nothing to restore of {params.id or params.session or params.project!r}"
        )
    rivals = tuple(filter(None, request.viewer.rivals(params.id))) if params.id else ()
    return api.Restored([*ids, *(message.id for message in said)], rivals)


def _bring_back(request: Request, writer: Writer, note: Note) -> list[str]:
    if note.archived or note.expired(request.now):
        if note.expired(request.now):
            also = {"valid_until": None} if note.valid_until == note.expires_at else {}
            writer.edit_note(note, {"expires_at": None, **also})
            request.usage.mark_read([note], request.now)
        if note.archived:
            writer.restore_notes([note])
    elif note.superseded_by:
        heirs = _heirs(request, note)
        for successor in [other for other in request.viewer.notes() if note.id in other.supersedes]:
            writer.edit_note(successor, {"supersedes": [old for old in successor.supersedes if old != note.id] or None})
        writer.reinstate(note)
        writer.add_contests([(note.id, heir) for heir in heirs])  # or both would be given, with no warning
        request.usage.mark_read([note], request.now)
    else:
        if sources := writer.restore_sources(note):
            writer.retire([note], "its sources were restored")
        return [source.id for source in sources]
    return [note.id]


def _heirs(request: Request, note: Note) -> list[str]:
    """The ids of the current notes that have taken a note's place, directly or through others."""
    notes, line = request.viewer.notes(), {note.id: note}
    while more := {
        other.id: other
        for other in notes
        if other.id not in line
        if any(old.superseded_by == other.id or old.id in other.supersedes for old in line.values())
    }:
        line |= more
    return [other.id for other in line.values() if is_current(other, request.now)]


def _relist(request: Request, writer: Writer, note_id: str) -> list[str]:
    """List again a note of Brain's, whose entry a merge or a race has dropped from the index."""
    survey = writer.brain.survey(request.namespace.locations)
    if note_id not in survey.unlisted:
        return []
    repair.list_notes(writer.brain, {note_id: survey.files[note_id]}, request.now)
    return [note_id]


def _undelete(request: Request, writer: Writer, note_id: str) -> list[str]:
    """Write a deleted note anew from its last version, with the fields that Brain's index still has of it."""
    seen, kept = request.namespace.locations.get(note_id), versions.history(request.database, note_id)
    if not (seen and seen.gone_at and kept):
        return []
    known = {"type": DEFAULT_TYPE, "project": request.app.projects.name(seen.project), "project_key": seen.project}
    file = NoteFile("", dict(known), kept[0].text, "", kept[-1].time, "", masked=False)
    note, _ = note_from(note_id, file, archive.entries(writer.brain).get(note_id, {}))
    if note.restricted:  # a new file would lack the flags that hide it
        return []
    archive.drop_entries(writer.brain, {note_id}, request.now)
    if note.expired(request.now):
        note = replace(note, expires_at=None, valid_until=None)
    path = writer.free_path(note.project_name, note.title)
    if seen.path.endswith(".md") and seen.path.rpartition("/")[0] == path.rpartition("/")[0]:
        path = archive.unused_path(writer.brain, seen.path)  # its old name, where memd would file it anyway
    writer.create_note(replace(note, path=path))
    writer.link_related(note)
    request.usage.mark_read([note], request.now)
    return [note_id]
