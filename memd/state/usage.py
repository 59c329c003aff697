"""A store's state of use, in memory: usage, links made by use, counters and days of use.

A change counts at once, and reaches the disk just after the reply.
"""

import threading
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from msgspec.structs import replace

from memd.core.lifecycle.decay import current_usage
from memd.core.lifecycle.reinforcement import WEAKEST_LINK, Link, reinforced, strengthened
from memd.core.model import DAY, Note, Record, Usage
from memd.store import choices, counters, feedback, usage
from memd.store.database import Database, Transaction

_READ = "days read"


class UsageTracker:
    """How often and how lately each record was used, and with which others."""

    def __init__(self, database: Database, defer: Callable[[Callable[[Transaction], object]], None]) -> None:
        self._lock = threading.RLock()  # around reading a value and setting it
        self.by_id = usage.load(database)
        self.links = usage.load_links(database)
        self.days = usage.load_days(database)
        self.counters = counters.load(database)
        self.unhelpful = feedback.load(database)
        self.days_read: dict[str, int] = choices.load(database, _READ) or {}  # the last, for each note
        self.last_observed: dict[str, tuple[Usage, Usage]] = {}  # before and after, until a restart
        self._defer = defer

    def of(self, record: Record) -> Usage:
        return current_usage(record, self.by_id.get(record.id))

    def reinforce(self, record: Record, now: float, *, cross_domain: bool = False, confirmed: bool = False) -> None:
        with self._lock:
            used = reinforced(self.of(record), now, cross_domain=cross_domain)
            self.set_usage(record.id, replace(used, confirmations=used.confirmations + confirmed))

    def mark_read(self, notes: Iterable[Note], now: float) -> None:
        """Record that notes were read or found. That adds no strength, but upkeep counts their fading from here."""
        today = int(now // DAY)
        with self._lock:
            if new := {note.id: today for note in notes if self.days_read.get(note.id, 0) < today}:
                self.days_read = self.days_read | new
                self._defer(partial(choices.save, name=_READ, value=self.days_read))

    def since_read(self, note: Note) -> Usage:
        """A note's usage as upkeep sees it: as if its last reading had been its last use."""
        used = self.of(note)
        return replace(used, last_used=max(used.last_used, self.days_read.get(note.id, 0) * DAY))

    def restart_fading(self, record: Record, now: float) -> None:
        """Let a record fade from now on. That is no use of it, and adds no strength."""
        with self._lock:
            before = self.of(record)
            self.set_usage(record.id, replace(before, last_used=max(now, before.last_used)))

    def set_unhelpful(self, record_id: str, subjects: list[list[str]]) -> None:
        with self._lock:
            self.unhelpful[record_id] = subjects
            self._defer(partial(feedback.save, record_id=record_id, subjects=subjects))

    def set_usage(self, record_id: str, value: Usage) -> None:
        with self._lock:
            self.by_id[record_id] = value
            self._defer(partial(usage.save, usage={record_id: value}))

    def link(self, one: str, other: str, now: float) -> None:
        with self._lock:
            self.set_link(one, other, strengthened(self.links.get(one, {}).get(other), now))

    def set_link(self, one: str, other: str, link: Link) -> None:
        with self._lock:
            for source, target in ((one, other), (other, one)):
                self.links[source] = {**self.links.get(source, {}), target: link}  # readers take no lock
            self._defer(partial(usage.save_link, one=one, other=other, link=link))

    def linked_with(self, record_id: str, now: float) -> Mapping[str, float]:
        weights = ((other, link.weight_at(now)) for other, link in self.links.get(record_id, {}).items())
        return {other: weight for other, weight in weights if weight >= WEAKEST_LINK}

    def count(self, name: str, more: int = 1) -> None:
        with self._lock:
            if more:
                self.counters[name] += more
                self._defer(partial(counters.save, name=name, value=self.counters[name]))

    def note_day(self, now: float) -> None:
        """Count today as a day of use. Fading is counted in those, so time away archives nothing."""
        if (day := int(now // DAY)) not in self.days:
            self.days = self.days | {day}
            self._defer(partial(usage.save_day, day=day))

    def drop(self, ids: Iterable[str]) -> None:
        """Drop records from memory, after their rows were deleted."""
        with self._lock:
            for record_id in ids:
                self.by_id.pop(record_id, None)
                self.unhelpful.pop(record_id, None)
                self.days_read.pop(record_id, None)
                for other in self.links.pop(record_id, {}):
                    self._unlink(other, record_id)

    def drop_faded_links(self, now: float) -> None:
        with self._lock:
            for one, links in list(self.links.items()):
                for other in links.keys() - self.linked_with(one, now).keys():
                    self._unlink(one, other)
                    self._defer(partial(usage.delete_link, one=one, other=other))

    def _unlink(self, one: str, other: str) -> None:
        if rest := {kept: link for kept, link in self.links.get(one, {}).items() if kept != other}:
            self.links[one] = rest
        else:
            self.links.pop(one, None)
