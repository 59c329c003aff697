"""Background work steps aside while someone waits for an answer."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_PAUSE = 0.1  # seconds; so that a stream of prompts can't starve the background


class Foreground:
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
