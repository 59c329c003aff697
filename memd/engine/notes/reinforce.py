"""Use makes a record stronger, and links it with those used alongside."""

from collections.abc import Collection, Sequence
from itertools import combinations

from memd.api import upkeep as api
from memd.core.errors import MemdError
from memd.core.lifecycle import decay
from memd.core.lifecycle.reinforcement import in_other_domain, reinforced, review_priority
from memd.core.model import Note, Record
from memd.engine.app import App
from memd.engine.recall.browse import has_tags, live_notes
from memd.state.namespace import Namespace
from memd.state.projects import Project
from memd.state.validity import is_withdrawn

_MOST_LINKED_AT_ONCE = 8  # more than that in one call is a sweep, not a shared use


def observe_memory_usage(memory: App, params: api.Observe) -> api.Observed:
    space, now = memory.space(params.namespace), memory.clock()
    if not params.memory_ids and not params.tag:
        raise MemdError("invalid_params", "give `memory_ids`, or a `tag`")
    here = memory.projects.resolve(params.project, params.cwd, record=False)
    found = space.records(params.memory_ids)
    named = [record for record in found.values() if not is_withdrawn(record, now)]
    tagged = [
        note
        for note in (live_notes(space, now) if params.tag else ())
        if has_tags(note, [params.tag or ""]) and note.id not in found and memory.projects.may_see(note.project, here)
    ]
    crossed = use_together(memory, space, named, params.context_tags, here)
    for note in tagged:
        crossed |= use_together(memory, space, [note], params.context_tags, here)
    space.flush()
    results = []
    for record in (*named, *tagged):
        usage = space.usage_of(record)
        strength = decay.strength(record, usage, now)
        results.append(
            api.Reinforced(record.id, strength, usage.use_count, review_priority(strength), record.id in crossed)
        )
    used = {record.id for record in named}
    return api.Observed(results, [record_id for record_id in params.memory_ids if record_id not in used])


def use_together(
    memory: App, space: Namespace, records: Sequence[Record], context_tags: Collection[str], here: Project | None
) -> set[str]:
    """Returns the ids that were used outside their own domain."""
    now, crossed = memory.clock(), set()
    with space.use.lock:
        for record in records:
            elsewhere = bool(here and record.project) and not memory.projects.belongs(record.project, here)
            if elsewhere or (isinstance(record, Note) and in_other_domain(record.tags, context_tags)):
                crossed.add(record.id)
            space.use.set_usage(record.id, reinforced(space.usage_of(record), now, cross_domain=record.id in crossed))
        if len(records) <= _MOST_LINKED_AT_ONCE:
            for one, other in combinations(records, 2):
                space.use.link(one.id, other.id, now)
    space.use.count("reinforcements", len(records))
    space.use.count("cross_domain_uses", len(crossed))
    space.use.note_day(now)
    return crossed
