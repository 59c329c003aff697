"""Garbage collection, which archives, and the review that comes before it."""

from collections.abc import Mapping

from memd.api import upkeep as api
from memd.core.lifecycle import decay
from memd.core.lifecycle.gc_policy import days_of_use, exempt, falls_under
from memd.core.lifecycle.reinforcement import review_priority
from memd.core.model import DAY, Note
from memd.engine.app import App
from memd.engine.forget.archive import is_ours, retire
from memd.engine.recall.browse import live_notes
from memd.engine.serializers import fields_of
from memd.state.namespace import Namespace
from memd.state.reconcile import reconcile_notes
from memd.store import versions

_AT_ONCE = 25  # notes, so that other writers get their turn
_WORTH_REVIEW = 0.35


def gc(memory: App, params: api.Gc) -> api.Collected:
    return collect(memory, memory.space(params.namespace), dry_run=params.dry_run)


def collect(memory: App, space: Namespace, *, dry_run: bool) -> api.Collected:
    now, settings = memory.clock(), memory.settings.upkeep
    retired: list[api.Retired] = []
    while True:
        with space.writing:
            reconcile_notes(space, now)
            faded = faded_for(space, settings.gc_threshold, now, versions.last_edits(space.database))
            taken = {note.id for note in retired}  # so that one which comes straight back can't keep this going
            due = [note for note, days in faded if days >= settings.gc_days and note.id not in taken]
            step = due if dry_run else due[:_AT_ONCE]
            retired += [_retired(memory, space, note, now) for note in step]
            if dry_run or not step:
                return api.Collected(dry_run, retired, len(faded) - len(due))
            retire(space, step, "faded", now)
        memory.check_running()
        memory.foreground.step_aside()


def faded_for(
    space: Namespace, threshold: float, now: float, edits: Mapping[str, float] | None = None
) -> list[tuple[Note, int]]:
    """The notes under `threshold`, each with the days of use that it has been so since it was found or edited."""
    days, faded = sorted(space.use.days), []
    for note in live_notes(space, now):
        if not exempt(note) and (since := falls_under(space.usage_of(note), threshold)) < now:
            seen = space.ledger.get(note.id)
            touched = max(seen.first_seen if seen else now, (edits or {}).get(note.id, 0.0))
            faded.append((note, days_of_use(days, max(since, touched), now)))
    return faded


def review(memory: App, params: api.Review) -> api.Reviewed:
    space, now = memory.space(params.namespace), memory.clock()
    visible = memory.projects.listing(params.project)
    notes = [
        note for note, _ in faded_for(space, _WORTH_REVIEW, now) if visible(note.project) and not note.outdated(now)
    ]
    notes.sort(key=lambda note: decay.strength(note, space.usage_of(note), now))
    fading = []
    for note in notes[: params.limit]:
        fields = fields_of(memory, space, note, (0, 1000))
        left = (falls_under(space.usage_of(note), memory.settings.upkeep.gc_threshold) - now) / DAY
        priority = review_priority(fields["strength"])
        fading.append(api.Fading(**fields, review_priority=priority, days_left=min(36_500.0, max(0.0, left))))
    return api.Reviewed(fading)


def _retired(memory: App, space: Namespace, note: Note, now: float) -> api.Retired:
    title = note.title if memory.projects.may_see(note.project, None) else "(in an isolated project)"
    strength = decay.strength(note, space.usage_of(note), now)
    return api.Retired(note.id, title, strength, "archive" if is_ours(space, note) else "dormant")
