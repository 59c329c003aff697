"""`memd-hook AGENT`: what an agent runs on each prompt, and when a command fails.

Rules: it exits 0 whatever happens, it is silent unless it has an answer, and it is gone at its
deadline. It uses the C halves of `json` and `signal`, which load in a fraction of the time.
"""

import _signal  # type: ignore[import-not-found]
import os
import sys
import time
from _json import encode_basestring_ascii, make_scanner

from memd_client.agents import EVENTS, PROBE, translate
from memd_client.client import Client
from memd_client.errors import NotRunning
from memd_client.fast_pack import pack_request
from memd_client.locations import socket_path
from memd_client.settings import setting
from memd_client.version import daemon_is_older

_DEFAULT_DEADLINE_MS = 300
_USAGE = f"""usage: memd-hook {"|".join(EVENTS)}

Reads an agent's hook payload on standard input and prints the memory that fits it, if any.
Set MEMD_HOOK_DEBUG=1 to see why it printed nothing.
"""


class _JsonOptions:
    strict = False
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


def main() -> None:
    try:
        allowed = _deadline_ms() / 1000
        _signal.signal(_signal.SIGALRM, _give_up)
        _signal.setitimer(_signal.ITIMER_REAL, allowed)
        answer = _answer(sys.argv[1:], time.monotonic() + allowed)
        _signal.setitimer(_signal.ITIMER_REAL, 0)
        sys.stdout.write(answer)
        sys.stdout.flush()
    except BaseException as error:
        _debug(repr(error))
    finally:
        os._exit(0)


def _answer(arguments: list[str], deadline: float) -> str:
    if len(arguments) != 1 or arguments[0] not in EVENTS:
        os.write(2, _USAGE.encode())
        return ""
    text = sys.stdin.buffer.read().decode(errors="replace").lstrip("\ufeff \t\r\n")
    payload, _ = make_scanner(_JsonOptions)(text, 0)  # type: ignore[arg-type]
    results = [_send(*call) for call in translate(arguments[0], payload, deadline - time.monotonic())]
    if payload["hook_event_name"] == PROBE:
        return f"{results[0]['pid']}\n"
    if not (added := "\n".join(result["context"] for result in results if result.get("context"))):
        for result in results:
            _debug(f"nothing to add: {result.get('reason', payload['hook_event_name'])}")
        return ""
    event, context = map(encode_basestring_ascii, (payload["hook_event_name"], added))
    return f'{{"hookSpecificOutput": {{"hookEventName": {event}, "additionalContext": {context}}}}}\n'


def _send(method: str, params: dict[str, object]) -> dict[str, str]:
    try:
        result: dict[str, str] = Client(start=False)._send(pack_request(method, params))
        return result
    except NotRunning:
        if method != "session_end":
            from memd_client.launch import start

            start()
        raise
    finally:
        if method == "session_start" and daemon_is_older(socket_path()):
            from memd_client.launch import replace_in_background

            replace_in_background()


def _deadline_ms() -> float:
    try:
        chosen = float(setting("hook", "deadline_ms"))
    except ValueError:
        return _DEFAULT_DEADLINE_MS
    return chosen if 1 <= chosen <= 60_000 else _DEFAULT_DEADLINE_MS


def _give_up(*_: object) -> None:
    _debug("the deadline passed")
    os._exit(0)


def _debug(message: str) -> None:
    if os.environ.get("MEMD_HOOK_DEBUG"):
        os.write(2, f"memd-hook: {message}\n".encode(errors="replace"))
