"""File operations that leave the old content or the new after a crash, never a mixture."""

import errno
import fcntl
import os
import re
import secrets
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memd.core.errors import MemdError

Signature = tuple[int, int, int, int]
CLOCK_TICK_NS = 30_000_000
_DRAFT = re.compile(r"\.tmp\.(?P<locking>memd)?[0-9a-f]{8}$")
_LONGEST_WRITE = 2.0  # seconds
_LEAST_ROOM = 256 * 1024  # bytes


@contextmanager
def replacing(path: Path, mode: int | None = None) -> Iterator[Path]:
    """Yield the name of an empty draft. What is written there is synced and renamed over `path`.

    Without `mode`, the file keeps the permissions that it has.
    """
    path = Path(os.path.realpath(path))  # a symlink stays a symlink
    with draft_of(path) as draft:
        if mode is not None:
            draft.chmod(mode)
        yield draft
        if mode is None and path.exists():
            draft.chmod(stat.S_IMODE(path.stat().st_mode))
        sync(draft)
        draft.replace(path)
        sync(path.parent)


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Yield the name of an empty file beside `path`. Whatever has that name at the end is deleted."""
    stem = os.fsencode(path.name[:100])[:230].decode(errors="ignore")
    draft = path.with_name(f"{stem}.tmp.memd{secrets.token_hex(4)}")
    try:
        with draft.open("xb") as held:
            with suppress(OSError):  # some network file systems have no locks
                fcntl.flock(held, fcntl.LOCK_SH)  # tells `sweep_drafts` that its writer is alive
            yield draft
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):  # or it would hide why the write failed
            draft.unlink()


def sweep_drafts(root: Path) -> None:
    """Delete the drafts under `root` whose writer has died."""
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for name in names:
            if ".tmp." in name and (found := _DRAFT.search(name)):
                draft = Path(folder, name)
                with suppress(FileNotFoundError):
                    status = draft.lstat()
                    if not found["locking"]:  # as Brain names them; a live writer renames it within moments
                        time.sleep(max(0.0, _LONGEST_WRITE - abs(time.time() - status.st_ctime)))
                    if stat.S_ISREG(status.st_mode) and not _is_locked(draft):
                        draft.unlink()


def _is_locked(path: Path) -> bool:
    try:
        with path.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def remove(path: Path) -> None:
    """Whatever is there, if anything is."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes, mode: int | None = None) -> None:
    make_folder(path.parent)
    with replacing(path, mode) as draft:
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
        if not _full_sync(descriptor):
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _full_sync(descriptor: int) -> bool:
    """Empty the drive's own cache too, which macOS's `fsync` doesn't. False where there is no such call."""
    if (request := getattr(fcntl, "F_FULLFSYNC", None)) is None:
        return False
    try:
        fcntl.fcntl(descriptor, request)
    except OSError as error:
        if error.errno not in (errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY, errno.EINVAL):  # as on a network share
            raise
        return False
    return True


def signature(status: os.stat_result) -> Signature | None:
    """What tells that a file is unchanged; None while a second write could still get the same times."""
    if abs(time.time_ns() - status.st_ctime_ns) < CLOCK_TICK_NS:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def obstacle(folder: Path, needed: int = _LEAST_ROOM) -> str:
    """Why `needed` bytes can't be written in `folder`, as far as shows without trying; or nothing."""
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    if not nearest.is_dir():
        return f"{nearest} is not a folder"
    if not os.access(nearest, os.W_OK):
        return "the folder is read-only"
    with suppress(OSError):
        room = os.statvfs(nearest)
        # A file system that doesn't count blocks or inodes reports none at all.
        if (room.f_blocks and room.f_bavail * room.f_frsize < needed) or (room.f_files and not room.f_favail):
            return "the disk is full"
    return ""


def cause(error: Exception) -> str:
    if isinstance(error, MemdError):
        return error.message
    return (error.strerror if isinstance(error, OSError) else None) or str(error)
