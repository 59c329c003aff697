"""The two copies of a note's fields: its front matter, and its entry in Brain's index."""

import math
from collections.abc import Mapping
from typing import Any

from memd.core.model import Note, digest
from memd.core.text.formatting import title_of
from memd.sources import coerce
from memd.sources.brain.front_matter import timestamp
from memd.sources.brain.json_merge import MIRROR
from memd.sources.brain.note_conflicts import needs_verbatim
from memd.sources.brain.note_fields import OWN_SOURCE, note_from
from memd.sources.brain.note_files import VERBATIM, NoteFile

_FILE_ONLY_FIELDS = ("id", "recall_history", "source", VERBATIM)
_TRUST_FIELDS = ("quarantined", "quarantine_reasons", "sensitivity")
# What memd always changes in both copies. Use is counted in the index alone.
_MIRRORED = (
    *("type", "kind", "about", "origin", "created", "updated", "tags", "related", "cites", "encoding_context"),
    *("pinned", "pin_scope", "pin_priority", "stable", "expires_at", "valid_until", "valid_until_auto"),
    *("superseded_by", "supersedes", "consolidated_from"),
)


def is_own(file: NoteFile) -> bool:
    """Whether a memd wrote it, on whichever machine."""
    return file.fields.get("source") == OWN_SOURCE


def mirror_digest(fields: Mapping[str, object]) -> str:
    return digest(repr([fields.get(key) for key in _MIRRORED]))


def is_behind(entry: Mapping[str, object], file: NoteFile) -> bool:
    """Whether the entry was copied from other front matter, as when a merge or a race kept an older index."""
    return MIRROR in entry and is_own(file) and entry[MIRROR] != mirror_digest(file.fields)


def without_mirrored(entry: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in entry.items() if key not in (*_MIRRORED, MIRROR, "title", "token_estimate")}


def refreshed_entry(entry: Mapping[str, Any], file: NoteFile) -> dict[str, Any]:
    """A whole entry for `file`, with all that still holds of `entry`."""
    kept = {key: value for key, value in entry.items() if not key.startswith("archived_")}
    return entry_of(file) | (without_mirrored(kept) if is_behind(kept, file) else kept) | {"path": file.path}


def stated_title(title: str, text: str) -> str | None:
    """A title that is just the first line isn't written to the file, so that it changes with that line."""
    return None if title == title_of(text) else title


def fields_of(note: Note) -> dict[str, object]:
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
        "title": stated_title(note.title, note.text),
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
        VERBATIM: needs_verbatim(note.text) or None,
        "source": OWN_SOURCE,
        "encoding_context": made_in,
    }


def pin_fields(note: Note) -> dict[str, object]:
    project = note.pin_project or note.project_name
    scope = f"project:{project}" if project else "global"
    return {"pinned": True, "pin_scope": scope, "pin_priority": note.pin_priority}


def entry_of(file: NoteFile) -> dict[str, object]:
    note, _ = note_from(file.brain_id, file, {})
    entry = {key: value for key, value in fields_of(note).items() if value is not None}
    for key in _FILE_ONLY_FIELDS:
        entry.pop(key, None)
    entry["type"] = note.type or "learning"
    entry["cognitive_type"] = coerce.text(file.fields.get("cognitive_type")) or "semantic"
    entry["confidence"] = coerce.number(file.fields.get("confidence"), 0.7)
    entry["encoding_context"] = coerce.mapping(file.fields.get("encoding_context"))
    entry |= {key: file.fields[key] for key in _TRUST_FIELDS if key in file.fields}
    if "quarantined" in entry:
        entry["quarantined"] = coerce.flag(entry["quarantined"])
    if is_own(file):
        entry[MIRROR] = mirror_digest(file.fields)
    return {"title": note.title, "path": file.path, **entry, "token_estimate": token_estimate(file.body)}


def token_estimate(body: str) -> int:
    return math.ceil(len(body.encode("utf-16-le")) / 8)
