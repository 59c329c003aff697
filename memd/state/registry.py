"""The namespaces that are open. One is closed only while nobody has a lease on it."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from memd.config import Paths
from memd.core.errors import MemdError
from memd.core.model import Clock, digest
from memd.state import startup
from memd.state.namespace import Namespace

MOST_OPEN = 16
IDLE_AFTER = 600.0  # seconds
_EMPTY = "vacant"  # the folder that stands in for every namespace that nobody has written to


@dataclass
class _Open:
    namespace: Namespace
    leases: int = 0
    used: float | None = None  # by a caller; None while it is open only for upkeep


class Registry:
    """Opens applications' namespaces on demand, and closes those that are idle or too many."""

    def __init__(self, paths: Paths, clock: Clock) -> None:
        self._data, self._cache, self._clock = paths.data / "namespaces", paths.cache / "namespaces", clock
        self._open: dict[str, _Open] = {}  # by folder, the least recently used first
        self._lending = threading.Lock()  # never held for long, since the event loop takes it
        self._opening = threading.Lock()  # also for closing, so that no folder is open twice

    def on_disk(self) -> list[str]:
        return [path.name for path in self._data.glob("*-*") if path.is_dir()]

    def folder_of(self, name: str, create: bool, required: bool) -> str:
        if not name.strip():
            raise MemdError("invalid_params", "`namespace` is empty; leave it out for the user's own store")
        # The hash keeps names apart that differ only in case or punctuation.
        folder = f"{re.sub('[^a-z0-9]+', '-', name.lower())[:40].strip('-')}-{digest(name)}"
        if create or (self._data / folder).exists():
            return folder
        if required:
            raise MemdError("not_found", f"no namespace is called {name!r}")
        return _EMPTY

    @contextmanager
    def lease(self, folder: str, *, keep_open: bool = True) -> Iterator[Namespace]:
        """Open a namespace for the length of the block. Upkeep passes `keep_open=False`, as its visit is no use."""
        with self._leased(self._take(folder) or self._open_anew(folder)) as entry:
            if keep_open:
                with self._lending:
                    self._open[folder] = self._open.pop(folder)
                    entry.used = self._clock()
            yield entry.namespace

    def open_now(self) -> Iterator[Namespace]:
        """Each open namespace, leased until the next is asked for."""
        for found in filter(None, map(self._take, list(self._open))):
            with self._leased(found) as entry:
                yield entry.namespace

    def are_too_many(self) -> bool:
        return len(self._open) > MOST_OPEN

    def close_idle(self, put_in_order: Callable[[Namespace, bool], bool]) -> None:
        """`put_in_order` is told whether a caller has used the namespace, and returns False to keep it open."""
        now = self._clock()
        with self._lending:
            used = [(folder, entry.used) for folder, entry in self._open.items() if entry.used is not None]
            kept = {folder for folder, time in used[-MOST_OPEN:] if abs(now - time) < IDLE_AFTER}
            idle = [(folder, it.used) for folder, it in self._open.items() if folder not in kept and not it.leases]
        for folder, last_used in idle:
            if found := self._take(folder):
                with self._leased(found) as entry:
                    if put_in_order(entry.namespace, last_used is not None):
                        self._close(folder, entry, last_used)

    def _close(self, folder: str, entry: _Open, last_used: float | None) -> None:
        with self._opening:
            with self._lending:
                if entry.leases > 1 or entry.used != last_used or entry.namespace.has_deferred():
                    return
                del self._open[folder]
            entry.namespace.database.close()
            vars(entry.namespace).clear()  # its parts refer to it, and would wait for the garbage collector

    def _open_anew(self, folder: str) -> _Open:
        with self._opening:
            if entry := self._take(folder):
                return entry
            data, cache, clock = self._data / folder, self._cache / folder, self._clock
            opened = startup.restoring(
                data, clock(), lambda: startup.open_namespace(data, cache, data / "brain", clock)
            )
            with self._lending:
                self._open[folder] = entry = _Open(opened, leases=1)
            return entry

    def _take(self, folder: str) -> _Open | None:
        with self._lending:
            if entry := self._open.get(folder):
                entry.leases += 1
            return entry

    @contextmanager
    def _leased(self, entry: _Open) -> Iterator[_Open]:
        try:
            yield entry
        finally:
            with self._lending:
                entry.leases -= 1
