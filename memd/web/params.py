"""Validated readers of a request's body, path and query."""

from typing import TypeVar
from urllib.parse import unquote_to_bytes

import msgspec
from starlette.requests import ClientDisconnect, Request

from memd.web.errors import HttpError

_LARGEST_BODY = 12 << 20  # bytes; the longest note fits, even with every character escaped
Shape = TypeVar("Shape")


async def json_body(request: Request, shape: type[Shape]) -> Shape:
    """Decode the body as JSON whatever its content type, since `curl -d` calls everything a form."""
    try:
        return msgspec.json.decode((await _body(request)).decode("utf-8-sig"), type=shape)
    except msgspec.ValidationError as error:
        raise HttpError("invalid_params", str(error)[:300]) from None
    except (ValueError, RecursionError) as error:
        raise HttpError("invalid_request", f"the body must be a JSON object in UTF-8: {str(error)[:200]}") from None


async def _body(request: Request) -> bytearray:
    too_large = HttpError("too_large", f"the body is over {_LARGEST_BODY >> 20} MiB")
    if int(request.headers.get("content-length", 0)) > _LARGEST_BODY:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > _LARGEST_BODY:
                raise too_large
    except ClientDisconnect:
        raise HttpError("invalid_request", "the body was cut short") from None
    return body


def segment(request: Request, name: str) -> str:
    """A path parameter, decoded strictly, or two different names could come to one namespace."""
    try:
        value = unquote_to_bytes(request.path_params[name]).decode()
    except UnicodeDecodeError:
        raise HttpError("invalid_params", f"`{name}` is not UTF-8") from None
    if not value.strip() or len(value) > 200:
        raise HttpError("invalid_params", f"`{name}` must have 1 to 200 characters, and not be blank")
    return value


def whole_number(request: Request, name: str, *, least: int) -> int | None:
    if not (given := request.query_params.get(name)):
        return None
    if not (given.isascii() and given.isdigit() and len(given) < 19 and int(given) >= least):
        raise HttpError("invalid_params", f"`{name}` must be a whole number from {least} up, not {given[:40]!r}")
    return int(given)


def flag(request: Request, name: str) -> bool:
    given = request.query_params.get(name, "false")
    if given.lower() not in ("true", "false", "1", "0"):
        raise HttpError("invalid_params", f"`{name}` must be true or false, not {given[:40]!r}")
    return given.lower() in ("true", "1")
