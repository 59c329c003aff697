"""Accept connections and answer them. One client, however it behaves, can't hold up another."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress

import anyio
import structlog
from anyio.abc import SocketAttribute, SocketListener, SocketStream

from memd.core.errors import MemdError
from memd.daemon import dispatch, wire
from memd.daemon.instance import peer_uid
from memd.daemon.logs import describe_failure
from memd.engine.memory import Memory

log = structlog.get_logger()

MOST_CONNECTIONS = 512
_GONE = (anyio.BrokenResourceError, anyio.ClosedResourceError, anyio.EndOfStream, OSError)


class Server:
    def __init__(self, memory: Memory, after_call: Callable[[bool], None]) -> None:
        """`after_call` is told, once an answer is out, whether the call could have changed records."""
        self._memory = memory
        self._after_call = after_call
        self._connections = 0
        self._urgent_threads = anyio.CapacityLimiter(8)
        self._other_threads = anyio.CapacityLimiter(24)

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
        self._connections += 1
        try:
            async with stream:
                try:
                    self._admit(stream)
                    await self._converse(stream)
                except MemdError as refusal:
                    await _send_last(stream, wire.failure(0, refusal))
        except _GONE:
            pass
        except Exception as error:
            log.error("connection failed", **describe_failure(error))
        finally:
            self._connections -= 1

    def _admit(self, stream: SocketStream) -> None:
        if (uid := peer_uid(stream.extra(SocketAttribute.raw_socket))) != os.getuid():
            log.warning("refused another user", uid=uid)
            raise MemdError("forbidden", "this daemon serves only the user who runs it")
        if self._connections > MOST_CONNECTIONS:
            raise MemdError("unavailable", f"more than {MOST_CONNECTIONS} connections are open")

    async def _converse(self, stream: SocketStream) -> None:
        framer = wire.Framer()
        async for data in stream:
            for frame in framer.feed(data):
                await self._answer(stream, wire.parse(frame))

    async def _answer(self, stream: SocketStream, call: wire.Call) -> None:
        method = dispatch.method_of(call)
        urgent = method is None or method.urgent
        threads = self._urgent_threads if urgent else self._other_threads
        response = await anyio.to_thread.run_sync(dispatch.answer, self._memory, call, limiter=threads)
        try:
            if call.id is not None:
                # A write that finished during a shutdown still gets its reply.
                await (_send_last(stream, response) if self._memory.stopping.is_set() else stream.send(response))
        finally:
            self._after_call(not urgent)


async def _send_last(stream: SocketStream, data: bytes) -> None:
    with anyio.move_on_after(1, shield=True), suppress(*_GONE):
        await stream.send(data)
