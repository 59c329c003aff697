"""Undo an archiving, a summary, a supersession, an expiry, or the deletion of a note's file."""

from memd.api import upkeep as api
from memd.core.decay import DEFAULT_TYPE, first_usage
from memd.core.errors import MemdError
from memd.core.model import Note
from memd.core.wording import title_of
from memd.engine.memory import Memory
from memd.engine.note_writing import free_path, reinstate, write_note
from memd.engine.reconcile import reconcile_notes
from memd.engine.shelving import bring_back, chosen_by, retire, set_archived
from memd.engine.space import Space
from memd.sources.brain import archive, writer
from memd.store import versions


def restore(memory: Memory, params: api.Restore) -> api.Restored:
    space, now = memory.space(params.namespace), memory.clock()
    with space.writing:
        reconcile_notes(space, now)
        notes, said, _ = chosen_by(memory, space, params)
        said = [message for message in said if message.archived]
        set_archived(space, said, False)
        if params.id is None:
            bring_back(space, notes := [note for note in notes if note.archived], now)
            ids = [note.id for note in notes]
        elif notes:
            ids = _undo(space, notes[0], now)
        else:
            ids = _undelete(memory, space, params.id, now)
        reconcile_notes(space, now)
    if not ids and not said:
        raise MemdError(
            "not_found", f"there is nothing to restore of {params.id or params.session or params.project!r}"
        )
    return api.Restored([*ids, *(message.id for message in said)])


def _undo(space: Space, note: Note, now: float) -> list[str]:
    if note.archived:
        bring_back(space, [note], now)
    elif note.expired(now):
        also = {"valid_until": None} if note.valid_until == note.expires_at else {}
        writer.edit_note(space.brain, note, {"expires_at": None, **also}, now)
    elif note.superseded_by:
        for successor in [other for other in space.notes.values() if note.id in other.supersedes]:
            rest = [old for old in successor.supersedes if old != note.id]
            writer.edit_note(space.brain, successor, {"supersedes": rest or None}, now)
        reinstate(space, note, now)
    else:
        sources = [source for old in note.summarises if (source := space.notes.get(old)) and source.archived]
        if sources:
            bring_back(space, sources, now)
            retire(space, [note], "its sources were restored", now)
        return [source.id for source in sources]
    return [note.id]


def _undelete(memory: Memory, space: Space, note_id: str, now: float) -> list[str]:
    """From its last version. Only the text and the project were kept."""
    seen, kept = space.ledger.get(note_id), versions.history(space.database, note_id)
    if not (seen and seen.gone_at and kept):
        return []
    text, name = kept[0].text, memory.projects.name(seen.project)
    note = Note(
        id=note_id,
        path=free_path(space, name, title_of(text)),
        title=title_of(text),
        text=text,
        time=kept[-1].time,
        usage=first_usage(DEFAULT_TYPE, now),
        project=seen.project,
        project_name=name,
        type=DEFAULT_TYPE,
    )
    archive.drop_entries(space.brain, note_id, now)
    write_note(space, note, now)
    return [note_id]
