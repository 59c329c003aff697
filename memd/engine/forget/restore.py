"""Undo an archiving, a summary, a supersession, an expiry, or the deletion of a note's file."""

from msgspec.structs import replace

from memd.api import upkeep as api
from memd.core.errors import MemdError
from memd.core.lifecycle.decay import DEFAULT_TYPE
from memd.core.model import Note
from memd.engine.app import App
from memd.engine.forget.archive import bring_back, bring_sources_back, chosen_by, retire, set_archived
from memd.sources.brain import archive, repair
from memd.sources.brain.note_fields import note_from
from memd.sources.brain.note_files import NoteFile
from memd.state.namespace import Namespace
from memd.state.reconcile import reconcile_notes
from memd.state.writer import amend, free_path, reinstate, restart_fading, write_note
from memd.store import versions


def restore(memory: App, params: api.Restore) -> api.Restored:
    space, now = memory.space(params.namespace), memory.clock()
    with space.writing:
        reconcile_notes(space, now)
        chosen = chosen_by(memory, space, params)
        notes, said = chosen.notes, [record for record in chosen.stored if record.archived]
        set_archived(space, said, False)
        if params.id is None:
            bring_back(space, notes := [note for note in notes if note.archived], now)
            ids = [note.id for note in notes]
        elif notes:
            ids = _undo(space, notes[0], now)
        else:
            ids = _relist(space, params.id, now) or _undelete(memory, space, params.id, now)
        reconcile_notes(space, now)
        space.flush()
    if not ids and not said:
        raise MemdError(
            "not_found", f"there is nothing to restore of {params.id or params.session or params.project!r}"
        )
    return api.Restored([*ids, *(message.id for message in said)])


def _undo(space: Namespace, note: Note, now: float) -> list[str]:
    if note.archived or note.expired(now):
        if note.expired(now):
            also = {"valid_until": None} if note.valid_until == note.expires_at else {}
            amend(space, note, {"expires_at": None, **also}, now)
        if note.archived:
            bring_back(space, [note], now)
        restart_fading(space, note, now)
    elif note.superseded_by:
        for successor in [other for other in space.notes.values() if note.id in other.supersedes]:
            amend(
                space, successor, {"supersedes": [old for old in successor.supersedes if old != note.id] or None}, now
            )
        reinstate(space, note, now)
        restart_fading(space, note, now)
    else:
        if sources := bring_sources_back(space, note, now):
            retire(space, [note], "its sources were restored", now)
        return [source.id for source in sources]
    return [note.id]


def _relist(space: Namespace, note_id: str, now: float) -> list[str]:
    """One of Brain's, whose entry a merge or a race has dropped from the index."""
    survey = space.brain.survey(space.ledger)
    if note_id not in survey.unlisted:
        return []
    repair.list_notes(space.brain, {note_id: survey.files[note_id]}, now)
    return [note_id]


def _undelete(memory: App, space: Namespace, note_id: str, now: float) -> list[str]:
    """From its last version, with the fields that Brain's index still has of it."""
    seen, kept = space.ledger.get(note_id), versions.history(space.database, note_id)
    if not (seen and seen.gone_at and kept):
        return []
    known = {"type": DEFAULT_TYPE, "project": memory.projects.name(seen.project), "project_key": seen.project}
    file = NoteFile("", dict(known), kept[0].text, "", kept[-1].time, "", masked=False)
    note, _ = note_from(note_id, file, archive.entries(space.brain).get(note_id, {}))
    if note.restricted:  # a new file would lack the flags that hide it
        return []
    archive.drop_entries(space.brain, note_id, now)
    if note.expired(now):
        note = replace(note, expires_at=None, valid_until=None)
    path = free_path(space, note.project_name, note.title)
    if seen.path.endswith(".md") and seen.path.rpartition("/")[0] == path.rpartition("/")[0]:
        path = archive.unused_path(space.brain, seen.path)  # its old name, where memd would file it anyway
    write_note(space, replace(note, path=path), now)
    restart_fading(space, note, now)
    return [note_id]
