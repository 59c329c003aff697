"""Records, problems and paths in the shapes that callers get."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from memd.api import records as api
from memd.core.errors import MemdError
from memd.core.lifecycle import decay
from memd.core.model import Extract, Message, Note, Problem, Record, digest
from memd.core.text.chunking import Span
from memd.engine.request import Request

_LONGEST_WHOLE = 4000  # characters; a longer record comes as one passage, except from `get`
_MOST_PROBLEMS = 200


def fields_of(request: Request, record: Record, span: Span | None = None) -> dict[str, Any]:
    """The fields of `api.Record`. With `span`, a long text is cut to that passage."""
    now, usage = request.now, request.usage.of(record)
    partial = span is not None and len(record.text) > _LONGEST_WHOLE
    name = project_name(request, record)
    fields = {
        "id": record.id,
        "kind": record.kind,
        "text": record.text[span[0] : span[1]].strip() if span and partial else record.text,
        "partial": partial,
        "time": record.time,
        "strength": round(decay.strength(record, usage, now), 4),
        "decay_rate": usage.decay_rate if decay.fades(record) else None,
        "project": name,
        "project_key": record.project if record.project != name else "",
        "use_count": usage.use_count,
        "last_used": usage.last_used if usage.use_count else None,
        "archived": record.archived,
    }
    if isinstance(record, Message):
        return fields | _said(record) | {"outcome": record.outcome}
    if isinstance(record, Extract):
        return fields | _drawn(request, record)
    return fields | {
        "title": record.title,
        "path": printable(request.namespace.brain.root / record.path),
        "type": record.type,
        "tags": record.tags,
        "topics": record.context.topics,
        "task_type": record.context.task_type,
        "origin": record.origin,
        "expires_at": record.expires_at,
        "pinned": record.pinned,
        "low_trust": record.low_trust,
        "outdated": record.outdated(now),
        "superseded_by": record.superseded_by,
        "supersedes": record.supersedes,
        "summarises": record.summarises,
        "about": record.about,
        "version": edit_version(record),
        "contested": bool(rivals := request.viewer.rivals(record.id)),
        "contested_by": tuple(filter(None, rivals)),
    }


def edit_version(note: Note) -> str:
    """What `if_version` is compared with."""
    return digest(note.text, note.title, *note.tags)


def _said(message: Message) -> dict[str, Any]:
    where = {"session": message.session, "message": message.source_id or message.id}
    in_turn = {"part": message.part, "turn_id": message.turn, "branch": message.branch, "rewound": message.rewound}
    return (
        where
        | in_turn
        | {"role": message.role, "name": message.name, "agent": message.agent, "outdated": message.outdated}
    )


def _drawn(request: Request, extract: Extract) -> dict[str, Any]:
    message = request.viewer.find(extract.source) if extract.kind == "fact" else None
    return (_said(message) if isinstance(message, Message) else {}) | {
        "title": extract.title,
        "type": extract.type,
        "path": extract.source if extract.kind in ("document", "team_note") else "",
        "tags": extract.tags,
        "source": source_of(extract),
        "low_trust": extract.low_trust,
    }


def source_of(extract: Extract) -> str:
    return f"{extract.source} > {extract.title}" if extract.kind == "document" and extract.title else extract.source


def brief_view(request: Request, record: Record, **extra: Any) -> api.Record:
    return api.Record(**fields_of(request, record, (0, _LONGEST_WHOLE)), **extra)


def project_name(request: Request, record: Record) -> str:
    name = request.app.projects.name(record.project)
    return record.project_name or name if isinstance(record, Note) and name == record.project else name


def problem_views(problems: Iterable[Problem]) -> list[api.Problem]:
    return [api.Problem(printable(found.path), printable(found.cause)) for found in problems][:_MOST_PROBLEMS]


def printable(path: str | os.PathLike[str]) -> str:
    """File names need not be UTF-8, but strings on the wire must be."""
    return os.fsencode(path).decode(errors="backslashreplace")


def absolute_path(given: str) -> Path:
    """The daemon has no working folder of the caller's to resolve a relative one against."""
    path = Path(os.path.normpath(given if "\0" in given else os.path.expanduser(given)))
    if not path.is_absolute() or "\0" in given:
        raise MemdError("invalid_params", f"{given!r} is not an absolute path")
    return path
