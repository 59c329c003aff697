"""Start the daemon in the background, once, however many clients ask at the same moment."""

import fcntl
import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import TypeVar

from memd_client.client import DaemonUnavailable
from memd_client.locations import log_file, state_dir

ALREADY_RUNNING = 3  # the exit status of a daemon that found another in its place
_START_TIMEOUT = 120.0
_LARGEST_LOG = 2_000_000

Connection = TypeVar("Connection")


def start() -> "subprocess.Popen[bytes] | None":
    """Launch the daemon without waiting, unless another client already has."""
    os.makedirs(state_dir(), 0o700, exist_ok=True)
    claim = os.open(os.path.join(state_dir(), "launch.lock"), os.O_CREAT | os.O_RDWR, 0o600)
    try:
        fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
        with open(_open_log(), "ab") as log:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", "memd", "serve"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # A hook runs with the agent's keys, which a long-lived process has no use for.
                env={name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")},
                pass_fds=[claim],  # the daemon holds the claim for as long as it lives
                start_new_session=True,
            )
    except BlockingIOError:
        return None
    finally:
        os.close(claim)


def start_and_wait(connect: Callable[[], Connection | None]) -> Connection:
    daemon = None
    give_up = time.monotonic() + _START_TIMEOUT
    refusals = 0
    while (connection := connect()) is None:
        if daemon and daemon.poll() is not None:
            # The daemon in the way may be one that is just stopping, so that gets more tries.
            refusals += 1
            if daemon.returncode not in (0, ALREADY_RUNNING) or refusals > 20:
                raise DaemonUnavailable(f"the daemon did not start: {_last_log_line()}")
            daemon = None
        daemon = daemon or start()
        if time.monotonic() > give_up:
            raise DaemonUnavailable(f"the daemon did not come up in time; see {log_file()}")
        time.sleep(0.02)
    return connection


def _open_log() -> int:
    if os.path.exists(log_file()) and os.path.getsize(log_file()) > _LARGEST_LOG:
        os.replace(log_file(), log_file() + ".1")
    return os.open(log_file(), os.O_CREAT | os.O_WRONLY | os.O_APPEND, 0o600)


def _last_log_line() -> str:
    with open(log_file(), errors="replace") as log:
        lines = log.read().strip().splitlines()
    return lines[-1].removeprefix("memd: ") if lines else f"see {log_file()}"
