"""The small jobs of upkeep: tell Brain what was used, drop stale state, and back up."""

from memd.core.lifecycle.gc_policy import days_of_use
from memd.core.model import DAY
from memd.engine.request import Request
from memd.sources.brain.writer import save_usage
from memd.store import backups, choices, sessions, tombstone_file

GRACE_DAYS = 30  # of use, for a deleted note's versions and usage, a faded link, and a session's deliveries
_BACKED_UP = "backed up"


def write_usage_back(request: Request) -> None:
    """Copy usage into Brain's index, so that Brain doesn't archive what memd sees in use."""
    now = request.now
    with request.namespace.write() as writer:
        tracked = ((note, request.usage.of(note)) for note in request.viewer.notes())
        newer = {note.id: usage for note, usage in tracked if note.usage.last_used + 0.001 < usage.last_used <= now}
        if newer and not request.namespace.brain.index.fault:
            save_usage(writer.brain, newer, now)


def prune(request: Request) -> None:
    now, days = request.now, sorted(request.usage.days)
    with request.namespace.write(scan=False) as writer:
        # With the whole folder missing, the versions may be all that is left.
        any_left = bool(request.viewer.notes())
        gone = [
            note_id
            for note_id, seen in request.namespace.locations.items()
            if seen.gone_at and any_left and days_of_use(days, seen.gone_at, now) >= GRACE_DAYS
        ]
        if gone:
            writer.delete(gone)
    past_days = [day for day in days if day * DAY <= now]
    if len(past_days) < GRACE_DAYS:
        return
    long_ago = past_days[-GRACE_DAYS] * DAY  # not `now`, which a wrong clock could put years ahead
    request.usage.drop_faded_links(long_ago)
    request.namespace.sessions.release(everything=True)
    with request.namespace.write(scan=False) as writer, writer.transaction() as write:
        sessions.delete_before(write, long_ago)


def back_up(request: Request) -> None:
    now, kept = request.now, request.settings.upkeep.backups
    tombstone_file.save(request.namespace.folder, request.namespace.tombstones)  # with those of retention and imports
    last = choices.load(request.database, _BACKED_UP) or 0.0
    if kept and (abs(now - last) >= DAY or not backups.exist(request.database)):
        request.namespace.flush()
        backups.back_up(request.database, kept)
        with request.namespace.write(scan=False) as writer:
            writer.save_choice(_BACKED_UP, now)
