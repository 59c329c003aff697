"""The splitting of a byte stream into decoded MessagePack messages, within limits on their size.

Decoded, a value of one byte can take eighty, so values are counted as well as bytes. A message is decoded only once
it is whole: until then, what a connection holds is bounded by the bytes that it has sent.
"""

from typing import Any

import msgpack

from memd.core.errors import MemdError

LARGEST_REQUEST = 16 * 1024 * 1024  # bytes
MOST_VALUES = 100_000
_BYTES_PER_VALUE = 100  # once decoded, at most
_TOO_MANY_VALUES = f"a request holds at most {MOST_VALUES:,} values"


class Framer:
    """The bytes that one connection has sent, from which whole messages are taken."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._scanner: msgpack.Unpacker | None = None  # one for each message, as its buffer never shrinks
        self._fed = self._values = 0

    @property
    def held(self) -> int:
        return len(self._buffer)

    def add(self, data: bytes) -> None:
        self._buffer += data

    def take(self) -> tuple[object, int] | None:
        """The next message and about how much memory it takes, or None if it hasn't all arrived."""
        try:
            return self._decode(end) if self._buffer and (end := self._find_end()) else None
        except msgpack.StackError:
            raise MemdError("invalid_request", "a request is nested too deep") from None
        except (ValueError, TypeError, msgpack.UnpackException) as error:
            if "exceeds max_" in str(error):  # msgpack has no class for these
                raise MemdError("too_large", _TOO_MANY_VALUES) from None
            raise MemdError("invalid_request", "not MessagePack") from None

    def _find_end(self) -> int:
        self._scanner = self._scanner or msgpack.Unpacker(read_size=4096)
        self._scanner.feed(self._buffer[self._fed : LARGEST_REQUEST])
        self._fed = len(self._buffer)
        try:
            self._scanner.skip()
        except msgpack.OutOfData:
            if self._fed >= LARGEST_REQUEST:
                raise MemdError("too_large", f"a request holds at most {LARGEST_REQUEST:,} bytes") from None
            return 0
        return int(self._scanner.tell())

    def _decode(self, end: int) -> tuple[object, int]:
        frame, self._buffer = self._buffer, self._buffer[end:]
        self._scanner, self._fed, self._values = None, 0, 1
        message = msgpack.unpackb(
            memoryview(frame)[:end],
            unicode_errors="replace",  # editors send whatever bytes a buffer holds
            strict_map_key=False,
            max_array_len=MOST_VALUES,
            max_map_len=MOST_VALUES // 2,
            ext_hook=lambda *_: None,  # no method takes one, and they are the dearest values to build
            list_hook=self._counted,
            object_pairs_hook=lambda pairs: dict(self._counted(list(pairs), each=2)),
        )
        return message, end + _BYTES_PER_VALUE * self._values

    def _counted(self, items: list[Any], each: int = 1) -> list[Any]:
        self._values += each * len(items)
        if self._values > MOST_VALUES:
            raise MemdError("too_large", _TOO_MANY_VALUES)
        return items
