"""Bring memory in line with the Brain folder.

This one idempotent step serves start-up, the watcher, the rescan timer and every write. It trusts
no event: it looks at the disk. `take_in_new_note` is its short form for the commonest write.
"""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from memd import disk
from memd.core.model import Note, Problem
from memd.core.text.formatting import counted
from memd.sources.brain import repair
from memd.sources.brain.contexts import read_contexts
from memd.sources.brain.folder import BrainFolder, Survey
from memd.sources.brain.links import read_links
from memd.sources.brain.note_conflicts import ConflictedFile
from memd.state.emptied_notes import emptied_notes
from memd.state.purge_sync import follow_erasures, purge_repairs
from memd.store import note_locations, versions
from memd.store.database import STORAGE_ERRORS
from memd.store.note_locations import NoteLocation

if TYPE_CHECKING:
    from memd.state.namespace import Namespace

_MANY = 10  # notes


def reconcile_notes(namespace: Namespace, now: float, *, quiet_for: float = 0.0, own_writes: bool = False) -> None:
    """Publish the folder's notes, and repair it if it has been quiet for so many seconds.

    `own_writes` is for the end of a write, which need not wait for every other file to be looked at.
    """
    if _pass(namespace, now, quiet_for, own_writes):
        _pass(namespace, now, quiet_for, own_writes=False)


def take_in_new_note(namespace: Namespace, note_id: str, now: float) -> bool:
    """List and publish a note that was just created under a new id, without going through the others.

    False means that it takes a whole pass: the note bears on others, or someone else has written the index.
    """
    brain, seen = namespace.brain, namespace.locations[note_id]
    settled, brain.settled = brain.settled, None
    was_settled = settled and settled[0] == _sight(namespace, brain.sight()) and not namespace.problems.get("notes")
    with suppress(*STORAGE_ERRORS):  # the whole pass reports it
        if not (note := _list_new_file(brain, note_id, seen.path, now)):
            return False
        seen = replace(seen, digest=brain.files.found[seen.path].digest, project=note.project)
        with namespace.database.write() as write:
            note_locations.save(write, {note_id: seen})
            versions.record(write, note, now)
        namespace.locations[note_id] = seen
        namespace._snapshot = namespace._snapshot.with_note(note)
        namespace.index.add([note])
        if settled and was_settled:  # so that the watcher, which sees this write too, has nothing to do
            brain.settled = _sight(namespace, brain.sight()), settled[1] | {note_id: seen}
        return True
    return False


def _list_new_file(brain: BrainFolder, note_id: str, path: str, now: float) -> Note | None:
    """Give a new file its index entry. Returns its note, if that is all there is to do."""
    if not (brain.index_is_as_seen and brain.files.read_new(path)):
        return None
    if (file := brain.files.found.get(path)) is None or file.brain_id != note_id or isinstance(file, ConflictedFile):
        return None
    repair.list_notes(brain, {note_id: file}, now)
    note = brain.ordinary_note(file) if brain.index_is_as_seen else None
    return None if not note or note.related or note.supersedes or note.summarises or note.links else note


def _sight(namespace: Namespace, of_folder: object) -> object:
    return of_folder, namespace.brain.root.exists(), namespace.tombstones, namespace.being_purged


