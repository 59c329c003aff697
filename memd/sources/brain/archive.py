"""Archiving, restoring and erasing of notes. It follows Brain, so that both programs see the same.

Each function takes many notes, since every change to one of Brain's JSON files rewrites all of it.
"""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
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


def archive_notes(brain: BrainFolder, leaving: Sequence[tuple[Note, str]], now: float) -> None:
    """Move notes to the archive, each with its reason. Their links stay, so that restoring them loses nothing."""
    refuse_damaged_index(brain)
    live, moved = members(brain.index.read(), "memories"), {}
    try:
        with _moving(brain) as move:
            for note, reason in leaving:
                target = move(note.path, f"{ARCHIVE}/{note.path}")
                moved[note.id] = {
                    "title": note.title,
                    **members(live, note.id),
                    "path": note.path,
                    "archived_path": target,
                    "archived_date": timestamp(now),
                    "archived_reason": reason,
                }
    finally:
        set_archive_entries(brain, moved)
        unlist(brain, moved.keys(), now)


def restore_notes(brain: BrainFolder, notes: Sequence[Note], now: float) -> None:
    refuse_damaged_index(brain)
    paths = {}
    try:
        with _moving(brain) as move:
            for note in notes:
                live_path = note.path.removeprefix(f"{ARCHIVE}/")
                paths[note.id] = live_path if live_path == note.path else move(note.path, live_path)
    finally:
        _relist(brain, paths, now)


def _relist(brain: BrainFolder, paths: Mapping[str, str], now: float) -> None:
    shelved = members(brain.archive_index.read(), "memories")
    whole = {
        note_id: {key: value for key, value in entry.items() if not key.startswith("archived_")} | {"path": path}
        for note_id, path in paths.items()
        if "decay_rate"
        in (entry := members(shelved, note_id))  # Brain's own are partial, and get rebuilt from the file
    }

    def relist(index: dict[str, Any]) -> None:
        members(index, "memories").update(whole)
        stamp_index(index, now)

    if whole:
        brain.index.update(relist, shallow=True)
    for note_id, entry in whole.items():
        if entry.get("pinned"):
            record_pin(brain, note_id, entry)
    set_archive_entries(brain, dict.fromkeys(paths))


def amend_entries(brain: BrainFolder, changes: Mapping[str, Mapping[str, object]]) -> None:
    """Set fields (None removes one) by note, in whichever index lists it, and leave its file alone."""

    def amend(index: dict[str, Any]) -> None:
        listed = members(index, "memories")
        for note_id in changes.keys() & listed.keys():
            entry = listed[note_id] = {**members(listed, note_id), **changes[note_id]}
            for key in [key for key, value in changes[note_id].items() if value is None]:
                del entry[key]

    for file in (brain.index, brain.archive_index):
        if changes.keys() & members(file.read(), "memories").keys():
            file.update(amend, shallow=True)


def entries(brain: BrainFolder) -> dict[str, dict[str, object]]:
    """The entries of both indexes. They also describe notes that are hidden, or whose file is gone."""
    listed = {**members(brain.archive_index.read(), "memories"), **members(brain.index.read(), "memories")}
    return {note_id: coerce.mapping(entry) for note_id, entry in listed.items()}


def forgotten_on(brain: BrainFolder, time: float) -> set[str]:
    """The ids of the notes that `forget` archived on the day (UTC) of `time`."""
    date = timestamp(time).partition("T")[0]
    return {
        note_id
        for note_id, entry in entries(brain).items()
        if entry.get("archived_reason") == "forget" and str(entry.get("archived_date")).startswith(date)
    }


def erase_files(brain: BrainFolder, paths: Collection[str]) -> None:
    by_folder: dict[Path, set[str]] = {}
    for path in map(Path, paths):
        by_folder.setdefault(path.parent, set()).add(path.name)
    for folder, names in by_folder.items():
        stems = {name[:100] for name in names}
        found = (brain.root / folder).glob("*.tmp.*")
        drafts = [draft.name for draft in found if draft.name.rpartition(".tmp.")[0] in stems]  # that a crash left
        for name in (*drafts, *names):
            (brain.root / folder / name).unlink(missing_ok=True)
    for folder in {Path(path.removeprefix(f"{ARCHIVE}/")).parent for path in paths}:
        _drop_empty_folders(brain, folder)  # a folder's name may be the project's


def erase_notes(brain: BrainFolder, ids: Set[str], paths: Collection[str], now: float) -> None:
    refuse_damaged_index(brain)
    erase_files(brain, paths)
    drop_entries(brain, ids, now)
    drop_search_cache(brain)
    with suppress(MemdError):  # links hold no text, and status reports a damaged file
        drop_links(brain.associations, ids)
    record_erasures(brain, ids, now)


