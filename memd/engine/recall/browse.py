"""Read records by id, or by the page."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import get_args

from memd.api import records as api
from memd.api.base import Filters
from memd.core.errors import MemdError
from memd.core.facts.entities import entities_in
from memd.core.kinds import ExtractKind
from memd.core.model import Note, Record
from memd.core.prompt.session import Depth
from memd.core.text.formatting import day
from memd.engine.app import App
from memd.engine.serializers import brief_view, fields_of
from memd.state.namespace import Namespace
from memd.state.validity import is_withdrawn, record_reading
from memd.store import extracts, messages

_MOST_LINKED = 10


def get(memory: App, params: api.Get) -> api.WholeRecord:
    space = memory.space(params.namespace)
    record = readable(space, params.id, memory.clock(), archived=params.archived)
    here = memory.projects.resolve(record.project, record=False)
    linked = linked_notes(memory, space, [record], lambda note: memory.projects.may_see(note.project, here))
    named = tuple(entity.name for entity in entities_in(record.text))
    record_reading(memory, space, params.session, [(record, Depth.WHOLE)])
    return api.WholeRecord(**fields_of(memory, space, record), linked=tuple(linked), entities=named)


def existing(space: Namespace, record_id: str) -> Record:
    if (record := space.record(record_id)) is None:
        raise MemdError("not_found", f"no record has the id {record_id!r}")
    return record


def readable(space: Namespace, record_id: str, now: float, *, archived: bool = False) -> Record:
    record = existing(space, record_id)
    if isinstance(record, Note) and record.expires_at and record.expired(now):
        raise MemdError("not_found", f"{record_id} expired on {day(record.expires_at)}")
    if record.archived and not archived:
        raise MemdError("not_found", f"{record_id} is archived")
    return record


def live_notes(space: Namespace, now: float) -> list[Note]:
    return [note for note in space.notes.values() if not is_withdrawn(note, now)]


def linked_notes(
    memory: App, space: Namespace, records: Iterable[Record], wanted: Callable[[Note], bool]
) -> list[api.Record]:
    now, found = memory.clock(), {}
    for record in records:
        for other, _ in sorted(space.linked_with(record.id, now).items(), key=lambda link: -link[1]):
            note = space.notes.get(other)
            visible = note and not (is_withdrawn(note, now) or note.low_trust)
            if note and visible and other not in found and wanted(note):
                found[other] = brief_view(memory, space, note, linked_to=record.id)
    return list(found.values())[:_MOST_LINKED]


def has_tags(note: Note, tags: Iterable[str]) -> bool:
    return {tag.casefold() for tag in tags} <= {tag.casefold() for tag in note.tags}


def time_range(filters: Filters) -> tuple[float, float]:
    return filters.since or 0.0, math.inf if filters.until is None else filters.until


def list_records(memory: App, params: api.List) -> api.Listed:
    space, now = memory.space(params.namespace), memory.clock()
    wanted = memory.projects.listing(params.project)
    since, until = time_range(params)
    found: list[Record] = [
        note
        for note in space.notes.values()
        if not params.session
        and (note.kind in params.kinds or not params.kinds)
        and (note.archived == params.archived and not note.expired(now))
        and (since <= note.time < until and has_tags(note, params.tags) and wanted(note.project))
    ]
    drawn_kinds = [kind for kind in params.kinds if kind in get_args(ExtractKind)]
    tables: list[Callable[[messages.Selection, int], tuple[Sequence[Record], int]]] = []
    if drawn_kinds and not params.tags:
        tables.append(partial(extracts.newest, space.database, drawn_kinds))
    if ("message" in params.kinds or (params.session and not drawn_kinds)) and not params.tags:
        tables.append(partial(messages.newest, space.database))
    # With nothing to merge, the database can skip to the page.
    skipped = params.offset if len(tables) == 1 and not found else 0
    start, total = params.offset - skipped, len(found)
    selection = messages.Selection(space.labels(wanted), params.session, since, until, params.archived, skipped)
    for newest in tables:
        rows, count = newest(selection, start + params.limit)
        found, total = [*found, *rows], total + count
    page = sorted(found, key=lambda record: -record.time)[start : start + params.limit]
    return api.Listed([brief_view(memory, space, record) for record in page], total)
