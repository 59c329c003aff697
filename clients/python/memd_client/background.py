"""A call to the daemon on a thread of its own. Not a pool's, which Python would wait for at exit or after Ctrl-C."""

import threading
from concurrent.futures import Future
from typing import Any

from memd_client.client import Client


def call_in_background(
    method: str, params: dict[str, object], timeout: float | None = None, *, start: bool = True
) -> Future[dict[str, Any]]:
    def call() -> None:
        if answer.set_running_or_notify_cancel():
            try:
                with Client(timeout=timeout, start=start) as client:
                    answer.set_result(client.call(method, **params))
            except Exception as error:
                answer.set_exception(error)

    answer: Future[dict[str, Any]] = Future()
    threading.Thread(target=call, daemon=True).start()
    return answer
