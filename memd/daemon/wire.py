"""MessagePack-RPC, without I/O.

Rules: a request gets exactly one response, in order; a notification gets none; nothing else is ever
sent, except one last error before hanging up on bytes that can't be framed.
"""

from collections.abc import Iterator
from typing import NamedTuple

import msgpack
import msgspec

from memd.core.errors import MemdError

LARGEST_MESSAGE = 16 * 1024 * 1024
_REQUEST, _RESPONSE, _NOTIFICATION = 0, 1, 2


class Call(NamedTuple):
    id: int | None  # None for a notification
    method: object
    params: object


class Framer:
    """Finds where messages end. msgspec can't decode a stream, and the protocol has no length prefix."""

    def __init__(self) -> None:
        self._scanner = msgpack.Unpacker(max_buffer_size=2 * LARGEST_MESSAGE, read_size=1 << 16)
        self._buffer = bytearray()
        self._consumed = 0

    def feed(self, data: bytes) -> Iterator[bytes]:
        self._buffer += data
        self._scanner.feed(data)
        while self._buffer:
            try:
                self._scanner.skip()
            except msgpack.OutOfData:
                break
            except (ValueError, msgpack.UnpackException):
                raise MemdError("invalid_request", "not MessagePack, or nested too deeply") from None
            length, self._consumed = self._scanner.tell() - self._consumed, self._scanner.tell()
            frame = bytes(self._buffer[:length])
            del self._buffer[:length]
            yield frame
        if len(self._buffer) > LARGEST_MESSAGE:
            raise MemdError("too_large", f"a request holds at most {LARGEST_MESSAGE:,} bytes")


def parse(frame: bytes) -> Call:
    try:
        # Editors send whatever bytes a buffer holds, so bad UTF-8 is mended, not refused.
        message = msgpack.unpackb(frame, unicode_errors="replace", strict_map_key=False)
    except (ValueError, TypeError, msgpack.UnpackException):
        message = None
    match message:
        case [int(kind), int(call_id), method, params] if kind == _REQUEST:
            return Call(call_id, method, params)
        case [int(kind), method, params] if kind == _NOTIFICATION:
            return Call(None, method, params)
    raise MemdError("invalid_request", "expected [0, id, method, [params]] or [2, method, [params]]")


def parameter_map(params: object) -> dict[object, object]:
    match params:
        case [] | [[]] | [None]:  # Lua can't tell an empty map from an empty list
            return {}
        case [dict(given)]:
            return {name: value for name, value in given.items() if value is not None}
    raise MemdError("invalid_params", "params must be a list that holds one map")


def success(call_id: int, result: object) -> bytes:
    return msgspec.msgpack.encode([_RESPONSE, call_id, None, result])


def failure(call_id: int, error: MemdError) -> bytes:
    return msgspec.msgpack.encode([_RESPONSE, call_id, str(error).encode(errors="replace").decode(), None])
