"""Writes to a Brain folder, which Brain itself may be writing too.

Rules: a file is written before its index entry, keys that memd doesn't know are kept, both copies
of a field change together, and an index that doesn't parse is never replaced.
"""

import hashlib
import os
import re
import secrets
from collections.abc import Iterable, Mapping
from typing import Any

from memd import disk
from memd.core.errors import MemdError
from memd.core.lifecycle import decay
from memd.core.model import Note, Usage
from memd.core.text.decoding import decode_text, encode_like
from memd.core.text.terms import fold
from memd.sources import coerce
from memd.sources.brain import front_matter
from memd.sources.brain.entries import entry_of, fields_of, mirror_digest, stated_title, token_estimate
from memd.sources.brain.folder import BrainFolder
from memd.sources.brain.front_matter import timestamp
from memd.sources.brain.identity import is_plain_id
from memd.sources.brain.json_files import members
from memd.sources.brain.json_merge import MIRROR
from memd.sources.brain.note_conflicts import needs_verbatim, quotes_markers, resolved
from memd.sources.brain.note_files import ARCHIVE, VERBATIM, NoteFile
from memd.sources.brain.pins import record_pin

_BRAIN_MERGES_UNDER, _WORTH_TELLING = 0.6, 0.05  # strength


def new_id(date: str) -> str:
    return f"mem_{date.replace('-', '')}_{secrets.token_hex(3)}"


def free_path(brain: BrainFolder, folder: str, title: str) -> str:
    """An unused path for a new note.

    Its ending is random, since another machine may be writing a note of the same title.
    """
    while True:
        path = f"{folder}/{slug(title) or 'note'}-{secrets.token_hex(3)}.md"
        if not any(os.path.lexists(base / path) for base in (brain.root, brain.root / ARCHIVE)):
            return path


