"""Bring memory in line with the Brain folder.

This one idempotent step serves start-up, the watcher, the rescan timer and every write. It trusts
no event: it looks at the disk.
"""

from collections import Counter

from msgspec.structs import replace

from memd import disk
from memd.core.index_keys import index_key
from memd.core.model import Note, Problem
from memd.core.text.formatting import counted
from memd.sources.brain import repair
from memd.sources.brain.contexts import read_contexts
from memd.sources.brain.folder import Survey
from memd.sources.brain.links import STATED_LINK_WEIGHT, read_links
from memd.sources.brain.note_conflicts import ConflictedFile
from memd.state.namespace import Namespace
from memd.state.purge_sync import follow_erasures, purge_repairs
from memd.store import note_locations, versions
from memd.store.database import STORAGE_ERRORS
from memd.store.note_locations import NoteLocation

QUIET_BEFORE_MENDING = 2.0  # seconds
_MANY = 10  # notes


def reconcile_notes(space: Namespace, now: float, *, patient: bool = False, own_writes: bool = False) -> None:
    """`patient` is for work that nobody asked for: it writes nothing while git or Brain may be halfway through.

    `own_writes` is for the end of a write, which need not wait for every other file to be looked at.
    """
    with space.writing:
        if _pass(space, now, patient, own_writes):
            _pass(space, now, patient, own_writes=False)


def _pass(space: Namespace, now: float, patient: bool, own_writes: bool) -> bool:
    """Returns whether it rewrote note files."""
    brain = space.brain
    sight = brain.look(own_writes=own_writes), brain.root.exists(), space.tombstones
    if brain.settled == (sight, space.ledger):
        return False
    brain.settled, rewrote = None, False
    survey = brain.survey(space.ledger, looked=True)
    space.contexts, faults = read_contexts(brain.contexts.read())
    survey.problems += [Problem(str(brain.contexts.path), fault) for fault in faults]
    repairs = purge_repairs(space, survey, now)
    _publish(space, _with_successors(_with_dormant(survey, space.ledger)))
    try:
        _record_sightings(space, survey, now)
        erased = follow_erasures(space, survey)
        in_notes = repair.note_repairs(brain, survey)
        repairs += in_notes or repair.index_repairs(brain, survey, erased, now)
        if not repairs:
            brain.settled = sight, dict(space.ledger)
        elif not patient or brain.files.stats.seconds_quiet() >= QUIET_BEFORE_MENDING:
            for apply in repairs:
                apply()
            rewrote = bool(in_notes)
    except STORAGE_ERRORS as error:
        # What is on disk is recalled all the same, and the next pass tries again.
        survey.problems.append(Problem(str(brain.root), f"could not write: {disk.cause(error)}"))
    space.problems["notes"] = _folder_problems(space, survey) + brain.json_problems() + survey.problems
    return rewrote


def _folder_problems(space: Namespace, survey: Survey) -> list[Problem]:
    """A folder that was deleted, replaced or unmounted must not pass for an empty memory."""
    root, obstacle = space.brain.root, space.brain.obstacle()
    at_once = Counter(seen.gone_at for seen in space.ledger.values() if seen.gone_at and seen.digest)
    gone = at_once.total()
    if gone and (not root.is_dir() or _lost_most(space, survey, *at_once.most_common(1)[0])):
        state = obstacle or ("has lost most of its files" if root.is_dir() else "is missing")
        kept = f"memd keeps the last text of {counted(gone, 'note')}, and `memd export` saves that"
        return [Problem(str(root), f"it {state}; {kept}")]
    return [Problem(str(root), f"it {obstacle}")] if obstacle else []


def _lost_most(space: Namespace, survey: Survey, when: float, lost: int) -> bool:
    """Deleting a few files is usual, unless they were all that there was."""
    all_went = all(seen.gone_at or seen.first_seen >= when for seen in space.ledger.values())
    return lost >= max(_MANY, len(survey.files)) or (lost > 1 and all_went)


def _publish(space: Namespace, notes: dict[str, Note]) -> None:
    keys = {id(note): key for key, note in space.notes_by_key.items()}  # spares hashing unchanged notes
    space.notes_by_key = {keys.get(id(note)) or index_key(note): note for note in notes.values()}
    space.notes = notes
    by_kind: dict[str, list[Note]] = {}
    for note in notes.values():
        by_kind.setdefault(note.kind, []).append(note)
    space.notes_by_kind = by_kind
    key_of = {note.id: key for key, note in space.notes_by_key.items()} if "summary" in by_kind else {}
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


def _with_dormant(survey: Survey, ledger: dict[str, NoteLocation]) -> dict[str, Note]:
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


def _record_sightings(space: Namespace, survey: Survey, now: float) -> None:
    changes = {}
    for note_id, file in survey.files.items():
        before, note = space.ledger.get(note_id), survey.notes.get(note_id)
        in_place = before and before.digest == file.digest and before.path == file.path and before.gone_at is None
        if before and in_place and (note is None or note.project == before.project):
            continue
        seen = before or NoteLocation("", "", False, now)
        dormant = seen.dormant if seen.digest == file.digest else ""
        project = note.project if note else seen.project
        seen = NoteLocation(file.path, file.digest, seen.ours, seen.first_seen, None, dormant, project)
        if seen != before and note_id not in survey.erased:
            changes[note_id] = seen
    for note_id, before in space.ledger.items():
        if note_id not in survey.files and before.gone_at is None:
            changes[note_id] = replace(before, gone_at=now)
    if changes:
        with space.database.write() as write:
            note_locations.save(write, changes)
            for note_id in changes.keys() & survey.notes.keys():
                for side in file.sides if isinstance(file := survey.files[note_id], ConflictedFile) else ():
                    versions.record(write, note_id, side.body, now)  # so that choosing one loses nothing
                versions.record(write, note_id, survey.notes[note_id].text, now)
        space.ledger.update(changes)
