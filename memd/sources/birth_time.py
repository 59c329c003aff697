"""When a file or folder was created. Python's `os.stat` doesn't tell on Linux."""

import ctypes
import os
import struct

_STATX = getattr(ctypes.CDLL(None), "statx", None)
_AT_FDCWD, _STATX_BTIME = -100, 0x800
_SIZE, _BTIME_OFFSET = 256, 80  # of `struct statx`, on every architecture


def birth_time(path: str, status: os.stat_result) -> str:
    """The time as text to compare; empty where the file system keeps none."""
    if _STATX is None:
        return str(getattr(status, "st_birthtime", ""))
    found = ctypes.create_string_buffer(_SIZE)
    failed = _STATX(_AT_FDCWD, os.fsencode(path), 0, _STATX_BTIME, found)
    if failed or not struct.unpack_from("I", found)[0] & _STATX_BTIME:
        return ""
    seconds, nanoseconds = struct.unpack_from("qI", found, _BTIME_OFFSET)
    return f"{seconds}.{nanoseconds:09}" if seconds else ""
