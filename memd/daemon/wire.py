"""MessagePack-RPC, without I/O.

Rules: a request gets exactly one response, in order; a notification gets none; nothing else is ever
sent, except one last error before hanging up.
"""

from typing import NamedTuple

import msgpack
import msgspec

from memd.core.errors import MemdError

LARGEST_ANSWER = 256 * 1024 * 1024  # bytes
LONGEST_ERROR = 2000  # characters; some quote what they refuse
_REQUEST, _RESPONSE, _NOTIFICATION = 0, 1, 2


class Call(NamedTuple):
    """A request or a notification, as it arrived and not yet validated."""

    id: int | None  # None for a notification
    method: object
    params: object


def parse(message: object) -> Call:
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
    message = [_RESPONSE, call_id, None, result]
    try:
        response = msgspec.msgpack.encode(message)
    except UnicodeEncodeError:  # one lone surrogate, from a file's name or a JSON escape, must not cost the answer
        response = msgpack.packb(msgspec.to_builtins(message), unicode_errors="replace")
    if len(response) > LARGEST_ANSWER:
        raise MemdError("too_large", f"an answer holds at most {LARGEST_ANSWER:,} bytes; ask for less at a time")
    return response


def failure(call_id: int, error: MemdError) -> bytes:
    text = str(error)
    if len(text) > LONGEST_ERROR:
        text = f"{text[: LONGEST_ERROR // 2]}…{text[1 - LONGEST_ERROR // 2 :]}"
    return msgspec.msgpack.encode([_RESPONSE, call_id, text.encode(errors="replace").decode(), None])
