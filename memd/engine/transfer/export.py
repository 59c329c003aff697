"""Write everything that a store holds as JSON Lines."""

import os
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import asdict

from memd import disk
from memd.api import upkeep as api
from memd.core.errors import MemdError
from memd.core.text.decoding import decode_text
from memd.core.text.sanitize import clean_values
from memd.engine.app import App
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
from memd.state.namespace import Namespace
from memd.state.reconcile import reconcile_notes
from memd.store import folders, messages, versions

_AT_ONCE = 2000  # messages


def export(memory: App, params: api.Transfer) -> api.Exported:
    space, path = memory.space(params.namespace), absolute_path(params.path)
    if os.path.lexists(path):
        raise MemdError("conflict", f"{path} exists; an export overwrites nothing")
    if not path.parent.is_dir():
        raise MemdError("not_found", f"no such folder: {path.parent}")
    counts = api.Exported(0, 0)
    with space.writing, disk.replacing(path) as draft, draft.open("wb") as file:
        reconcile_notes(space, memory.clock())
        for line in _lines(space):
            file.write(export_file.encode(line))
            counts.notes += isinstance(line, NoteLine)
            counts.messages += isinstance(line, MessageLine)
    return counts


def _lines(space: Namespace) -> Iterator[Line]:
    yield Header(export_file.FORMAT)
    yield StateLine(space.tombstones, sorted(space.use.days), dict(space.use.counters))
    for root, folder in folders.load(space.database).items():
        yield FolderLine(printable(root), msgspec.to_builtins(folder))
    yield from _notes(space)
    ids = [record_id for record_id, _, _ in messages.states(space.database)]
    for at in range(0, len(ids), _AT_ONCE):
        for message in messages.by_ids(space.database, ids[at : at + _AT_ONCE]):
            fields = {name: value for name, value in asdict(message).items() if name != "seq"}
            yield MessageLine(**fields, **_use(space, message.id))
    for one, links in list(space.use.links.items()):
        yield from (LinkLine((one, other), *link) for other, link in links.items() if one < other)


def _notes(space: Namespace) -> Iterator[NoteLine | DeletedLine]:
    brain = space.brain
    live, archived = members(brain.index.read(), "memories"), members(brain.archive_index.read(), "memories")
    for note_id, seen in space.ledger.items():
        texts = [(old.number, old.time, old.text) for old in versions.history(space.database, note_id)]
        if seen.gone_at and texts:
            path = printable(seen.path)
            yield DeletedLine(id=note_id, path=path, project=seen.project, versions=texts, **_use(space, note_id))
        # What Brain's trust rules hide goes along, with the flags that hide it.
        listed = note_id in live or note_id in archived
        if seen.gone_at or not (note_id in space.notes or listed or is_plain_id(note_id)):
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
            rivals=sorted(space.contests.get(note_id, ())),
            versions=texts,
            **_use(space, note_id),
        )


def _use(space: Namespace, record_id: str) -> dict[str, Any]:
    usage = space.use.usage.get(record_id)
    return {"usage": usage and UsageFields(**asdict(usage)), "unhelpful": space.use.unhelpful.get(record_id, [])}
