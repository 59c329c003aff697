"""The namespaces that are open. One is closed only while nobody holds it.

Callers never say when they are done. Each gets a handle, a second `Space` object that shares all its state
with the first, and a weak reference tells when the last of them has let go. So keep the handle, and not only
its database or another part.
"""

import threading
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from memd.config import Paths
from memd.core.model import Clock
from memd.state import startup
from memd.state.namespace import Namespace

MOST_OPEN = 16
IDLE_AFTER = 600.0  # seconds


@dataclass
class _Open:
    space: Namespace
    used: float | None = None  # by a caller; None while it is open only for upkeep
    handle: Callable[[], Namespace | None] = lambda: None

    def lend(self) -> Namespace:
        if (handle := self.handle()) is None:
            handle = object.__new__(Namespace)
            handle.__dict__ = self.space.__dict__
            self.handle = weakref.ref(handle)
        return handle


class Registry:
    def __init__(self, paths: Paths, clock: Clock) -> None:
        self._data, self._cache, self._clock = paths.data / "namespaces", paths.cache / "namespaces", clock
        self._open: dict[str, _Open] = {}  # the least recently used first
        self._lending = threading.Lock()  # never held for long, since the event loop takes it
        self._opening = threading.Lock()  # also for closing, so that no folder is open twice

    def on_disk(self) -> list[str]:
        return [path.name for path in self._data.glob("*-*") if path.is_dir()]

    def use(self, folder: str) -> Namespace:
        space, now = self.visit(folder), self._clock()
        with self._lending:
            self._open[folder] = entry = self._open.pop(folder)
            entry.used = now
        return space

    def visit(self, folder: str) -> Namespace:
        """Like `use`, but it is no reason to keep the namespace open."""
        if space := self._lend(folder):
            return space
        with self._opening:
            if space := self._lend(folder):
                return space
            data, cache, now = self._data / folder, self._cache / folder, self._clock()
            entry = _Open(startup.restoring(data, now, lambda: startup.open_space(data, cache, data / "brain", now)))
            with self._lending:
                self._open[folder] = entry
                return entry.lend()

    def open_now(self) -> Iterator[Namespace]:
        """One at a time, so that a long loop doesn't hold them all."""
        return filter(None, map(self._lend, list(self._open)))

    def are_too_many(self) -> bool:
        return len(self._open) > MOST_OPEN

    def close_idle(self, put_in_order: Callable[[Namespace, bool], bool]) -> None:
        """`put_in_order` is told whether a caller has used the space, and returns False to keep it open."""
        now = self._clock()
        with self._lending:
            used = [(folder, entry.used) for folder, entry in self._open.items() if entry.used is not None]
            kept = {folder for folder, time in used[-MOST_OPEN:] if abs(now - time) < IDLE_AFTER}
            idle = [(folder, entry, entry.used) for folder, entry in self._open.items() if folder not in kept]
        for folder, entry, last_used in idle:
            if not entry.handle() and (space := self._lend(folder)) and put_in_order(space, last_used is not None):
                del space
                self._close(folder, entry, last_used)

    def _close(self, folder: str, entry: _Open, last_used: float | None) -> None:
        with self._opening:
            with self._lending:
                wanted = entry.handle() or entry.used != last_used
                if wanted or self._open.get(folder) is not entry or entry.space.has_deferred():
                    return
                del self._open[folder]
            entry.space.database.close()
            vars(entry.space).clear()  # its parts refer to it, and would wait for the garbage collector

    def _lend(self, folder: str) -> Namespace | None:
        with self._lending:
            return entry.lend() if (entry := self._open.get(folder)) else None
