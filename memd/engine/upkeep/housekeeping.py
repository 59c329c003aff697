"""The small jobs of upkeep: tell Brain what was used, drop stale state, and back up."""

from memd.core.lifecycle.gc_policy import days_of_use
from memd.core.model import DAY
from memd.engine.app import App
from memd.sources.brain import writer
from memd.state.erase import delete_rows
from memd.state.namespace import Namespace
from memd.state.reconcile import reconcile_notes
from memd.store import backups, choices, sessions, tombstone_file

GRACE_DAYS = 30  # of use, for a deleted note's versions and usage, a faded link, and a session's deliveries
_BACKED_UP = "backed up"


def write_usage_back(memory: App, space: Namespace) -> None:
    """So that Brain doesn't archive what memd sees in use."""
    now = memory.clock()
    with space.writing:
        reconcile_notes(space, now)
        tracked = ((note, space.usage_of(note)) for note in space.notes.values())
        newer = {note.id: usage for note, usage in tracked if note.usage.last_used + 0.001 < usage.last_used <= now}
        if newer and not space.brain.index.fault:
            writer.save_usage(space.brain, newer, now)


def prune(memory: App, space: Namespace) -> None:
    now, days = memory.clock(), sorted(space.use.days)
    with space.writing:
        # With the whole folder missing, the versions may be all that is left.
        gone = [
            note_id
            for note_id, seen in space.ledger.items()
            if seen.gone_at and space.notes and days_of_use(days, seen.gone_at, now) >= GRACE_DAYS
        ]
        if gone:
            delete_rows(space, gone)
    past_days = [day for day in days if day * DAY <= now]
    if len(past_days) < GRACE_DAYS:
        return
    long_ago = past_days[-GRACE_DAYS] * DAY  # not `now`, which a wrong clock could put years ahead
    space.use.drop_faded_links(long_ago)
    if space is memory.own:
        memory.sessions.release(everything=True)
        with space.database.write() as write:
            sessions.delete_before(write, long_ago)


def back_up(memory: App, space: Namespace) -> None:
    now, kept = memory.clock(), memory.settings.upkeep.backups
    tombstone_file.save(space.database.path.parent, space.tombstones)  # with those of retention and imports
    last = choices.load(space.database, _BACKED_UP) or 0.0
    if kept and (abs(now - last) >= DAY or not backups.exist(space.database)):
        space.flush()
        backups.back_up(space.database, kept)
        with space.database.write() as write:
            choices.save(write, _BACKED_UP, now)
