"""Be the only daemon of this home, on a socket that only its owner can use.

A lock decides, never a pid: a pid from before a reboot or a sleep may be anyone's by now.
"""

import fcntl
import os
import socket
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memd import __version__, disk
from memd.core.errors import MemdError
from memd_client import launch, locations


class AlreadyRunning(MemdError):
    """Another daemon holds the lock."""

    def __init__(self, place: Path) -> None:
        super().__init__("conflict", f"another memd is already running on {place}")


def claim(data: Path, socket_path: Path) -> None:
    """Take the locks, for as long as this process lives."""
    if len(os.fsencode(socket_path)) > locations.LONGEST_SOCKET_PATH:
        limit = locations.LONGEST_SOCKET_PATH
        raise MemdError("invalid_setting", f"MEMD_SOCKET is longer than the {limit} bytes that a socket allows")
    if os.path.exists(mark := locations.forwarded_mark(str(socket_path))):
        raise MemdError("conflict", f"{socket_path} is forwarded to another machine; delete {mark} to serve on it")
    disk.make_folder(data)
    disk.make_folder(socket_path.parent)
    # A folder that the user chose for the socket keeps its mode; it could be /tmp.
    if str(socket_path.parent) in (locations.state_dir(), locations.short_socket_dir()):
        if socket_path.parent.lstat().st_uid != os.getuid():
            raise MemdError("forbidden", f"{socket_path.parent} belongs to another user")
        socket_path.parent.chmod(0o700)
    for place, lock in ((data, data / "memd.lock"), (socket_path, Path(f"{socket_path}.lock"))):
        descriptor = _open_lock(lock)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise AlreadyRunning(place) from None
        with suppress(OSError):  # a full or read-only disk
            os.pwrite(descriptor, f"{__version__:40}".encode(), 0)  # by which a newer client knows to replace us


def _open_lock(path: Path) -> int:
    try:
        return os.open(path, os.O_CREAT | os.O_RDWR | os.O_NOFOLLOW, 0o600)
    except OSError:
        if not path.is_file():
            raise
        return os.open(path, os.O_RDONLY | os.O_NOFOLLOW)  # a read-only store can still be recalled from


@contextmanager
def listening(path: Path) -> Iterator[socket.socket]:
    """The caller has claimed `path`, so a socket found there is a dead daemon's, or a tunnel's."""
    if os.path.lexists(path):
        if not stat.S_ISSOCK(path.lstat().st_mode):
            raise MemdError("invalid_setting", f"{path} exists and is not a socket")
        if launch.answers(str(path)):
            raise MemdError("conflict", f"another program, such as ssh, is listening on {path}")
        path.unlink()
    with socket.socket(socket.AF_UNIX, socket.SOCK_STREAM) as listener:
        listener.bind(str(path))
        try:
            path.chmod(0o600)
            listener.listen(512)
            yield listener
        finally:
            path.unlink(missing_ok=True)
