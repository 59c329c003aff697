"""Calls to the daemon. Each has its own connection, so a restart between two goes unnoticed."""

import asyncio
from typing import Any

from memd.core.text.setting_secrets import redacted_cause
from memd.web.errors import HttpError
from memd_client import DaemonUnavailable, RemoteError
from memd_client.background import call_in_background

Answer = dict[str, Any]
_TIMEOUT = 120  # seconds
_AT_ONCE = asyncio.Semaphore(16)


async def ask(method: str, /, *, start: bool = True, **params: object) -> Answer:
    try:
        async with _AT_ONCE:
            return await asyncio.wrap_future(call_in_background(method, params, _TIMEOUT, start=start))
    except asyncio.CancelledError:  # only a shutdown cancels
        raise HttpError("unavailable", "`memd ui` is stopping, and the daemon hasn't answered") from None
    except RemoteError as error:
        raise HttpError(error.code, error.message) from None
    except DaemonUnavailable as error:
        raise HttpError("unavailable", redacted_cause(str(error))) from None
    except (OverflowError, ValueError) as error:  # JSON can say what MessagePack can't
        raise HttpError("invalid_params", f"a parameter is out of range: {error}") from None
