"""From a call to its use case, and from any failure to an error that names its cause."""

import difflib
import sqlite3
import time
from contextlib import nullcontext
from typing import Any

import msgspec
import structlog

from memd import disk
from memd.api.base import Result
from memd.api.methods import CALL_TOOL, KEEPS_RECORDS, READ_ONLY, URGENT, Method
from memd.api.table import METHODS
from memd.api.tools import TOOLS
from memd.core.errors import MemdError
from memd.daemon import wire
from memd.daemon.logs import describe_failure
from memd.engine.app import App
from memd.engine.handlers import call as call_handler
from memd.engine.handlers import handlers

log = structlog.get_logger()

handlers()  # so that a method without one stops the start


def method_of(call: wire.Call) -> Method[Any, Any] | None:
    """The method that a call names. A tool call takes on the priority and effects of its tool."""
    match call.method, call.params:
        case CALL_TOOL.name, [{"name": str(tool)}] if tool in TOOLS:
            return CALL_TOOL._replace(flags=METHODS[tool].flags & (URGENT | READ_ONLY | KEEPS_RECORDS))
        case str(name), _:
            return METHODS.get(name)
    return None


def answer(app: App, call: wire.Call) -> bytes:
    """The response to `call`. This blocks, and never raises."""
    method, began, outcome = method_of(call), time.perf_counter(), "ok"
    try:
        response = wire.success(call.id or 0, _run(app, method, call))
    except Exception as error:
        refusal = _refusal(error)
        response, outcome = wire.failure(call.id or 0, refusal), refusal.code
    log.debug("call", method=method and method.name, outcome=outcome, ms=round(1e3 * (time.perf_counter() - began), 1))
    return response


def _run(app: App, method: Method[Any, Any] | None, call: wire.Call) -> Result:
    if method is None:
        name = call.method[:60] if isinstance(call.method, str) else ""
        close = difflib.get_close_matches(name, METHODS, n=1)
        advice = f"did you mean {close[0]}?" if close else "`describe` lists them"
        raise MemdError("unknown_method", f"there is no method {name!r}; {advice}")
    try:
        params = msgspec.convert(wire.parameter_map(call.params), method.params)
    except msgspec.ValidationError as error:
        raise MemdError("invalid_params", str(error)[:300]) from None
    with app.foreground.working() if method.flags & URGENT else nullcontext():
        result: Result = call_handler(app, method, params)
        return result


def _refusal(error: Exception) -> MemdError:
    if isinstance(error, MemdError):
        return error
    log.error("call failed", **describe_failure(error))
    if isinstance(error, OSError):
        return MemdError("storage", disk.cause(error) + (f": {error.filename}" if error.filename else ""))
    if type(error) in (sqlite3.OperationalError, sqlite3.DatabaseError):
        return MemdError("storage", f"memd.db: {error}")
    return MemdError("internal", f"{type(error).__name__}; the daemon's log says where")
