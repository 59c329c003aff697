"""Forgetting archives. Only a purge erases."""

from typing import Any

from memd.api import records as api
from memd.core.errors import MemdError
from memd.core.model import Note
from memd.engine.erase import erase_records
from memd.engine.memory import Memory
from memd.engine.note_writing import reinstate
from memd.engine.reconcile import reconcile_notes
from memd.engine.shelving import Chosen, bring_back, chosen_by, set_archived
from memd.engine.space import Space
from memd.sources.brain import archive, writer
from memd.sources.brain.contexts import drop_contexts
from memd.store import erasure, history, sessions
from memd.store.database import Transaction


def forget(memory: Memory, params: api.Forget) -> api.Forgotten:
    space, now = memory.space(params.namespace), memory.clock()
    with space.writing:
        reconcile_notes(space, now)  # a file may have moved a moment ago
        chosen = chosen_by(memory, space, params)
        if not (chosen.notes or chosen.messages or (params.purge and _left_traces(memory, space, params))):
            what = (
                f"the id {params.id!r}"
                if params.id is not None
                else f"the session or project {params.session or params.project!r}"
            )
            raise MemdError("not_found", f"no record has {what}")
        if chosen.notes:
            writer.refuse_damaged_index(space.brain)
        _withdraw_stamps(space, chosen.notes, now)
        count = _purge(memory, space, params, chosen, now) if params.purge else _archive(space, chosen, now)
    return api.Forgotten(id=params.id or "", action="purged" if params.purge else "archived", count=count)


def _left_traces(memory: Memory, space: Space, params: api.Forget) -> bool:
    """A deleted file leaves its versions, and a session that only the hooks saw leaves its prompts."""
    if params.id is not None:
        return params.id in space.ledger
    if space is not memory.own:
        return False
    if params.session is not None:
        return memory.sessions.peek(params.session) is not None
    project = memory.projects.resolve(params.project, record=False)
    return bool(project and memory.sessions.latest([*project.keys], 1))


def _withdraw_stamps(space: Space, leaving: list[Note], now: float) -> None:
    """What a forgotten note replaced is current again."""
    ids = {note.id for note in leaving}
    for old in list(space.notes.values()):
        if old.superseded_by in ids and old.id not in ids:
            reinstate(space, old, now)


def _archive(space: Space, chosen: Chosen, now: float) -> int:
    notes = [note for note in chosen.notes if not note.archived]
    said = [message for message in chosen.messages if not message.archived]
    for note in notes:
        archive.archive_note(space.brain, note, "forget", now)
    set_archived(space, said, True)
    reconcile_notes(space, now)
    return len(notes) + len(said)


def _purge(memory: Memory, space: Space, params: api.Forget, chosen: Chosen, now: float) -> int:
    note_ids = {note.id for note in chosen.notes} | ({params.id} & space.ledger.keys() if params.id else set())
    if params.project is not None:
        note_ids |= {note_id for note_id, seen in space.ledger.items() if seen.project in chosen.labels}
    # A summary quotes its sources, so it goes with any of them, and the others come back.
    summaries = [note for note in space.notes.values() if note_ids.intersection(note.summarises)]
    spared = {source for summary in summaries if not summary.archived for source in summary.summarises} - note_ids
    bring_back(space, [note for source in spared if (note := space.notes.get(source)) and note.archived], now)
    note_ids |= {summary.id for summary in summaries}
    ids = [*note_ids, *(message.id for message in chosen.messages)]
    their_sessions = {message.session for message in chosen.messages} | ({params.session} if params.session else set())
    marks = {erasure.mark("record", record_id): now for record_id in ids}
    marks |= {erasure.mark("project", label): now for label in chosen.labels}
    if params.session:
        marks[erasure.mark("session", params.session)] = erasure.FOR_EVER

    def about_them(context: dict[str, Any]) -> bool:
        return str(context.get("session_id")) in their_sessions or context.get("project") in chosen.labels

    def also(write: Transaction) -> None:
        erasure.add_tombstones(write, marks)
        history.drop_digests(write, their_sessions)
        sessions.drop_all_text(write)  # any prompt may have quoted what is being erased

    for note_id in note_ids:
        seen = space.ledger[note_id]
        archive.erase_note(space.brain, note_id, None if seen.gone_at else seen.path, now)
    drop_contexts(space.brain.contexts, about_them)
    reconcile_notes(space, now)
    if space is memory.own:
        memory.sessions.drop_text()
    erase_records(space, ids, also)
    return len(ids)
