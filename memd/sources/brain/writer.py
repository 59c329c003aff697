"""Change a Brain folder as a careful second writer.

Rules: a file is written before its index entry, keys that memd doesn't know are kept, both copies
of a field change together, and an index that doesn't parse is never replaced.
"""

import hashlib
import math
import re
import secrets
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from memd import disk
from memd.core.encodings import decode_text
from memd.core.errors import MemdError
from memd.core.model import Note, Usage
from memd.core.terms import fold
from memd.core.wording import day, title_of
from memd.sources import loose
from memd.sources.brain import front_matter
from memd.sources.brain.folder import BrainFolder
from memd.sources.brain.front_matter import timestamp
from memd.sources.brain.json_files import members
from memd.sources.brain.note_fields import OWN_SOURCE, note_from
from memd.sources.brain.note_files import ARCHIVE, NoteFile

_FILE_ONLY_FIELDS = ("id", "recall_history", "source")
_TRUST_FIELDS = ("quarantined", "quarantine_reasons", "sensitivity")


def new_id(now: float) -> str:
    return f"mem_{day(now).replace('-', '')}_{secrets.token_hex(3)}"


def free_path(brain: BrainFolder, folder: str, title: str) -> str:
    """A path that is unused on disk, in the index and in the archive."""
    entries = members(brain.index.read(), "memories").values()
    listed = {entry.get("path") for entry in entries if isinstance(entry, dict)}
    stem = f"{folder}/{slug(title) or 'note'}"
    path, number = f"{stem}.md", 1
    while path in listed or any(_taken(base / path) for base in (brain.root, brain.root / ARCHIVE)):
        number += 1
        path = f"{stem}-{number}.md"
    return path


