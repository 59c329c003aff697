"""Write everything that a store holds as JSON Lines."""

import os
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import asdict

from memd import disk
from memd.api import methods
from memd.api import upkeep as api
from memd.core.errors import MemdError
from memd.core.model import SessionDetails
from memd.core.text.decoding import decode_text
from memd.core.text.sanitize import clean_values
from memd.engine.handlers import Request, handles
from memd.engine.serializers import absolute_path, printable
from memd.sources import export_file
from memd.sources.brain.identity import is_plain_id
from memd.sources.brain.json_files import members
from memd.sources.export_file import (
    DeletedLine,
    FolderLine,
    Header,
    Line,
    LinkLine,
    MessageLine,
    NoteLine,
    StateLine,
    UsageFields,
)
from memd.store import folders, session_details, versions


@handles(methods.EXPORT)
def export(request: Request, params: api.Transfer) -> api.Exported:
    path = absolute_path(params.path)
    if os.path.lexists(path):
        raise MemdError("conflict", f"{path} exists; an export overwrites nothing")
    if not path.parent.is_dir():
        raise MemdError("not_found", f"no such folder: {path.parent}")
    counts = api.Exported(0, 0)
    with request.namespace.write(), disk.replacing(path) as draft, draft.open("wb") as file:
        for line in _lines(request):
            file.write(export_file.encode(line))
            counts.notes += isinstance(line, NoteLine)
            counts.messages += isinstance(line, MessageLine)
    return counts


def _lines(request: Request) -> Iterator[Line]:
    yield Header(export_file.FORMAT)
    yield StateLine(request.namespace.tombstones, sorted(request.usage.days), dict(request.usage.counters))
    for root, folder in folders.load(request.database).items():
        yield FolderLine(printable(root), msgspec.to_builtins(folder))
    yield from _notes(request)
    for message in request.viewer.all_messages():
        fields = {name: value for name, value in asdict(message).items() if name != "seq"}
        yield MessageLine(**fields, **_use(request, message.id))
    for past in request.viewer.recorded_sessions():
        if (details := session_details.load(request.database, past.session)) != SessionDetails():
            yield export_file.SessionLine(past.session, details)
    for one, links in list(request.usage.links.items()):
        yield from (LinkLine((one, other), *link) for other, link in links.items() if one < other)


def _notes(request: Request) -> Iterator[NoteLine | DeletedLine]:
    brain = request.namespace.brain
    live, archived = members(brain.index.read(), "memories"), members(brain.archive_index.read(), "memories")
    for note_id, seen in request.namespace.locations.items():
        texts = [(old.number, old.time, old.text) for old in versions.history(request.database, note_id)]
        if seen.gone_at and texts:
            path = printable(seen.path)
            yield DeletedLine(id=note_id, path=path, project=seen.project, versions=texts, **_use(request, note_id))
        # What Brain's trust rules hide goes along, with the flags that hide it.
        listed = note_id in live or note_id in archived
        if seen.gone_at or not (request.viewer.find_note(note_id) or listed or is_plain_id(note_id)):
            continue
        file = brain.root / seen.path
        yield NoteLine(
            id=note_id,
            path=printable(seen.path),
            file=export_file.cleaned_file(decode_text(file.read_bytes())),
            modified=max(0.0, file.stat().st_mtime),
            entry=clean_values(members(live, note_id)),
            archive_entry=clean_values(members(archived, note_id)),
            edges=members(members(brain.associations.read(), "edges"), note_id),
            ours=seen.ours,
            dormant=seen.dormant,
            rivals=request.viewer.contestants(note_id),
            versions=texts,
            **_use(request, note_id),
        )


def _use(request: Request, record_id: str) -> dict[str, Any]:
    usage = request.usage.by_id.get(record_id)
    return {"usage": usage and UsageFields(**asdict(usage)), "unhelpful": request.usage.unhelpful.get(record_id, [])}
