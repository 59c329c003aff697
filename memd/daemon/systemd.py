"""systemd's side of the bargain: a socket handed over, readiness, and a watchdog. Without systemd it does nothing."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress

from memd.core.errors import MemdError

_FIRST_PASSED_DESCRIPTOR = 3


def activated_socket() -> socket.socket | None:
    ours = os.environ.pop("LISTEN_PID", "") == str(os.getpid())
    if not ours or os.environ.pop("LISTEN_FDS", "0") == "0":
        return None
    listener = socket.socket(fileno=_FIRST_PASSED_DESCRIPTOR)
    if listener.family != socket.AF_UNIX or not isinstance(listener.getsockname(), str):
        raise MemdError("invalid_setting", "memd listens only on a Unix socket with a path; check ListenStream")
    listener.set_inheritable(False)
    return listener


def notify(state: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            sender.setblocking(False)
            sender.sendto(state.encode(), "\0" + address[1:] if address.startswith("@") else address)


async def feed_watchdog(probe: Callable[[], object]) -> None:
    """Only while `probe` returns, so that a daemon whose index is stuck gets restarted."""
    import anyio  # only now: a daemon that isn't needed exits before loading it

    period = os.environ.get("WATCHDOG_USEC", "")
    if period.isdigit() and int(period) and os.environ.get("WATCHDOG_PID", str(os.getpid())) == str(os.getpid()):
        own_thread = anyio.CapacityLimiter(1)
        while True:
            await anyio.to_thread.run_sync(probe, limiter=own_thread)
            notify("WATCHDOG=1")
            await anyio.sleep(int(period) / 1e6 / 3)
