"""Repairs of what a merge or a race has left in a Brain folder.

The files decide: an index follows where a note's file lies. Every step is idempotent and depends on the folder
alone, so machines that share one arrive at the same.
"""

import os
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from memd import disk
from memd.core.errors import MemdError
from memd.core.model import Problem, digest
from memd.core.text.decoding import decode_text, encode_like
from memd.sources.brain import archive, writer
from memd.sources.brain.entries import refreshed_entry
from memd.sources.brain.folder import BrainFolder, Survey
from memd.sources.brain.front_matter import timestamp
from memd.sources.brain.json_files import members
from memd.sources.brain.note_conflicts import ConflictedFile, resolved, sides_of
from memd.sources.brain.note_files import NoteFile

Repair = Callable[[], object]


def note_repairs(brain: BrainFolder, survey: Survey) -> list[Repair]:
    """The repairs of conflicts that need no person: those in fields alone, and two new notes of one name."""
    repairs: list[Repair] = []
    for file in brain.files.found.values():
        if isinstance(file, ConflictedFile) and (
            file.holds_several_notes or not (file.fault or file.brain_id in survey.erased)
        ):
            try:
                _resolution(brain, file)  # tried now, or one refusal would hold up every other repair
            except MemdError as refusal:
                survey.problems.append(Problem(str(brain.root / file.path), refusal.message))
            else:
                repairs.append(partial(_resolve, brain, file))
    return repairs


def index_repairs(brain: BrainFolder, survey: Survey, erased: Collection[str], now: float) -> list[Repair]:
    repairs: list[Repair] = [file.heal for file in brain.mergeable_files() if file.conflicted and not file.fault]
    if brain.index.fault:
        return repairs
    if survey.to_list:
        repairs.append(partial(list_notes, brain, {key: survey.files[key] for key in sorted(survey.to_list)}, now))
    if not brain.archive_index.fault:
        if survey.to_archive:
            files = [survey.files[key] for key in sorted(survey.to_archive)]
            repairs.append(partial(_list_as_archived, brain, files, now))
        live, shelved = (members(file.read(), "memories") for file in (brain.index, brain.archive_index))
        # An entry without a path would crash Brain.
        fileless = (live.keys() & brain.index.disputed.keys()).difference(survey.files)
        torn = (key for key in fileless if "path" not in members(live, key))
        if stale := {key for key in (*erased, *torn) if key in live or key in shelved}:
            repairs.append(partial(archive.drop_entries, brain, stale, now))
    return repairs


def list_notes(brain: BrainFolder, files: dict[str, NoteFile], now: float) -> None:
    """Give live notes whole and current entries, and take them out of the archive's index."""
    shelved = members(brain.archive_index.read(), "memories")

    def change(index: dict[str, Any]) -> None:
        entries = writer.entries_in(brain, index)
        for key, file in files.items():
            if file.brain_id or key in entries:
                known = members(entries, key) or members(shelved, key) or brain.index.disputed.get(key, {})
                entries[key] = refreshed_entry(known, file)
        writer.stamp_index(index, now)

    if any(file.brain_id or key not in shelved for key, file in files.items()):
        brain.index.update(change, writer.empty_index(now), shallow=True)
    archive.set_archive_entries(brain, dict.fromkeys(files.keys() & shelved.keys()))


def _list_as_archived(brain: BrainFolder, files: list[NoteFile], now: float) -> None:
    live, shelved = (members(file.read(), "memories") for file in (brain.index, brain.archive_index))
    when = {"archived_date": timestamp(now), "archived_reason": "found in the archive"}
    entries = {
        file.brain_id: refreshed_entry(members(live, file.brain_id), file)
        | {"path": file.live_path, "archived_path": file.path, **when}
        for file in files
        if file.brain_id not in shelved
    }
    archive.set_archive_entries(brain, entries)
    archive.unlist(brain, {file.brain_id for file in files}, now)


def _resolution(brain: BrainFolder, file: ConflictedFile) -> list[bytes]:
    """The content of each note in a conflicted file, or nothing if someone has got there first."""
    path = brain.root / file.path
    before = path.read_bytes() if path.is_file() else b""
    if tuple(sides_of(text := decode_text(before))) != file.texts:
        return []
    return [
        encode_like(before, one, file.path) for one in (file.texts if file.holds_several_notes else [resolved(text)])
    ]


def _resolve(brain: BrainFolder, file: ConflictedFile) -> None:
    contents = _resolution(brain, file)
    if len(contents) == 1:
        disk.write_atomically(brain.root / file.path, contents[0])
    elif contents:
        _split(brain, file, contents)


def _split(brain: BrainFolder, file: ConflictedFile, contents: list[bytes]) -> None:
    """Give each side a file. Neither keeps the name, or taking one side afterwards would overwrite it."""
    stem, suffix = os.path.splitext(file.path)
    for side, text, data in zip(file.sides, file.texts, contents, strict=True):
        target = f"{stem}-{digest(side.brain_id or text)[:6]}{suffix}"
        if not ((brain.root / target).is_file() and (brain.root / target).read_bytes() == data):
            disk.write_atomically(brain.root / archive.unused_path(brain, target), data)
    (brain.root / file.path).unlink()
