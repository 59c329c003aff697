"""Keep glibc from holding on to freed memory. With another C library these do nothing."""

import ctypes
from contextlib import suppress

_LIBC = ctypes.CDLL(None)
_M_ARENA_MAX = -8


def use_few_arenas() -> None:
    """By default each worker thread gets its own, and keeps the most that it ever needed."""
    with suppress(AttributeError):
        _LIBC.mallopt(_M_ARENA_MAX, 2)


def give_back() -> None:
    with suppress(AttributeError):
        _LIBC.malloc_trim(0)
