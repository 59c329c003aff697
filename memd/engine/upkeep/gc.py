"""Garbage collection, which archives, and the review that comes before it."""

from collections.abc import Mapping

from memd.api import methods
from memd.api import upkeep as api
from memd.core.lifecycle import decay
from memd.core.lifecycle.gc_policy import days_of_use, exempt, falls_under
from memd.core.lifecycle.reinforcement import review_priority
from memd.core.model import DAY, Note
from memd.engine.handlers import Request, handles
from memd.engine.serializers import fields_of
from memd.engine.upkeep.fading import record_departure
from memd.store import versions

_FEWEST_AT_ONCE, _MOST_STEPS = 25, 4
_WORTH_REVIEW = 0.35


@handles(methods.GC)
def gc(request: Request, params: api.Gc) -> api.Collected:
    dry_run, settings = params.dry_run, request.settings.upkeep
    retired: list[api.Retired] = []
    while True:
        with request.namespace.write() as writer:
            faded = faded_for(request, settings.gc_threshold, versions.last_edits(request.database))
            taken = {note.id for note in retired}  # so that one which comes straight back can't keep this going
            due = [note for note, days in faded if days >= settings.gc_days and note.id not in taken]
            step = due if dry_run else due[: notes_per_step(request)]
            retired += [_retired(request, note) for note in step]
            if dry_run or not step:
                return api.Collected(dry_run, retired, len(faded) - len(due))
            record_departure(request, writer, step)
            writer.retire(step, "faded")
        request.app.pause()


def notes_per_step(request: Request) -> int:
    """How many notes to retire before other writers get a turn. A step looks at every note, so steps must be few."""
    return max(_FEWEST_AT_ONCE, len(request.namespace.locations) // _MOST_STEPS + 1)


def faded_for(request: Request, threshold: float, edits: Mapping[str, float] | None = None) -> list[tuple[Note, int]]:
    """The notes under `threshold`, each with the days of use that it has been so since it was found or edited."""
    now, days, faded = request.now, sorted(request.usage.days), []
    for note in request.viewer.live_notes():
        if not exempt(note) and (since := falls_under(request.usage.since_read(note), threshold)) < now:
            seen = request.namespace.locations.get(note.id)
            touched = max(seen.first_seen if seen else now, (edits or {}).get(note.id, 0.0))
            faded.append((note, days_of_use(days, max(since, touched), now)))
    return faded


def soon_archived(request: Request) -> list[Note]:
    """The notes whose last days before GC are running, the next to go first."""
    settings = request.settings.upkeep
    faded = faded_for(request, settings.gc_threshold) if settings.gc else []
    return [note for note, _ in sorted(faded, key=lambda pair: -pair[1]) if not note.outdated(request.now)]


@handles(methods.REVIEW)
def review(request: Request, params: api.Review) -> api.Reviewed:
    now, visible = request.now, request.viewer.only_here().sees
    notes = [note for note, _ in faded_for(request, _WORTH_REVIEW) if visible(note.project) and not note.outdated(now)]
    notes.sort(key=lambda note: decay.strength(note, request.usage.of(note), now))
    fading = []
    for note in notes[: params.limit]:
        fields = fields_of(request, note, (0, 1000))
        left = (falls_under(request.usage.since_read(note), request.settings.upkeep.gc_threshold) - now) / DAY
        priority = review_priority(fields["strength"])
        fading.append(api.Fading(**fields, review_priority=priority, days_left=min(36_500.0, max(0.0, left))))
    return api.Reviewed(fading)


def _retired(request: Request, note: Note) -> api.Retired:
    title = note.title if request.viewer.within(None).sees(note.project) else "(in an isolated project)"
    strength = decay.strength(note, request.usage.of(note), request.now)
    ours = (location := request.namespace.locations.get(note.id)) and location.ours
    return api.Retired(note.id, title, strength, "archive" if ours else "dormant")