def slug(title: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", fold(title).lower())[:7])[:60].strip("-")


def create_note(brain: BrainFolder, note: Note, now: float, extra: Mapping[str, object] | None = None) -> None:
    """Write the file. The reconcile step that follows gives it its index entry."""
    ensure_index(brain, now)
    disk.write_atomically(
        brain.root / note.path, front_matter.render({**_fields(note), **(extra or {})}, note.text).encode()
    )


def ensure_index(brain: BrainFolder, now: float) -> None:
    """Brain's installer skips a folder that exists, and Brain then fails without an index."""
    if brain.index.read() is None and not brain.index.fault:
        # Memories already there go in too, or the new index would hide them.
        add_entries(brain, [file for file in brain.files.scan([]).values() if file.brain_id and not file.archived], now)


def add_entries(brain: BrainFolder, files: Iterable[NoteFile], now: float) -> None:
    insert_entries(brain, {file.brain_id: _entry(file) for file in files}, now)


def save_usage(brain: BrainFolder, usage: Mapping[str, Usage], now: float) -> None:
    """In the index alone, which is the copy that Brain goes by: use must not make people's files change."""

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


def insert_entries(brain: BrainFolder, entries: Mapping[str, dict[str, Any]], now: float) -> None:
    def add(index: dict[str, Any]) -> None:
        if not isinstance(index.setdefault("memories", {}), dict):
            raise MemdError("storage", f"{brain.index.path} was left alone: `memories` is not an object")
        for note_id, entry in entries.items():
            index["memories"].setdefault(note_id, entry)
        stamp_index(index, now)

    brain.index.update(add, {"version": 2, "created": timestamp(now), "memories": {}})


def edit_note(
    brain: BrainFolder,
    note: Note,
    changes: Mapping[str, object],
    now: float,
    *,
    body: str | None = None,
    title: str | None = None,
) -> None:
    """Set fields (None removes one), in the file and in its index entry."""
    path = brain.root / note.path
    before = path.read_bytes()
    in_file = {**changes, "title": _stated_title(title, body or note.text)} if title else changes
    after = front_matter.edit(decode_text(before), in_file, body).encode()
    in_index = dict(changes)
    if body is not None:
        in_index["token_estimate"] = _token_estimate(body)
    if title is not None:
        in_index["title"] = title

    def change(index: dict[str, Any]) -> None:
        entry = members(members(index, "memories"), note.id)
        if not entry:
            return
        entry.update(in_index)
        for key in [key for key, value in in_index.items() if value is None]:
            del entry[key]
        if entry.get("content_hash") == hashlib.sha256(before).hexdigest():
            entry["content_hash"] = hashlib.sha256(after).hexdigest()
        stamp_index(index, now)

    refuse_damaged_index(brain)
    disk.write_atomically(path, after)
    brain.index.update(change)
    if body is not None or title is not None or "tags" in changes:
        drop_search_cache(brain)


def refuse_damaged_index(brain: BrainFolder) -> None:
    for file in (brain.index, brain.archive_index):
        file.read()
        if file.fault:
            raise MemdError("storage", f"nothing was changed; mend {file.path} first: {file.fault}")


def stamp_index(index: dict[str, Any], now: float) -> None:
    index.update(memory_count=len(members(index, "memories")), last_updated=timestamp(now))


def drop_search_cache(brain: BrainFolder) -> None:
    """Brain doesn't notice edited text, but rebuilds this file when it is missing."""
    (brain.root / "search-index.json").unlink(missing_ok=True)


def _taken(path: Path) -> bool:
    return path.exists() or path.is_symlink()


def _stated_title(title: str, text: str) -> str | None:
    """A title that is just the first line isn't written to the file, so that it changes with that line."""
    return None if title == title_of(text) else title


def _fields(note: Note) -> dict[str, object]:
    made_in = {
        "project": note.project_name,
        "topics": list(note.context.topics),
        "task_type": note.context.task_type,
        "agent": "memd",
    }
    if note.project != note.project_name:
        made_in["project_key"] = note.project
    valid_until = note.valid_until or note.expires_at  # Brain demotes what it can't expire
    return {
        "id": note.id,
        "type": note.type,
        "cognitive_type": "semantic",
        "created": timestamp(note.time),
        "last_accessed": timestamp(note.usage.last_used),
        "access_count": note.usage.use_count,
        "recall_history": [],
        "strength": note.usage.strength,
        "decay_rate": note.usage.decay_rate,
        "salience": note.salience,
        "confidence": 0.9 if note.origin == "user" else 0.7,
        **(pin_fields(note) if note.pinned else {}),
        "stable": note.stable or None,
        "origin": note.origin,
        "kind": None if note.kind == "note" else note.kind,
        "title": _stated_title(note.title, note.text),
        "about": note.about or None,
        "expires_at": timestamp(note.expires_at) if note.expires_at else None,
        "valid_until": timestamp(valid_until) if valid_until else None,
        "valid_until_auto": note.valid_until_auto or None,
        "updated": timestamp(note.updated) if note.updated else None,
        "superseded_by": note.superseded_by or None,
        "supersedes": list(note.supersedes) or None,
        "consolidated_from": list(note.summarises) or None,
        "cites": list(note.cites) or None,
        "tags": list(note.tags),
        "related": list(note.related),
        "source": OWN_SOURCE,
        "encoding_context": made_in,
    }


def pin_fields(note: Note) -> dict[str, object]:
    project = note.pin_project or note.project_name
    scope = f"project:{project}" if project else "global"
    return {"pinned": True, "pin_scope": scope, "pin_priority": note.pin_priority}


def _entry(file: NoteFile) -> dict[str, object]:
    note, _ = note_from(file.brain_id, file, {})
    entry = {key: value for key, value in _fields(note).items() if value is not None}
    for key in _FILE_ONLY_FIELDS:
        del entry[key]
    entry["type"] = note.type or "learning"
    entry["cognitive_type"] = loose.text(file.fields.get("cognitive_type")) or "semantic"
    entry["confidence"] = loose.number(file.fields.get("confidence"), 0.7)
    entry["encoding_context"] = loose.mapping(file.fields.get("encoding_context"))
    entry |= {key: file.fields[key] for key in _TRUST_FIELDS if key in file.fields}
    if "quarantined" in entry:
        entry["quarantined"] = loose.flag(entry["quarantined"])
    return {"title": note.title, "path": file.path, **entry, "token_estimate": _token_estimate(file.body)}


def _token_estimate(body: str) -> int:
    return math.ceil(len(body.encode("utf-16-le")) / 8)
