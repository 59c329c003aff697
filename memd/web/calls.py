"""Calls to the daemon. Each has its own connection, so a restart between two goes unnoticed."""

import asyncio
import threading
from concurrent.futures import Future
from typing import Any

from memd.web.errors import HttpError
from memd.web.redaction import discreet
from memd_client import Client, DaemonUnavailable, RemoteError

Answer = dict[str, Any]
_PATIENCE = 120  # seconds
_AT_ONCE = asyncio.Semaphore(16)


async def ask(method: str, /, **params: object) -> Answer:
    outcome: Future[Answer] = Future()
    try:
        async with _AT_ONCE:
            # Not a pool's thread, which Python would wait for at exit, however long the daemon took.
            threading.Thread(target=_call, args=(method, params, outcome), daemon=True).start()
            return await asyncio.wrap_future(outcome)
    except asyncio.CancelledError:  # only a shutdown cancels
        raise HttpError("unavailable", "`memd ui` is stopping, and the daemon hasn't answered") from None
    except RemoteError as error:
        raise HttpError(error.code, error.message) from None
    except DaemonUnavailable as error:
        raise HttpError("unavailable", discreet(str(error))) from None
    except (OverflowError, ValueError) as error:  # JSON can say what MessagePack can't
        raise HttpError("invalid_params", f"a parameter is out of range: {error}") from None


def _call(method: str, params: dict[str, object], outcome: Future[Answer]) -> None:
    if outcome.set_running_or_notify_cancel():
        try:
            with Client(timeout=_PATIENCE) as client:
                outcome.set_result(client.call(method, **params))
        except Exception as error:
            outcome.set_exception(error)
