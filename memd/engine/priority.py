"""Priorities: background work steps aside while someone waits for an answer."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_LONGEST_PAUSE = 0.1  # seconds; so that a stream of prompts can't starve the background
# Mild, since a thread that the system starved could be holding the interpreter's lock.
_NICENESS = 7


def lower_priority() -> None:
    """Lower this thread's priority, so that a hook that is starting gets a core. Only Linux has one for each thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(_NICENESS)


class Foreground:
    """Counts the urgent calls that are running, so that background work can pause for them."""

    def __init__(self) -> None:
        self._active = 0
        self._changed = threading.Condition()

    @contextmanager
    def working(self) -> Iterator[None]:
        with self._changed:
            self._active += 1
        try:
            yield
        finally:
            with self._changed:
                self._active -= 1
                self._changed.notify_all()

    def step_aside(self) -> None:
        if self._active:
            with self._changed:
                self._changed.wait_for(lambda: not self._active, _LONGEST_PAUSE)