def record_erasures(brain: BrainFolder, ids: Set[str], now: float) -> None:
    # A plain file's id comes from its path, and a later file there is a new note, which an erasure would hide.
    plain = set(filter(is_plain_id, ids))
    facts = {"erased_date": timestamp(now), "reason": "purge"}

    def record(erased: dict[str, Any]) -> None:
        for key, its in (("erasures", ids - plain), ("erased_files", plain)):
            if its:
                others = [item for item in items(erased, key) if coerce.text(item.get("erased_id")) not in its]
                erased[key] = others + [{"erased_id": note_id, **facts} for note_id in sorted(its)]

    brain.erasures.update(record, {"version": 1, "erasures": []})


def drop_entries(brain: BrainFolder, ids: Set[str], now: float) -> None:
    set_archive_entries(brain, dict.fromkeys(ids))
    unlist(brain, ids, now)


def unused_path(brain: BrainFolder, path: str, taken: Collection[str] = ()) -> str:
    stem, suffix = os.path.splitext(path)
    number = 1
    while path in taken or os.path.lexists(brain.root / path):
        number += 1
        path = f"{stem}-{number}{suffix}"
    return path


def set_archive_entries(brain: BrainFolder, entries: Mapping[str, dict[str, Any] | None]) -> None:
    """Set entries of the archive's index. None removes one."""

    def change(archive: dict[str, Any]) -> None:
        memories = archive["memories"] = members(archive, "memories")
        for note_id, entry in entries.items():
            memories.pop(note_id, None)
            if entry:
                memories[note_id] = entry
        archive["archived_count"] = len(memories)

    if entries:
        empty = {"version": 1, "memories": {}} if any(entries.values()) else None
        brain.archive_index.update(change, empty, shallow=True)


@contextmanager
def _moving(brain: BrainFolder) -> Iterator[Callable[[str, str], str]]:
    """Yield a function that moves a file to an unused path, and returns that. Folders are synced once, at the end."""
    left, entered = set[str](), set[str]()

    def move(path: str, wanted: str) -> str:
        target = unused_path(brain, wanted)
        if (folder := os.path.dirname(target)) not in entered:
            disk.make_folder(brain.root / folder)
            entered.add(folder)
        os.rename(brain.root / path, brain.root / target)
        left.add(os.path.dirname(path))
        return target

    try:
        yield move
    finally:
        for folder in (*entered, *left):
            disk.sync(brain.root / folder)
        for folder in left:
            _add_placeholder(brain, Path(folder))


def _add_placeholder(brain: BrainFolder, folder: Path) -> None:
    """Put a placeholder in an empty folder.

    Git takes a folder whose files have all moved for renamed, and sends another machine's new files after them.
    """
    if folder.parts and not is_memory_file(f"{folder}/"):  # the memory tool removes folders, and must find them empty
        with suppress(OSError):
            if not any((brain.root / folder).iterdir()):
                (brain.root / folder / _PLACEHOLDER).touch()


def _drop_empty_folders(brain: BrainFolder, innermost: Path) -> None:
    for folder in (innermost, *innermost.parents)[:-2]:  # Brain's top folders stay
        both = [place for place in (folder, ARCHIVE / folder) if (brain.root / place).is_dir()]
        with suppress(OSError):
            if not any(name != _PLACEHOLDER for place in both for name in os.listdir(brain.root / place)):
                for place in both:
                    (brain.root / place / _PLACEHOLDER).unlink(missing_ok=True)
                    (brain.root / place).rmdir()
            elif len(both) > 1:
                for place in both:
                    _add_placeholder(brain, place)


def unlist(brain: BrainFolder, ids: Set[str], now: float) -> None:
    def drop(index: dict[str, Any]) -> None:
        listed = members(index, "memories")
        if [listed.pop(note_id) for note_id in ids if note_id in listed]:
            stamp_index(index, now)

    if ids:
        brain.index.update(drop, shallow=True)
        _drop_items(JsonFile(brain.root / "review-queue.json"), "items", "memory_id", ids)
        _drop_items(JsonFile(brain.root / "pinned.json"), "pins", "id", ids)


def _drop_items(file: JsonFile, key: str, id_key: str, ids: Set[str]) -> None:
    def drop(content: dict[str, Any]) -> None:
        content[key] = [item for item in items(content, key) if coerce.text(item.get(id_key)) not in ids]

    if any(coerce.text(item.get(id_key)) in ids for item in items(file.read(), key)):
        file.update(drop)
