"""`get` and `list`: read records by id, or by the page."""

import math
from collections.abc import Callable, Iterable

from memd.api import methods
from memd.api import records as api
from memd.api.base import Filters
from memd.core.facts.entities import entities_in
from memd.core.kinds import KINDS
from memd.core.lifecycle.validity import is_withdrawn
from memd.core.model import DAY, Extract, Message, Note, Record
from memd.core.prompt.session import Depth
from memd.engine.handlers import Request, handles
from memd.engine.recall.turns import turn_view
from memd.engine.serializers import brief_view, fields_of

_MOST_LINKED = 10


@handles(methods.GET)
def get(request: Request, params: api.Get) -> api.WholeRecord:
    record = request.viewer.record(params.id, archived=params.archived)
    linked = linked_notes(request.within(request.app.projects.resolve(record.project, record=False)), [record])
    named = tuple(entity.name for entity in entities_in(record.text))
    turns = request.viewer.turns([record.turn]) if isinstance(record, Message) and record.turn else []
    read = [record, *(message for turn in turns for message in (turn.request, turn.reply) if message)]
    request.deliver((one, Depth.WHOLE) for one in read)
    turn = turn_view(request.viewer, turns[0]) if turns else None
    whole = api.WholeRecord(**fields_of(request, record), linked=tuple(linked), entities=named, turn=turn)
    if not (params.peek or is_withdrawn(record, request.now)):
        _count_reading(request, record, as_use=params.use)
    return whole


def _count_reading(request: Request, record: Record, *, as_use: bool) -> None:
    usage = request.usage
    usage.mark_read([record] if isinstance(record, Note) else [], request.now)
    if as_use and request.now - usage.of(record).last_used >= DAY:
        usage.reinforce(record, request.now)
        usage.count("reinforcements")


def linked_notes(
    request: Request, records: Iterable[Record], wanted: Callable[[Record], bool] = lambda _: True
) -> list[api.Record]:
    found = {}
    for record in records:
        sections = request.viewer.linked_sections(record.id)
        for other, _ in sorted(request.viewer.links(record.id).items(), key=lambda link: -link[1]):
            note = request.viewer.find_note(other) or sections.get(other)
            # A daily note links to much, and must not come along with it.
            if not isinstance(note, Note | Extract) or (note.on_request and not getattr(record, "on_request", False)):
                continue
            if not (is_withdrawn(note, request.now) or note.low_trust or other in found) and wanted(note):
                found[other] = brief_view(request, note, linked_to=record.id)
    return list(found.values())[:_MOST_LINKED]


def has_tags(record: Note | Extract, tags: Iterable[str]) -> bool:
    """Whether it has every tag, or one nested in it."""
    return all(any(f"{own}/".casefold().startswith(f"{tag}/".casefold()) for own in record.tags) for tag in tags)


def tagged(request: Request, tags: Iterable[str]) -> list[Note | Extract]:
    labelled: list[Note | Extract] = [*request.viewer.notes(), *request.viewer.tagged_sections()]
    return [record for record in labelled if has_tags(record, tags)]


def time_range(filters: Filters) -> tuple[float, float]:
    return filters.since or 0.0, math.inf if filters.until is None else filters.until


@handles(methods.LIST)
def list_records(request: Request, params: api.List) -> api.Listed:
    viewer, (since, until) = request.viewer.only_here(), time_range(params)
    found: list[Record] = [
        note
        for note in (() if params.session else viewer.notes())
        if (note.kind in params.kinds or not params.kinds)
        and (note.archived == params.archived and not note.expired(request.now))
        and (since <= note.time < until and has_tags(note, params.tags))
    ]
    if params.tags and not params.session and ("document" in params.kinds or not params.kinds):
        sections = (one for one in viewer.tagged_sections() if has_tags(one, params.tags))
        found += [one for one in sections if one.archived == params.archived and since <= one.time < until]
    drawn: list[str] = [kind for kind in params.kinds if KINDS[kind].table == "extracts"]
    said = ["message"] if "message" in params.kinds or (params.session and not drawn) else []
    tables = [kinds for kinds in (drawn, said) if kinds and not params.tags]
    # With nothing to merge, the database can skip to the page.
    skipped = params.offset if len(tables) == 1 and not found else 0
    start, total = params.offset - skipped, len(found)
    filters = {"session": params.session, "since": since, "until": until, "archived": params.archived}
    for kinds in tables:
        rows, count = viewer.newest(kinds, start + params.limit, offset=skipped, **filters)
        found, total = [*found, *rows], total + count
    page = sorted(found, key=lambda record: -record.time)[start : start + params.limit]
    return api.Listed([brief_view(request, record) for record in page], total)
