"""Bring memory in line with the Brain folder.

This one idempotent step serves start-up, the watcher, the rescan timer and every write. It trusts
no event: it looks at the disk.
"""

import sqlite3

from msgspec.structs import replace

from memd import disk
from memd.core.errors import MemdError
from memd.core.indexing import index_key
from memd.core.model import Note, Problem
from memd.engine.erase import erase_records
from memd.engine.space import Space
from memd.sources.brain import writer
from memd.sources.brain.contexts import read_contexts
from memd.sources.brain.folder import Survey, Whereabouts
from memd.sources.brain.links import STATED_LINK_WEIGHT, read_links
from memd.store import note_ledger, versions
from memd.store.note_ledger import Sighting


def reconcile_notes(space: Space, now: float) -> None:
    with space.writing:
        known = {note_id: Whereabouts(seen.path, seen.digest, seen.ours) for note_id, seen in space.ledger.items()}
        survey = space.brain.survey(known)
        _publish(space, _with_successors(_with_dormant(survey, space.ledger)))
        space.contexts, faults = read_contexts(space.brain.contexts.read())
        survey.problems += [Problem(str(space.brain.contexts.path), fault) for fault in faults]
        try:
            _record_sightings(space, survey, now)
            if erased := [note_id for note_id in survey.erased if note_id in space.ledger]:
                erase_records(space, erased)
            if survey.lost_entries and not space.brain.index.fault:
                writer.add_entries(space.brain, [survey.files[lost] for lost in survey.lost_entries], now)
        except (OSError, sqlite3.Error, MemdError) as error:
            # What is on disk is recalled all the same, and the next pass tries again.
            survey.problems.append(Problem(str(space.brain.root), f"could not write: {disk.cause(error)}"))
        space.problems["notes"] = space.brain.json_problems() + survey.problems


def _publish(space: Space, notes: dict[str, Note]) -> None:
    keys = {id(note): key for key, note in space.notes_by_key.items()}  # spares hashing unchanged notes
    space.notes_by_key = {keys.get(id(note)) or index_key(note): note for note in notes.values()}
    space.notes = notes
    by_kind: dict[str, list[Note]] = {}
    for note in notes.values():
        by_kind.setdefault(note.kind, []).append(note)
    space.notes_by_kind = by_kind
    key_of = {note.id: key for key, note in space.notes_by_key.items()}
    space.summary_keys = {
        key_of[source]: key_of[summary.id]
        for summary in by_kind.get("summary", ())
        for source in summary.summarises
        if not summary.archived and source in notes and notes[source].archived
    }
    space.sync_notes(space.index)
    links = read_links(space.brain.associations.read())
    for note in notes.values():
        for other in note.related:
            if other != note.id:
                links.setdefault(note.id, {}).setdefault(other, STATED_LINK_WEIGHT)
                links.setdefault(other, {}).setdefault(note.id, STATED_LINK_WEIGHT)
    space.links = links


def _with_dormant(survey: Survey, ledger: dict[str, Sighting]) -> dict[str, Note]:
    """Any change to its file wakes a dormant note."""
    asleep = (
        note_id
        for note_id, seen in ledger.items()
        if seen.dormant and note_id in survey.notes and seen.digest == survey.files[note_id].digest
    )
    return survey.notes | {note_id: replace(survey.notes[note_id], archived=True) for note_id in asleep}


def _with_successors(notes: dict[str, Note]) -> dict[str, Note]:
    """A live note's `supersedes` counts even where nobody stamped the older note, unless it awaits approval."""
    marked = dict(notes)
    for note in notes.values():
        for old_id in () if note.archived or note.restricted else note.supersedes:
            if (old := notes.get(old_id)) and not old.superseded_by and old_id != note.id:
                marked[old_id] = replace(old, superseded_by=note.id)
    return marked


def _record_sightings(space: Space, survey: Survey, now: float) -> None:
    changes = {}
    for note_id, file in survey.files.items():
        before = space.ledger.get(note_id)
        seen = before or Sighting("", "", False, now)
        dormant = seen.dormant if seen.digest == file.digest else ""
        project = note.project if (note := survey.notes.get(note_id)) else seen.project
        seen = Sighting(file.path, file.digest, seen.ours, seen.first_seen, None, dormant, project)
        if seen != before and note_id not in survey.erased:
            changes[note_id] = seen
    for note_id, before in space.ledger.items():
        if note_id not in survey.files and before.gone_at is None:
            changes[note_id] = replace(before, gone_at=now)
    if changes:
        with space.database.write() as write:
            note_ledger.save(write, changes)
            for note_id in changes.keys() & survey.notes.keys():
                versions.record(write, note_id, survey.notes[note_id].text, now)
        space.ledger.update(changes)
