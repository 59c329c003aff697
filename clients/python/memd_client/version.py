"""The version of this install, and whether the running daemon is from an older one."""

VERSION = "0.3.0"


def daemon_is_older(socket_path: str) -> bool:
    """Whether the daemon's lock file names an older version. A forwarded socket has none, or a stale one."""
    try:
        with open(f"{socket_path}.lock", "rb") as lock:
            return _numbers(lock.read(40).decode()) < _numbers(VERSION)
    except (OSError, ValueError):
        return False


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")[:3]]
