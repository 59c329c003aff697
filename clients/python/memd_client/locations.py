"""Where memd keeps its files. The daemon and every client ask here, so that they agree."""

import os

LONGEST_SOCKET_PATH = 103  # bytes; the limit on macOS, and a little under Linux's


def socket_path() -> str:
    """The daemon's socket.

    It ignores the XDG variables, because agents strip those from some of their children.
    """
    if chosen := os.environ.get("MEMD_SOCKET"):
        return _absolute(chosen)
    path = os.path.join(state_dir(), "memd.sock")
    if len(os.fsencode(path)) <= LONGEST_SOCKET_PATH:
        return path
    from zlib import crc32

    return f"{short_socket_dir()}/{crc32(os.fsencode(path)):08x}.sock"


def forwarded_mark(socket: str) -> str:
    """The file with which the user says that the socket leads to another machine, even while the tunnel is down."""
    return f"{socket}.forwarded"


def short_socket_dir() -> str:
    """The socket's folder for homes that are too deep to hold one."""
    return f"/tmp/memd-{os.getuid()}"


def state_dir() -> str:
    return _memd_home() or _absolute("~/.local/state/memd")


def log_file() -> str:
    return os.path.join(state_dir(), "memd.log")


def service_file() -> str:
    """The file that exists while a service is installed. It holds the command that starts it, a word a line."""
    return os.path.join(state_dir(), "service")


def config_file() -> str:
    return os.path.join(_memd_home() or _xdg("XDG_CONFIG_HOME", "~/.config"), "config.toml")


def data_dir() -> str:
    return _memd_home() or _xdg("XDG_DATA_HOME", "~/.local/share")


def cache_dir() -> str:
    home = _memd_home()
    return os.path.join(home, "cache") if home else _xdg("XDG_CACHE_HOME", "~/.cache")


def _memd_home() -> str:
    home = os.environ.get("MEMD_HOME")
    return _absolute(home) if home else ""


def _xdg(variable: str, default: str) -> str:
    base = os.environ.get(variable, "")
    return os.path.join(base if os.path.isabs(base) else _absolute(default), "memd")


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))
