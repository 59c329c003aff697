"""Write everything that a store holds, or one project's part of it, as JSON Lines."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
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
from memd.sources import coerce, export_file
from memd.sources.brain import front_matter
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
from memd.state.projects import Project
from memd.store import folders, session_details, versions

_LINK_FIELDS = ("related", "supersedes", "superseded_by", "consolidated_from")


@handles(methods.EXPORT)
def export(request: Request, params: api.Transfer) -> api.Exported:
    path = absolute_path(params.path)
    if os.path.lexists(path):
        raise MemdError("conflict", f"{path} exists; an export overwrites nothing")
    if not path.parent.is_dir():
        raise MemdError("not_found", f"no such folder: {path.parent}")
    counts, project = api.Exported(0, 0), _project_of(request, params.project)
    with request.namespace.write(), disk.replacing(path) as draft, draft.open("wb") as file:
        for line in _project_lines(request, project) if project else _lines(request):
            file.write(export_file.encode(line))
            counts.notes += isinstance(line, NoteLine)
            counts.messages += isinstance(line, MessageLine)
        if project and not (counts.notes or counts.messages):
            raise MemdError("not_found", f"no note or message has the project {params.project!r}")
    return counts


def _project_of(request: Request, named: str | None) -> Project | None:
    if named is None:
        return None
    if (project := request.app.projects.resolve(named, record=False)) is None:
        raise MemdError("invalid_params", "`project` is empty")
    if len(keys := request.app.projects.namesakes(named)) > 1:
        raise MemdError("conflict", f"{named!r} names several projects; give one's key: {', '.join(keys)}")
    return project


def _project_lines(whole: Request, project: Project) -> Iterator[Line]:
    """One project's lines. Global records stay behind, as do links that lead out and the state of the whole store."""
    request = replace(whole, viewer=whole.viewer.within(project).only_here())
    ids = {note.id for note in request.viewer.notes()} | {
        note_id
        for note_id, seen in request.namespace.locations.items()
        if not whole.viewer.find_note(note_id) and request.viewer.is_here(seen.project)
    }
    for line in _lines(request):
        match line:
            case NoteLine() if line.id in ids:
                _cut_links(line, ids)
                yield line
            case MessageLine():
                ids.add(line.id)
                yield line
            case export_file.SessionLine():  # a title may come from any part of its session
                if all(request.viewer.is_here(said.project) for said in whole.viewer.session(line.session)):
                    yield line
            case FolderLine() if line.facts["key"] in project.keys:
                yield line
            case DeletedLine() if line.id in ids:
                yield line
            case LinkLine() if ids.issuperset(line.ids):
                yield line
            case Header():
                yield line


def _cut_links(line: NoteLine, ids: set[str]) -> None:
    """Take every id that isn't among `ids` out of a note's links, in its file and its index entries."""

    def cut(fields: Mapping[str, object]) -> dict[str, object]:
        named = {key: coerce.texts(fields.get(key)) for key in _LINK_FIELDS}
        return {
            key: [one for one in its if one in ids] or None for key, its in named.items() if not ids.issuperset(its)
        }

    line.edges = {other: edge for other, edge in line.edges.items() if other in ids}
    line.rivals = [rival for rival in line.rivals if not rival or rival in ids]
    for entry in (line.entry, line.archive_entry):
        for key, kept in cut(entry).items():
            del entry[key]
            entry.update({key: kept} if kept else {})
    if changes := cut(coerce.mapping(front_matter.parse(line.file).fields)):
        line.file = front_matter.edit(line.file, changes)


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
        if note_id in request.namespace.being_purged:
            continue
        kept = versions.history(request.database, note_id)
        texts = [(old.number, old.time, old.text) for old in kept]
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
            version_labels=[(old.number, old.title, [*old.tags]) for old in kept if old.title],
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
