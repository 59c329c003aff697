"""What is about to leave recall and what lately has, for `status` and the briefing."""

from typing import NamedTuple

import msgspec

from memd.core.lifecycle.gc_policy import days_of_use
from memd.core.model import Note
from memd.engine.request import Request
from memd.state.writer import Writer
from memd.store import choices

_DEPARTURES = "departures"
_TOLD_FOR = 14  # days of use


class Departure(NamedTuple):
    """What one pass of upkeep took out of recall."""

    time: float
    note_ids: list[str]
    sessions: int


def record_departure(request: Request, writer: Writer, notes: list[Note], sessions: int = 0) -> None:
    known, new = _departures(request), Departure(request.now, [note.id for note in notes], sessions)
    if known and known[-1].time == new.time:
        new = Departure(new.time, known[-1].note_ids + new.note_ids, known.pop().sessions + sessions)
    writer.save_choice(_DEPARTURES, [*known, new])


def lately_archived(request: Request) -> list[Note]:
    """The notes that GC took in the last days of use and that are still archived, the latest first."""
    ids = dict.fromkeys(note_id for departure in reversed(_departures(request)) for note_id in departure.note_ids)
    return [note for note in map(request.viewer.find_note, ids) if note and note.archived]


def sessions_lately_removed(request: Request) -> int:
    return sum(departure.sessions for departure in _departures(request))


def _departures(request: Request) -> list[Departure]:
    known = msgspec.convert(choices.load(request.database, _DEPARTURES) or [], list[Departure])
    days = sorted(request.usage.days) if known else []
    return [departure for departure in known if days_of_use(days, departure.time, request.now) <= _TOLD_FOR]
