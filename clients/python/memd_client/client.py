"""MessagePack-RPC over the daemon's socket.

Every prompt pays for this file's imports, so it uses `_socket`, since `socket` takes as long to load
as the interpreter itself, and imports `msgpack` only for a call that is not a hook's.
"""

import _socket
import os

from memd_client.errors import DaemonUnavailable, MemdError, NotRunning, RemoteError
from memd_client.locations import forwarded_mark, socket_path
from memd_client.version import daemon_is_older

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Self


class Client:
    """One connection to the daemon, opened at the first call. Use one per thread.

    `path` is the socket, by default `socket_path()`. With `start`, a stopped daemon is started, and one
    from an older install replaced (only on the default socket, and never on a forwarded one).
    `timeout` is the longest wait for an answer, in seconds.
    """

    def __init__(
        self, path: "str | os.PathLike[str] | None" = None, *, start: bool = True, timeout: float | None = None
    ) -> None:
        self._path = os.fspath(path or socket_path())
        self._start = start and self._path == socket_path()
        self._timeout = timeout
        self._socket: _socket.socket | None = None
        self._calls = 0

    def call(self, method: str, /, **params: object) -> "Any":
        """Call a method of the daemon and return its result. Parameters that are None are left out."""
        import msgpack

        self._calls += 1
        given = {name: value for name, value in params.items() if value is not None}
        return self._send(msgpack.packb([0, self._calls, method, [given]], unicode_errors="replace"), _reply)

    def _notify(self, method: str, /, **params: object) -> None:
        """Have a method run, and don't wait for it."""
        import msgpack

        self._socket = self._socket or self._connect()
        self._socket.sendall(msgpack.packb([2, method, [params]], unicode_errors="replace"))

    def _send(self, request: bytes, read_reply: "Callable[[_socket.socket], Any]") -> "Any":
        connection = self._socket = self._socket or self._connect()
        try:
            try:  # noqa: SIM105 (contextlib is slow to import)
                connection.sendall(request)
            except (BrokenPipeError, ConnectionResetError):
                pass  # a refusal may be waiting to be read
            _, call_id, error, result = read_reply(connection)
        except (OSError, ValueError, TypeError) as failure:
            self.close()
            raise DaemonUnavailable(f"no answer from the daemon at {self._path}: {failure}") from None
        except BaseException:
            self.close()  # or the next call would read this one's answer
            raise
        if error is not None:
            if call_id == 0:  # the daemon has hung up
                self.close()
            raise RemoteError(str(error))
        return result

    def close(self) -> None:
        if self._socket:
            self._socket.close()
            self._socket = None

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _answers(self) -> bool:
        try:
            self.call("describe")
        except MemdError:
            return False
        return True

    def _connect(self) -> _socket.socket:
        try:
            if self._start and daemon_is_older(self._path):
                stop_daemon(self._path)
            connection = self._try_connect()
            if connection is None and self._start:
                from memd_client.launch import is_forwarded, start_and_wait

                if is_forwarded(self._path):
                    advice = "open the tunnel, or delete it and any .forwarded file beside it to run a daemon here"
                    raise NotRunning(f"nothing answers at {self._path}, which is a forwarded socket; {advice}")
                connection = start_and_wait(self._try_connect)
        except OSError as error:
            raise DaemonUnavailable(f"can't reach the daemon at {self._path}: {error}") from None
        if connection is None:
            raise NotRunning(f"no daemon is running at {self._path}")
        return connection

    def _try_connect(self) -> _socket.socket | None:
        connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        try:
            if os.stat(self._path).st_uid != os.getuid():
                raise PermissionError("the socket belongs to another user")
            connection.connect(self._path)
        except OSError as error:
            connection.close()
            if isinstance(error, FileNotFoundError | ConnectionRefusedError):
                return None
            raise
        connection.settimeout(self._timeout)
        return connection


def stop_daemon(path: str) -> dict[str, object]:
    """Stop it and wait until it has gone. Returns its answer, or nothing if it wasn't running on this machine."""
    from memd_client.launch import runs_here, wait_until_stopped

    if os.path.exists(forwarded_mark(path)):
        return {}
    try:
        with Client(path, start=False, timeout=60) as client:
            client._socket = client._connect()
            if not runs_here(path) and not (client._answers() and runs_here(path)):  # a service starts when asked
                return {}
            answer = client.call("stop")
    except NotRunning:
        return {}
    wait_until_stopped(path, answer["pid"])
    return dict(answer)


def _reply(connection: _socket.socket) -> "Any":
    import msgpack

    replies = msgpack.Unpacker(read_size=1 << 16, max_buffer_size=1 << 30)
    while data := connection.recv(1 << 16):
        try:
            replies.feed(data)
        except msgpack.BufferFull:
            raise ValueError("its answer has no end") from None
        for reply in replies:
            return reply
    raise ConnectionError("it closed the connection")
