"""A store's state of use, in memory: usage, links made by use, counters and days of use.

A change counts at once, and reaches the disk just after the reply.
"""

import threading
from collections.abc import Callable, Mapping
from functools import partial

from memd.core.model import DAY, Usage
from memd.core.reinforcement import WEAKEST_LINK, strengthened
from memd.store import small_tables, usage
from memd.store.database import Database, Transaction


class Use:
    def __init__(self, database: Database, defer: Callable[[Callable[[Transaction], object]], None]) -> None:
        self.lock = threading.RLock()  # around reading a value and setting it
        self.usage = usage.load(database)
        self.links = usage.load_links(database)
        self.days = usage.load_days(database)
        self.counters = small_tables.counters(database)
        self.unhelpful = small_tables.unhelpful(database)
        self._defer = defer

    def set_usage(self, record_id: str, value: Usage) -> None:
        with self.lock:
            self.usage[record_id] = value
            self._defer(partial(usage.save, usage={record_id: value}))

    def link(self, one: str, other: str, now: float) -> None:
        with self.lock:
            link = strengthened(self.links.get(one, {}).get(other), now)
            for source, target in ((one, other), (other, one)):
                self.links[source] = {**self.links.get(source, {}), target: link}  # readers take no lock
            self._defer(partial(usage.save_link, one=one, other=other, link=link))

    def linked_with(self, record_id: str, now: float) -> Mapping[str, float]:
        weights = ((other, link.weight_at(now)) for other, link in self.links.get(record_id, {}).items())
        return {other: weight for other, weight in weights if weight >= WEAKEST_LINK}

    def count(self, name: str, more: int = 1) -> None:
        with self.lock:
            if more:
                self.counters[name] += more
                self._defer(partial(small_tables.save_counter, name=name, value=self.counters[name]))

    def note_day(self, now: float) -> None:
        """Fading is counted in days on which memd was used, so time away archives nothing."""
        if (day := int(now // DAY)) not in self.days:
            self.days = self.days | {day}
            self._defer(partial(usage.save_day, day=day))

    def reload(self, database: Database) -> None:
        """After rows were deleted or imported. The caller holds `lock`, and has flushed."""
        self.usage, self.links = usage.load(database), usage.load_links(database)
        self.unhelpful = small_tables.unhelpful(database)