def slug(title: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", fold(title).lower())[:7])[:60].strip("-")


def create_note(brain: BrainFolder, note: Note, now: float, extra: Mapping[str, object] | None = None) -> None:
    """Write the file. The reconcile step that follows gives it its index entry."""
    ensure_index(brain, now)
    disk.write_atomically(
        brain.root / note.path, front_matter.render({**fields_of(note), **(extra or {})}, note.text).encode()
    )
    brain.files.written.add(note.path)
    if note.pinned:
        record_pin(brain, note.id, {**fields_of(note), "token_estimate": token_estimate(note.text)})


def ensure_index(brain: BrainFolder, now: float) -> None:
    """Create the index if there is none.

    Brain's installer skips a folder that exists, and Brain then fails without an index.
    """
    if obstacle := brain.obstacle():
        raise MemdError("storage", f"nothing was written, as {brain.root} {obstacle}")
    if brain.index.read() is None and not brain.index.fault:
        # Memories already there go in too, or the new index would hide them.
        add_entries(brain, [file for file in brain.files.scan([]).values() if file.brain_id and not file.archived], now)


def add_entries(brain: BrainFolder, files: Iterable[NoteFile], now: float) -> None:
    insert_entries(brain, {file.brain_id: entry_of(file) for file in files}, now)


def save_usage(brain: BrainFolder, usage: Mapping[str, Usage], now: float) -> None:
    """Save usage in the index alone, which Brain goes by: use must not make people's files change.

    Nor should it make a versioned folder change every hour, so it waits until Brain would misjudge a note.
    """
    entries = members(brain.index.read(), "memories")
    if not any(_looks_faded(members(entries, note_id), used, now) for note_id, used in usage.items()):
        return

    def save(index: dict[str, Any]) -> None:
        for note_id, used in usage.items():
            entry, last_used = members(members(index, "memories"), note_id), timestamp(used.last_used)
            if entry and str(entry.get("last_accessed", "")) < last_used:  # unless Brain has just used it too
                entry.update(
                    strength=used.strength,
                    decay_rate=used.decay_rate,
                    last_accessed=last_used,
                    access_count=used.use_count,
                )
                index["last_updated"] = timestamp(now)

    brain.index.update(save)


def _looks_faded(entry: dict[str, Any], used: Usage, now: float) -> bool:
    try:
        last_used = coerce.moment(entry.get("last_accessed")) or 0.0
    except ValueError:
        last_used = 0.0
    stated = Usage(coerce.number(entry.get("strength"), 0.0), coerce.number(entry.get("decay_rate"), 1.0), last_used)
    seems, really = (usage.strength * usage.decay_rate ** decay.idle_days(usage, now) for usage in (stated, used))
    return bool(entry) and seems < min(_BRAIN_MERGES_UNDER, really - _WORTH_TELLING)


def insert_entries(brain: BrainFolder, entries: Mapping[str, dict[str, Any]], now: float) -> None:
    def add(index: dict[str, Any]) -> None:
        listed = entries_in(brain, index)
        for note_id, entry in entries.items():
            listed.setdefault(note_id, entry)
        stamp_index(index, now)

    brain.index.update(add, empty_index(now), shallow=True)


def empty_index(now: float) -> dict[str, object]:
    return {"version": 2, "created": timestamp(now), "memories": {}}


def entries_in(brain: BrainFolder, index: dict[str, Any]) -> dict[str, Any]:
    """The map of entries itself, for `index` to be edited through."""
    if not isinstance(entries := index.setdefault("memories", {}), dict):
        raise MemdError("storage", f"{brain.index.path} was left alone: `memories` is not an object")
    return entries


def edit_note(
    brain: BrainFolder,
    note: Note,
    changes: Mapping[str, object],
    now: float,
    *,
    body: str | None = None,
    title: str | None = None,
) -> None:
    """Set fields (None removes one), in the file and in its index entry. The file keeps its encoding."""
    path = brain.root / note.path
    before = path.read_bytes()
    in_file = {**changes, "title": stated_title(title, body or note.text)} if title else changes
    if body is not None and (quotes_markers if is_plain_id(note.id) else needs_verbatim)(body):
        in_file = {**in_file, VERBATIM: True}
    text = resolved(decode_text(before))
    edited = front_matter.edit(text, in_file, body)
    after = encode_like(before, edited, note.path)
    mirrored, mirrored_after = (mirror_digest(front_matter.parse(one).fields) for one in (text, edited))
    in_index = dict(changes)
    if body is not None:
        in_index["token_estimate"] = token_estimate(body)
    if title is not None:
        in_index["title"] = title

    def change(index: dict[str, Any]) -> None:
        if not (entry := members(members(index, "memories"), note.id)):
            return
        entry = index["memories"][note.id] = entry | in_index
        if entry.get(MIRROR) == mirrored:
            entry[MIRROR] = mirrored_after
        for key in [key for key, value in in_index.items() if value is None]:
            del entry[key]
        if entry.get("content_hash") == hashlib.sha256(before).hexdigest():
            entry["content_hash"] = hashlib.sha256(after).hexdigest()
        stamp_index(index, now)

    refuse_damaged_index(brain)
    disk.write_atomically(path, after)
    brain.files.written.add(note.path)
    brain.index.update(change, shallow=True)
    if "pinned" in changes:
        record_pin(brain, note.id, members(members(brain.index.read(), "memories"), note.id))
    if body is not None or title is not None or "tags" in changes:
        drop_search_cache(brain)


def refuse_damaged_index(brain: BrainFolder) -> None:
    for file in (brain.index, brain.archive_index):
        file.read_patiently()
        if file.fault:
            raise MemdError("storage", f"nothing was changed; mend {file.path} first: {file.fault}")


def stamp_index(index: dict[str, Any], now: float) -> None:
    index.update(memory_count=len(members(index, "memories")), last_updated=timestamp(now))


def drop_search_cache(brain: BrainFolder) -> None:
    """Delete Brain's search cache. Brain doesn't notice edited text, but rebuilds this file when it is missing."""
    (brain.root / "search-index.json").unlink(missing_ok=True)
