"""File operations that leave the old content or the new after a crash, never a mixture."""

import os
import secrets
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

Signature = tuple[int, int, int, int]
_CLOCK_TICK_NS = 30_000_000


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name. What is written there is synced and renamed over `path`."""
    path = Path(os.path.realpath(path))  # a symlink stays a symlink
    draft = path.with_name(f"{path.name[:100]}.tmp.{secrets.token_hex(4)}")
    try:
        yield draft
        if path.exists():
            draft.chmod(stat.S_IMODE(path.stat().st_mode))
        sync(draft)
        draft.replace(path)
        sync(path.parent)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes) -> None:
    make_folder(path.parent)
    with replacing(path) as draft:
        draft.write_bytes(data)


def move(source: Path, target: Path) -> None:
    make_folder(target.parent)
    source.rename(target)
    sync(target.parent)
    sync(source.parent)


def make_folder(path: Path) -> None:
    """Create `path` and its missing parents, each private and durable."""
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(0o700, exist_ok=True)
        sync(path.parent)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def signature(status: os.stat_result) -> Signature | None:
    """What tells that a file is unchanged; None while a second write could still get the same times."""
    if abs(time.time_ns() - status.st_ctime_ns) < _CLOCK_TICK_NS:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def cause(error: Exception) -> str:
    return (error.strerror if isinstance(error, OSError) else None) or str(error)
