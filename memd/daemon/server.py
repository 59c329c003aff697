"""The socket server. Urgent calls have threads of their own, so that slow ones can't hold up a prompt."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress

import anyio
import structlog
from anyio.abc import SocketAttribute, SocketListener, SocketStream

from memd.api.methods import KEEPS_RECORDS, READ_ONLY, URGENT
from memd.core.errors import MemdError
from memd.daemon import dispatch, wire
from memd.daemon.connections import Connection, Connections
from memd.daemon.framing import Framer
from memd.daemon.logs import describe_failure
from memd.daemon.peer_credentials import peer_pid, peer_uid
from memd.engine.app import App

log = structlog.get_logger()

_URGENT_THREADS, _OTHER_THREADS = 8, 24
_SENT_AT_ONCE = 1024 * 1024  # bytes; by these steps a slow reader is told from one that has stopped
_GONE = (anyio.BrokenResourceError, anyio.ClosedResourceError, anyio.EndOfStream, OSError)


class Server:
    """The accept loop, and a task for each connection that runs its calls on worker threads."""

    def __init__(self, app: App, after_call: Callable[[bool], None]) -> None:
        """`after_call` is told, once an answer is out, whether the call could have changed records."""
        self._app = app
        self._after_call = after_call
        self._connections = Connections()
        self._urgent_calls = anyio.Semaphore(_URGENT_THREADS, fast_acquire=True)
        self._other_calls = anyio.Semaphore(_OTHER_THREADS, fast_acquire=True)
        self._threads = anyio.CapacityLimiter(_URGENT_THREADS + _OTHER_THREADS)

    async def serve(self, bound: socket.socket) -> None:
        async with await SocketListener.from_socket(bound) as listener, anyio.create_task_group() as tasks:
            while True:
                try:
                    stream = await listener.accept()
                except (anyio.BrokenResourceError, OSError) as error:  # out of descriptors, most likely
                    log.warning("could not accept a connection", **describe_failure(error))
                    await anyio.sleep(0.1)
                else:
                    tasks.start_soon(self._attend, stream)

    async def _attend(self, stream: SocketStream) -> None:
        try:
            async with stream:
                if last_words := await self._until_refused(stream):
                    await _send_last(stream, last_words)
        except _GONE:
            pass
        except Exception as error:
            log.error("connection failed", **describe_failure(error))

    async def _until_refused(self, stream: SocketStream) -> bytes:
        """Serve a connection until it has to go.

        Returns the error to hang up with, so that what the connection held is free while that is sent.
        """
        raw = stream.extra(SocketAttribute.raw_socket)
        if (uid := peer_uid(raw)) != os.getuid():
            log.warning("refused another user", uid=uid)
            return wire.failure(0, MemdError("forbidden", "this daemon serves only the user who runs it"))
        with self._connections.admitted(peer_pid(raw)) as connection:
            try:
                await self._converse(stream, connection)
            except MemdError as refusal:
                return wire.failure(0, refusal)
        log.debug("dropped a connection", reason=connection.dropped_because)
        dropped = MemdError("unavailable", f"{connection.dropped_because}; connect again")
        return b"" if connection.in_mid_answer else wire.failure(0, dropped)

    async def _converse(self, stream: SocketStream, connection: Connection) -> None:
        framer = Framer()
        while True:
            await self._answer_next(stream, connection, framer)

    async def _answer_next(self, stream: SocketStream, connection: Connection, framer: Framer) -> None:
        call = await self._next_call(stream, connection, framer)
        method, call_id = dispatch.method_of(call), call.id
        urgent = method is None or bool(method.flags & URGENT)
        response = await self._run(connection, call, urgent)
        del call  # or it would be held for as long as the client takes to read
        try:
            if call_id is not None:
                await self._send(stream, connection, response)
        finally:
            self._after_call(method is not None and not method.flags & (READ_ONLY | KEEPS_RECORDS))

    async def _next_call(self, stream: SocketStream, connection: Connection, framer: Framer) -> wire.Call:
        self._connections.moved(connection, framer.held)
        while not (found := framer.take()):
            framer.add(await stream.receive())
            self._connections.moved(connection, framer.held)
        message, weight = found
        self._connections.moved(connection, weight + framer.held)
        return wire.parse(message)

    async def _run(self, connection: Connection, call: wire.Call, urgent: bool) -> bytes:
        async with self._urgent_calls if urgent else self._other_calls:
            connection.running = True
            try:
                return await anyio.to_thread.run_sync(dispatch.answer, self._app, call, limiter=self._threads)
            finally:
                connection.running = False
                self._connections.moved(connection, 0)

    async def _send(self, stream: SocketStream, connection: Connection, response: bytes) -> None:
        connection.in_mid_answer = True
        if self._app.stopping.is_set():  # a write that finished during a shutdown still gets its reply
            await _send_last(stream, response)
        else:
            for at in range(0, len(response), _SENT_AT_ONCE):
                self._connections.moved(connection, len(response))
                await stream.send(response[at : at + _SENT_AT_ONCE])
        connection.in_mid_answer = False


async def _send_last(stream: SocketStream, data: bytes) -> None:
    with anyio.move_on_after(1, shield=True), suppress(*_GONE):
        await stream.send(data)