def _pass(namespace: Namespace, now: float, quiet_for: float, own_writes: bool) -> bool:
    """One look at the folder. Returns whether it rewrote note files."""
    brain = namespace.brain
    sight = _sight(namespace, brain.look(own_writes=own_writes))
    if brain.settled == (sight, namespace.locations):
        return False
    brain.settled, rewrote = None, False
    survey = brain.survey(namespace.locations, looked=True)
    contexts, faults = read_contexts(brain.contexts.read())
    survey.problems += [Problem(str(brain.contexts.path), fault) for fault in faults]
    repairs = purge_repairs(namespace, survey, contexts, now)
    notes = _with_successors(_with_dormant(survey, namespace.locations))
    if hidden := namespace.being_purged:
        notes = {note_id: note for note_id, note in notes.items() if note_id not in hidden}
        contexts = [context for context in contexts if context.session not in hidden]
    namespace._snapshot = namespace._snapshot.followed_by(notes, read_links(brain.associations.read()), contexts)
    namespace.indexer.sync_notes(namespace.index)
    try:
        _record_locations(namespace, survey, now)
        survey.problems += emptied_notes(namespace.database, brain.root, survey)
        erased = follow_erasures(namespace, survey)
        in_notes = repair.note_repairs(brain, survey)
        repairs += in_notes or repair.index_repairs(brain, survey, erased, now)
        if not repairs:
            brain.settled = sight, dict(namespace.locations)
        elif not quiet_for or brain.files.stats.seconds_quiet() >= quiet_for:
            for apply in repairs:
                apply()
            rewrote = bool(in_notes)
    except STORAGE_ERRORS as error:
        # What is on disk is recalled all the same, and the next pass tries again.
        survey.problems.append(Problem(str(brain.root), f"could not write: {disk.cause(error)}"))
    namespace.problems["notes"] = _folder_problems(namespace, survey) + brain.json_problems() + survey.problems
    return rewrote


def _folder_problems(namespace: Namespace, survey: Survey) -> list[Problem]:
    """A folder that was deleted, replaced or unmounted must not pass for an empty memory."""
    root, obstacle = namespace.brain.root, namespace.brain.obstacle()
    at_once = Counter(seen.gone_at for seen in namespace.locations.values() if seen.gone_at and seen.digest)
    gone = at_once.total()
    if gone and (not root.is_dir() or _lost_most(namespace, survey, *at_once.most_common(1)[0])):
        state = obstacle or ("has lost most of its files" if root.is_dir() else "is missing")
        kept = f"memd keeps the last text of {counted(gone, 'note')}, and `memd export` saves that"
        return [Problem(str(root), f"it {state}; {kept}")]
    return [Problem(str(root), f"it {obstacle}")] if obstacle else []


def _lost_most(namespace: Namespace, survey: Survey, when: float, lost: int) -> bool:
    """Deleting a few files is usual, unless they were all that there was."""
    all_went = all(seen.gone_at or seen.first_seen >= when for seen in namespace.locations.values())
    return lost >= max(_MANY, len(survey.files)) or (lost > 1 and all_went)


def _with_dormant(survey: Survey, locations: dict[str, NoteLocation]) -> dict[str, Note]:
    """The notes, with dormant ones as archived. Any change to its file wakes one."""
    asleep = (
        note_id
        for note_id, seen in locations.items()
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


def _record_locations(namespace: Namespace, survey: Survey, now: float) -> None:
    changes = {}
    for note_id, file in survey.files.items():
        before, note = namespace.locations.get(note_id), survey.notes.get(note_id)
        in_place = before and before.digest == file.digest and before.path == file.path and before.gone_at is None
        if before and in_place and (note is None or note.project == before.project):
            continue
        seen = before or NoteLocation("", "", False, now)
        dormant = seen.dormant if seen.digest == file.digest else ""
        project = note.project if note else seen.project
        seen = NoteLocation(file.path, file.digest, seen.ours, seen.first_seen, None, dormant, project)
        if seen != before and note_id not in survey.erased:
            changes[note_id] = seen
    for note_id, before in namespace.locations.items():
        if note_id not in survey.files and before.gone_at is None:
            changes[note_id] = replace(before, gone_at=now)
    if changes:
        with namespace.database.write() as write:
            note_locations.save(write, changes)
            for note_id in changes.keys() & survey.notes.keys():
                note = survey.notes[note_id]
                for side in file.sides if isinstance(file := survey.files[note_id], ConflictedFile) else ():
                    versions.record(write, replace(note, text=side.body), now)  # so that choosing one loses nothing
                versions.record(write, note, now)
        namespace.locations.update(changes)
