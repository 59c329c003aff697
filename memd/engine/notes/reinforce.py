"""Reinforcement: use makes a record stronger, and links it with those used alongside."""

from collections.abc import Collection, Sequence
from itertools import combinations

from memd.api import methods
from memd.api import upkeep as api
from memd.core.errors import MemdError
from memd.core.lifecycle import decay
from memd.core.lifecycle.reinforcement import in_other_domain, review_priority
from memd.core.lifecycle.validity import is_withdrawn
from memd.core.model import Note, Record
from memd.engine.handlers import Request, handles
from memd.engine.recall.browse import has_tags

_MOST_LINKED_AT_ONCE = 8  # more than that in one call is a sweep, not a shared use


@handles(methods.OBSERVE_MEMORY_USAGE)
def observe_memory_usage(request: Request, params: api.Observe) -> api.Observed:
    if not params.memory_ids and not params.tag:
        raise MemdError("invalid_params", "give `memory_ids`, or a `tag`")
    now, near = request.now, request.within(request.app.projects.resolve(params.project, params.cwd, record=False))
    found = request.viewer.records(params.memory_ids)
    named = [record for record in found.values() if not is_withdrawn(record, now)]
    tagged = [
        note
        for note in (near.viewer.live_notes() if params.tag else ())
        if has_tags(note, [params.tag or ""]) and note.id not in found
    ]
    if params.undo:
        _take_back(request, named)
        crossed, tagged = set[str](), []
    else:
        before = {record.id: request.usage.of(record) for record in named}
        crossed = use_together(near, named, params.context_tags)
        request.usage.last_observed |= {one.id: (before[one.id], request.usage.of(one)) for one in named}
    for note in tagged:
        crossed |= use_together(near, [note], params.context_tags)
    request.namespace.flush()
    results = []
    for record in (*named, *tagged):
        usage = request.usage.of(record)
        strength = decay.strength(record, usage, now)
        results.append(
            api.Reinforced(record.id, strength, usage.use_count, review_priority(strength), record.id in crossed)
        )
    used = {record.id for record in named}
    return api.Observed(results, [record_id for record_id in params.memory_ids if record_id not in used])


def _take_back(request: Request, records: Sequence[Record]) -> None:
    """Give records the use that they had before they were last observed. Links between them stay."""
    usage = request.usage
    for record in records:
        if record.id not in usage.last_observed or usage.last_observed[record.id][1] != usage.of(record):
            raise MemdError("conflict", f"{record.id} has been used since, or memd has restarted; nothing was undone")
    for record in records:
        usage.set_usage(record.id, usage.last_observed.pop(record.id)[0])
    usage.count("reinforcements", -len(records))


def use_together(request: Request, records: Sequence[Record], context_tags: Collection[str]) -> set[str]:
    """Reinforce and link records. Returns the ids of those that were used outside their own domain."""
    viewer, usage, crossed = request.viewer, request.usage, set()
    for record in records:
        elsewhere = bool(viewer.here and record.project) and not viewer.is_here(record.project)
        if elsewhere or (isinstance(record, Note) and in_other_domain(record.tags, context_tags)):
            crossed.add(record.id)
        usage.reinforce(record, request.now, cross_domain=record.id in crossed)
    if len(records) <= _MOST_LINKED_AT_ONCE:
        for one, other in combinations(records, 2):
            usage.link(one.id, other.id, request.now)
    usage.count("reinforcements", len(records))
    usage.count("cross_domain_uses", len(crossed))
    usage.note_day(request.now)
    return crossed
