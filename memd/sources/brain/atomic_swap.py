"""Compare-and-swap for a file, so that what another program writes at the same moment isn't lost."""

import ctypes
import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from memd import disk

_LIBC = ctypes.CDLL(None, use_errno=True)
_AT_FDCWD, _EXCHANGE = -100, 2
_PIECE = 65_536  # bytes; fresh memory for a whole large file costs more than reading it


class ChangedMeanwhile(Exception):
    """Raised when the file no longer holds what the caller expected."""


@contextmanager
def swapping(path: Path, expected: bytes | None, data: bytes) -> Iterator[BinaryIO | None]:
    """Put `data` in place of `expected`, which is None for no file.

    No check can rule out a write just after it, so this yields the file that was really displaced.
    """
    path = Path(os.path.realpath(path))  # a symlink stays a symlink
    with disk.draft_of(path) as draft:
        draft.write_bytes(data)
        disk.sync(draft)
        if expected is None:
            _create(draft, path)
            yield None
        else:
            with _displace(draft, path, expected) as displaced:
                yield displaced


@contextmanager
def _displace(draft: Path, path: Path, expected: bytes) -> Iterator[BinaryIO]:
    try:
        checked = path.open("rb")
    except FileNotFoundError:
        raise ChangedMeanwhile from None
    with checked:
        draft.chmod(stat.S_IMODE(os.fstat(checked.fileno()).st_mode))
        if not holds(checked, expected):
            raise ChangedMeanwhile
        if not (exchanged := exchange(draft, path)):
            draft.replace(path)  # a write in place is still caught, through the open file
        disk.sync(path.parent)
        with draft.open("rb") if exchanged else checked as displaced:
            yield displaced


def holds(file: BinaryIO, expected: bytes) -> bool:
    """Whether a file's whole content is `expected`."""
    at = file.seek(0)
    while piece := file.read(_PIECE):
        if not expected.startswith(piece, at):
            return False
        at += len(piece)
    return at == len(expected)


def exchange(one: Path, other: Path) -> bool:
    """Swap two files in one step. False if this system or file system can't."""
    names = os.fsencode(one), os.fsencode(other)
    if hasattr(_LIBC, "renameat2"):
        failed = _LIBC.renameat2(_AT_FDCWD, names[0], _AT_FDCWD, names[1], _EXCHANGE)
    elif hasattr(_LIBC, "renamex_np"):
        failed = _LIBC.renamex_np(*names, _EXCHANGE)
    else:
        return False
    if failed and ctypes.get_errno() == errno.ENOENT:
        raise ChangedMeanwhile
    return not failed


def _create(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)
    except OSError:  # it exists, or the file system has no links
        if path.exists():
            raise ChangedMeanwhile from None
        draft.replace(path)
    disk.sync(path.parent)
