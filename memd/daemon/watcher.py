"""Notice changes under some folders.

Events only say where to look. They can be lost without notice, so whenever the watch starts or
restarts everything is looked at, and a timer elsewhere does so regularly. Each change is
told again once it lies a little way back, since repairs wait until a folder is quiet.
"""

import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import anyio
import structlog
from watchfiles import Change, awatch

from memd.core.model import Problem
from memd.daemon.logs import describe_failure
from memd.state.namespace import QUIET_BEFORE_REPAIR

log = structlog.get_logger()

_LOOK_FOR_ROOTS = 2.5  # seconds between checks for a folder that came or was replaced; each costs idle time
_LOOK_FOR_FIRST_ROOT = 1.0
_TELL_AGAIN_AFTER = QUIET_BEFORE_REPAIR + 0.2
_QUIET_MS, _LONGEST_BATCH_MS = 250, 500  # the watching thread wakes after each quiet span, even when idle
_PATIENCE = 3  # failures in a row before the user is told


class Watcher:
    """Watches folders, and outlives their removal and its own failures."""

    def __init__(
        self,
        roots: Sequence[Path],
        changed: Callable[[set[Path] | None], None],
        report: Callable[[str, list[Problem]], None],
        more_roots: Callable[[], Sequence[Path]] = tuple,
    ) -> None:
        """`changed` gets the paths that events named, or None for "anything may have". `more_roots` may change."""
        self._roots = roots
        self._more_roots = more_roots
        self._changed = changed
        self._report = report
        self._stop = threading.Event()
        self._told: dict[Path | None, float] = {}  # once, and when

    def stop(self) -> None:
        """Stop now. Cancelling alone would wait for the watching thread's own timeout."""
        self._stop.set()

    async def run(self) -> None:
        failures = 0
        while not self._stop.is_set():
            try:
                await self._watch(self._present())
                failures = 0
            except Exception as error:  # a file name that isn't UTF-8 is enough
                failures += 1
                if failures <= _PATIENCE:
                    log.warning("the watcher failed and restarts", **describe_failure(error))
                if failures == _PATIENCE:
                    cause = f"can't be watched ({describe_failure(error)['error']}), so changes show late"
                    self._report("watcher", [Problem(str(self._roots[0]), cause)])
                await anyio.sleep(min(5.0, 0.1 * failures))
                self._changed(None)

    async def _watch(self, present: dict[Path, tuple[int, int]]) -> None:
        """Watch until the set of folders changes."""
        if not present:
            while not self._present():
                await anyio.sleep(_LOOK_FOR_FIRST_ROOT)
            self._changed(None)
            return
        started = False
        # On macOS events carry resolved paths whatever is watched, so those are watched on every system.
        real = {root: Path(os.path.realpath(root)) for root in present}
        async for events in awatch(
            *dict.fromkeys(real.values()),
            watch_filter=lambda _, path: bool(_as_configured(path, real)),
            step=_QUIET_MS,
            debounce=_LONGEST_BATCH_MS,
            stop_event=self._stop,
            rust_timeout=int(1000 * _LOOK_FOR_ROOTS),
            yield_on_timeout=True,
        ):
            paths = {named for _, path in events for named in _as_configured(path, real)}
            # A new folder can get the inode of the one just deleted, so an event on a root counts too.
            if self._present() != present or any(
                kind == Change.deleted and Path(path) in real.values() for kind, path in events
            ):
                self._changed(None)
                return
            self._tell_again(but=paths)
            if not started:
                started = True
                self._report("watcher", [])
                self._told[None] = time.monotonic()
                self._changed(None)
            elif paths:
                self._told.update(dict.fromkeys(paths, time.monotonic()))
                self._changed(paths)

    def _tell_again(self, but: set[Path]) -> None:
        long_enough = time.monotonic() - _TELL_AGAIN_AFTER
        if due := {path for path, told in self._told.items() if told <= long_enough and path not in but}:
            self._told = {path: told for path, told in self._told.items() if path not in due}
            self._changed(None if None in due else set(filter(None, due)))

    def _present(self) -> dict[Path, tuple[int, int]]:
        found = {}
        for root in (*self._roots, *self._more_roots()):
            try:
                status = os.stat(root)
            except OSError:
                continue
            found[root] = (status.st_dev, status.st_ino)
        return found


def _as_configured(path: str, real: Mapping[Path, Path]) -> list[Path]:
    """An event's path under each root that leads to it, unless it is hidden there or a draft."""
    inside = {root: path.removeprefix(str(to)) for root, to in real.items() if f"{path}/".startswith(f"{to}/")}
    return [Path(f"{root}{below}") for root, below in inside.items() if "/." not in below and ".tmp." not in below]
