"""Forgetting archives. Only a purge erases."""

from memd.api import records as api
from memd.core.errors import MemdError
from memd.core.model import Note
from memd.engine.app import App
from memd.engine.forget.archive import Chosen, bring_sources_back, chosen_by, retire, set_archived
from memd.engine.forget.purge import left_traces, purge
from memd.sources.brain import archive, writer
from memd.sources.brain.note_files import ARCHIVE
from memd.state.namespace import Namespace
from memd.state.reconcile import reconcile_notes
from memd.state.writer import reinstate, stamp_superseded


def forget(memory: App, params: api.Forget) -> api.Forgotten:
    space, now = memory.space(params.namespace), memory.clock()
    with space.writing:
        reconcile_notes(space, now)  # a file may have moved a moment ago
        chosen = chosen_by(memory, space, params)
        if not (chosen.notes or chosen.stored or (params.purge and left_traces(memory, space, params))):
            what = (
                f"the id {params.id!r}"
                if params.id is not None
                else f"the session or project {params.session or params.project!r}"
            )
            raise MemdError("not_found", f"no record has {what}")
        if chosen.notes:
            writer.refuse_damaged_index(space.brain)
        _withdraw_stamps(space, chosen.notes, now)
        if params.purge:
            return purge(memory, space, params, chosen, now)
        return api.Forgotten(id=params.id or "", action="archived", count=_archive(space, chosen, now))


def _withdraw_stamps(space: Namespace, leaving: list[Note], now: float) -> None:
    """What a forgotten note replaced is current again, unless a later note replaced that one in turn."""
    successors = {note.id: note.superseded_by for note in leaving}
    for old in list(space.notes.values()):
        if old.superseded_by in successors and old.id not in successors:
            heir, left = old.superseded_by, dict(successors)
            while heir in left:
                heir = left.pop(heir)
            if heir in space.notes and heir not in successors and heir != old.id:
                stamp_superseded(space, [old], heir, now)
            else:
                reinstate(space, old, now)


def _archive(space: Namespace, chosen: Chosen, now: float) -> int:
    # A dormant one moves too, or the next change to its file would wake it.
    notes = [
        note
        for note in chosen.notes
        if not note.archived or (space.ledger[note.id].dormant and not note.path.startswith(f"{ARCHIVE}/"))
    ]
    said = [record for record in chosen.stored if not record.archived]
    for note in notes:
        archive.archive_note(space.brain, note, "forget", now)
    set_archived(space, said, True)
    ids = {note.id for note in chosen.notes}
    quoted = set()
    for summary in list(space.notes_by_kind.get("summary", ())):
        if not summary.archived and summary.id not in ids and ids.intersection(summary.summarises):
            # It would go on saying what was forgotten.
            bring_sources_back(space, summary, now, but=ids)
            retire(space, [summary], "one of its sources was forgotten", now)
            reconcile_notes(space, now)
            quoted |= ids.intersection(summary.summarises)
    reconcile_notes(space, now)
    return len(quoted.union(note.id for note in notes)) + len(said)
