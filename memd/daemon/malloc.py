"""Keep glibc from holding on to freed memory. With another C library these do nothing."""

import ctypes
from contextlib import suppress

import anyio

_LIBC = ctypes.CDLL(None)
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_LARGE_BLOCK = 4 << 20
_QUIET = 1.0  # seconds; in a burst of work, each piece would have to fetch the same pages again


def use_few_arenas() -> None:
    """By default each worker thread gets its own, and keeps the most that it ever needed."""
    with suppress(AttributeError):
        _LIBC.mallopt(_M_ARENA_MAX, 2)


def map_large_blocks() -> None:
    """By default, once a large block was freed, the next ones come from the heap and leave holes in it."""
    with suppress(AttributeError):
        _LIBC.mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
        _LIBC.mallopt(_M_TRIM_THRESHOLD, 2 * _LARGE_BLOCK)  # as glibc does when it moves the first by itself


class Trimmer:
    """A task that gives freed memory back to the system whenever work has paused."""

    def __init__(self) -> None:
        self._worked = anyio.Event()

    def after_work(self) -> None:
        self._worked.set()

    async def run(self) -> None:
        while True:
            await self._worked.wait()
            while self._worked.is_set():
                self._worked = anyio.Event()
                await anyio.sleep(_QUIET)
            await anyio.to_thread.run_sync(give_back)


def give_back() -> None:
    with suppress(AttributeError):
        _LIBC.malloc_trim(0)
