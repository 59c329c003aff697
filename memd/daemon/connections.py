"""The open connections, and the caps on their number and memory.

Nothing times out, since a connection may sit through a laptop's sleep. Room is made when someone needs
it, at the cost of whoever has kept the daemon waiting longest. A call that is running is never cut off.
"""

import resource
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

import anyio

MOST_CONNECTIONS = 512
MOST_HELD = 128 * 1024 * 1024  # bytes of requests and answers, over all connections
ALWAYS_ALLOWED = 64 * 1024  # bytes for each connection, however much the others hold


class Connection:
    """One client's connection: what it holds, and how recently it has made progress."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.scope = anyio.CancelScope()
        self.dropped_because = ""
        self.held = 0
        self.last_moved = 0
        self.running = False
        self.in_mid_answer = False


class Connections:
    """The set of open connections. It drops the longest stalled when a cap is passed."""

    def __init__(self) -> None:
        # Half of the descriptors stay free for the stores, even where a process gets few.
        self._most = min(MOST_CONNECTIONS, resource.getrlimit(resource.RLIMIT_NOFILE)[0] % 2**63 // 2)
        self._open: set[Connection] = set()
        self._moves = count()

    @contextmanager
    def admitted(self, pid: int) -> Iterator[Connection]:
        """Count a connection as open for the block, which ends early if it is dropped."""
        connection = Connection(pid)
        try:
            self._open.add(connection)
            self.moved(connection, 0)
            if len(self._open) > self._most:
                # A program that leaks connections loses its own.
                by_pid = Counter(other.pid for other in self._open)
                idlest = min(self._waiting(), key=lambda other: (-by_pid[other.pid], other.last_moved))
                self._drop(idlest, f"{self._most} connections are open, and this one had been idle longest")
            with connection.scope:
                yield connection
        finally:
            self._open.discard(connection)

    def moved(self, connection: Connection, held: int) -> None:
        """Record that bytes came or went, and that the connection now holds `held`."""
        grew = held > max(connection.held, ALWAYS_ALLOWED)
        connection.held, connection.last_moved = held, next(self._moves)
        if not grew or (over := sum(other.held for other in self._open) - MOST_HELD) <= 0:
            return
        for other in sorted(self._waiting(), key=lambda other: other.last_moved):
            # An answer that was just worked out is always sent, or a large one could never be had.
            if over > 0 and other.held > ALWAYS_ALLOWED and not (other is connection and other.in_mid_answer):
                over -= other.held
                self._drop(other, f"unfinished requests and unread answers hold over {MOST_HELD:,} bytes")

    def _waiting(self) -> list[Connection]:
        return [connection for connection in self._open if not connection.running]

    def _drop(self, connection: Connection, reason: str) -> None:
        self._open.discard(connection)
        connection.dropped_because = reason
        connection.scope.cancel()
