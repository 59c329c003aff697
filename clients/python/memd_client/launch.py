"""The daemon's launch. It is started once, however many clients ask at the same moment."""

import _socket
import fcntl
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from memd_client.errors import DaemonUnavailable
from memd_client.locations import forwarded_mark, log_file, service_file, socket_path, state_dir

ALREADY_RUNNING = 3  # the exit status of a daemon that found another in its place
_START_TIMEOUT = 120.0
_MOST_LAUNCHES = 20
_LARGEST_LOG = 2_000_000
_MEMD = (sys.executable, "-P", "-m", "memd")

Connection = TypeVar("Connection")
Process = subprocess.Popen[bytes]


def service_command() -> list[str]:
    """What asks the service manager to start the daemon; empty if no service is installed."""
    with suppress(FileNotFoundError), open(service_file()) as file:
        return file.read().splitlines()
    return []


def is_forwarded(path: str) -> bool:
    """Whether it is marked so, or is a socket that no daemon made: a daemon makes its lock file first."""
    if os.path.exists(forwarded_mark(path)):
        return True
    return Path(path).is_socket() and not os.path.exists(_lock_file(path)) and not service_command()


def answers(path: str) -> bool:
    """Whether anything listens there."""
    with closing(_socket.socket(_socket.AF_UNIX)) as probe:
        return probe.connect_ex(path) == 0


def runs_here(path: str) -> bool:
    """Whether a daemon of this machine holds the socket's lock."""
    with suppress(FileNotFoundError), open(_lock_file(path)) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def start() -> Process | None:
    """Launch the daemon without waiting. None if another client has, or the socket isn't ours to take."""
    if is_forwarded(socket_path()):
        return None
    os.makedirs(state_dir(), 0o700, exist_ok=True)
    if command := service_command():
        return _detached(command)
    claim = os.open(os.path.join(state_dir(), "launch.lock"), os.O_CREAT | os.O_RDWR, 0o600)
    try:
        fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return _detached([*_MEMD, "serve"], claim)  # the daemon holds the claim for as long as it lives
    except BlockingIOError:
        return None
    finally:
        os.close(claim)


def replace_in_background() -> None:
    """Replace an older daemon, by running a command: any command does that."""
    _detached([*_MEMD, "auto-recall"], quiet=True)


def start_and_wait(connect: Callable[[], Connection | None]) -> Connection:
    launched, launches, give_up = None, 0, time.monotonic() + _START_TIMEOUT
    while (connection := connect()) is None:
        status = launched.poll() if launched else None
        if status not in (None, 0, ALREADY_RUNNING) or launches > _MOST_LAUNCHES:
            raise DaemonUnavailable(f"the daemon did not start: {_last_log_line()}")
        # The daemon in the way may be one that is just stopping. A service manager needs asking only once.
        if launched is None or (status is not None and not service_command()):
            launched = start()
            launches += launched is not None
        if time.monotonic() > give_up:
            raise DaemonUnavailable("the daemon did not come up in time; `memd doctor` may say why")
        time.sleep(0.02)
    return connection


def wait_until_stopped(path: str, pid: int) -> None:
    """Wait for the daemon to release its lock, which it holds until it exits."""
    with suppress(FileNotFoundError, ProcessLookupError), open(_lock_file(path)) as lock:
        while True:
            with suppress(BlockingIOError):
                return fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            os.kill(pid, 0)  # sends nothing; a successor may have the lock by now
            time.sleep(0.02)


def _lock_file(path: str) -> str:
    return f"{os.path.realpath(path)}.lock"


def _detached(command: list[str], *kept_open: int, quiet: bool = False) -> Process:
    # A hook runs with the agent's keys, which a long-lived process has no use for.
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
    if sys.platform == "linux":
        environment.setdefault("XDG_RUNTIME_DIR", f"/run/user/{os.getuid()}")  # systemctl needs it; Codex strips it
    with open(os.devnull if quiet else _open_log(), "ab") as log:
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=environment,
            pass_fds=kept_open,
            start_new_session=True,
        )


def _open_log() -> int:
    with suppress(FileNotFoundError):
        if os.path.getsize(log_file()) > _LARGEST_LOG:
            os.replace(log_file(), log_file() + ".1")
    return os.open(log_file(), os.O_CREAT | os.O_WRONLY | os.O_APPEND, 0o600)


def _last_log_line() -> str:
    with open(log_file(), errors="replace") as log:
        lines = log.read().strip().splitlines()
    return lines[-1].removeprefix("memd: ") if lines else f"see {log_file()}"
