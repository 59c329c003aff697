"""Archiving, restoring and erasing of notes. It follows Brain, so that both programs see the same."""

import glob
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from memd import disk
from memd.core.errors import MemdError
from memd.core.model import Note
from memd.sources import coerce
from memd.sources.brain.folder import BrainFolder
from memd.sources.brain.front_matter import timestamp
from memd.sources.brain.identity import is_plain_id
from memd.sources.brain.json_files import JsonFile, items, members
from memd.sources.brain.links import drop_links
from memd.sources.brain.memory_paths import is_memory_file
from memd.sources.brain.note_files import ARCHIVE
from memd.sources.brain.pins import record_pin
from memd.sources.brain.writer import drop_search_cache, refuse_damaged_index, stamp_index

_PLACEHOLDER = ".gitkeep"


def archive_note(brain: BrainFolder, note: Note, reason: str, now: float) -> None:
    """Move a note to the archive. Its links stay, so that restoring it loses nothing."""
    refuse_damaged_index(brain)
    target = unused_path(brain, f"{ARCHIVE}/{note.path}")
    live_entry = members(members(brain.index.read(), "memories"), note.id)
    entry = {
        "title": note.title,
        **live_entry,
        "path": note.path,
        "archived_path": target,
        "archived_date": timestamp(now),
        "archived_reason": reason,
    }
    _move(brain, note.path, target)
    set_archive_entry(brain, note.id, entry)
    unlist(brain, note.id, now)


def restore_note(brain: BrainFolder, note: Note, now: float) -> None:
    refuse_damaged_index(brain)
    path = note.path
    if path.startswith(f"{ARCHIVE}/"):
        path = unused_path(brain, path.removeprefix(f"{ARCHIVE}/"))
        _move(brain, note.path, path)
    entry = members(members(brain.archive_index.read(), "memories"), note.id)
    if "decay_rate" in entry:  # a whole entry; Brain's own are partial, and get rebuilt from the file
        live_entry = {key: value for key, value in entry.items() if not key.startswith("archived_")}

        def relist(index: dict[str, Any]) -> None:
            members(index, "memories")[note.id] = {**live_entry, "path": path}
            stamp_index(index, now)

        brain.index.update(relist, shallow=True)
        if live_entry.get("pinned"):
            record_pin(brain, note.id, live_entry)
    set_archive_entry(brain, note.id, None)


def amend_entries(brain: BrainFolder, note_id: str, changes: Mapping[str, object]) -> None:
    """Set fields (None removes one) in whichever index lists the note, and leave its file alone."""

    def amend(index: dict[str, Any]) -> None:
        entry = members(members(index, "memories"), note_id)
        entry.update(changes)
        for key in [key for key, value in changes.items() if value is None]:
            del entry[key]

    for file in (brain.index, brain.archive_index):
        if note_id in members(file.read(), "memories"):
            file.update(amend)


def entries(brain: BrainFolder) -> dict[str, dict[str, object]]:
    """The entries of both indexes. They also describe notes that are hidden, or whose file is gone."""
    listed = {**members(brain.archive_index.read(), "memories"), **members(brain.index.read(), "memories")}
    return {note_id: coerce.mapping(entry) for note_id, entry in listed.items()}


def erase_files(brain: BrainFolder, paths: Collection[str]) -> None:
    for path in paths:
        file = brain.root / path
        for copy in (*file.parent.glob(f"{glob.escape(file.name[:100])}.tmp.*"), file):  # drafts that a crash left
            copy.unlink(missing_ok=True)
        _drop_empty_folders(brain, path.removeprefix(f"{ARCHIVE}/"))  # a folder's name may be the project's


def erase_note(brain: BrainFolder, note_id: str, paths: Collection[str], now: float) -> None:
    refuse_damaged_index(brain)
    erase_files(brain, paths)
    drop_entries(brain, note_id, now)
    drop_search_cache(brain)
    with suppress(MemdError):  # links hold no text, and status reports a damaged file
        drop_links(brain.associations, note_id)
    record_erasure(brain, note_id, now)


def record_erasure(brain: BrainFolder, note_id: str, now: float) -> None:
    # A plain file's id comes from its path, and a later file there is a new note, which an erasure would hide.
    key = "erased_files" if is_plain_id(note_id) else "erasures"

    def record(erased: dict[str, Any]) -> None:
        others = (item for item in items(erased, key) if item.get("erased_id") != note_id)
        erased[key] = [*others, {"erased_id": note_id, "erased_date": timestamp(now), "reason": "purge"}]

    brain.erasures.update(record, {"version": 1, "erasures": []})


def drop_entries(brain: BrainFolder, note_id: str, now: float) -> None:
    set_archive_entry(brain, note_id, None)
    unlist(brain, note_id, now)


def unused_path(brain: BrainFolder, path: str, taken: Collection[str] = ()) -> str:
    stem, suffix = os.path.splitext(path)
    number = 1
    while path in taken or os.path.lexists(brain.root / path):
        number += 1
        path = f"{stem}-{number}{suffix}"
    return path


def set_archive_entry(brain: BrainFolder, note_id: str, entry: dict[str, Any] | None) -> None:
    def change(archive: dict[str, Any]) -> None:
        memories = archive["memories"] = members(archive, "memories")
        memories.pop(note_id, None)
        if entry:
            memories[note_id] = entry
        archive["archived_count"] = len(memories)

    brain.archive_index.update(change, {"version": 1, "memories": {}} if entry else None, shallow=True)


def _move(brain: BrainFolder, path: str, target: str) -> None:
    disk.move(brain.root / path, brain.root / target)
    _add_placeholder(brain, Path(path).parent)


def _add_placeholder(brain: BrainFolder, folder: Path) -> None:
    """Put a placeholder in an empty folder.

    Git takes a folder whose files have all moved for renamed, and sends another machine's new files after them.
    """
    if folder.parts and not is_memory_file(f"{folder}/"):  # the memory tool removes folders, and must find them empty
        with suppress(OSError):
            if not any((brain.root / folder).iterdir()):
                (brain.root / folder / _PLACEHOLDER).touch()


def _drop_empty_folders(brain: BrainFolder, path: str) -> None:
    for folder in Path(path).parents[:-2]:  # Brain's top folders stay
        both = [place for place in (folder, ARCHIVE / folder) if (brain.root / place).is_dir()]
        with suppress(OSError):
            if not any(name != _PLACEHOLDER for place in both for name in os.listdir(brain.root / place)):
                for place in both:
                    (brain.root / place / _PLACEHOLDER).unlink(missing_ok=True)
                    (brain.root / place).rmdir()
            elif len(both) > 1:
                for place in both:
                    _add_placeholder(brain, place)


def unlist(brain: BrainFolder, note_id: str, now: float) -> None:
    def drop_entry(index: dict[str, Any]) -> None:
        if members(index, "memories").pop(note_id, None):
            stamp_index(index, now)

    brain.index.update(drop_entry, shallow=True)
    _drop_items(JsonFile(brain.root / "review-queue.json"), "items", "memory_id", note_id)
    _drop_items(JsonFile(brain.root / "pinned.json"), "pins", "id", note_id)


def _drop_items(file: JsonFile, key: str, id_key: str, note_id: str) -> None:
    def drop(content: dict[str, Any]) -> None:
        content[key] = [item for item in items(content, key) if item.get(id_key) != note_id]

    if any(item.get(id_key) == note_id for item in items(file.read(), key)):
        file.update(drop)
