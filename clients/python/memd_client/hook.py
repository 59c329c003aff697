"""`memd-hook AGENT`: what an agent runs on each prompt, and when a command fails.

Rules: it exits 0 whatever happens, it is silent unless it has an answer, and it is gone at its
deadline. It uses the C halves of `json` and `signal`, which load in a fraction of the time.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import os
import sys
import time
from _json import make_scanner

from memd_client.agents import PROBE, answer, translate, with_usual_fields
from memd_client.callers import another_hook_answers, caller_of
from memd_client.client import Client
from memd_client.dialects import HOOKS
from memd_client.errors import NotRunning
from memd_client.fast_pack import Incomplete, pack_request, unpack
from memd_client.locations import socket_path
from memd_client.settings import setting
from memd_client.version import daemon_is_older

_DEFAULT_DEADLINE_MS = 300
_USAGE = f"""usage: memd-hook {"|".join(HOOKS)} [--plugin]

Reads an agent's hook payload on standard input and prints the memory that fits it, if any.
With --plugin it is silent where `memd setup` has added the hook too.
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
        line = _answer(sys.argv[1:], time.monotonic() + allowed)
        _signal.setitimer(_signal.ITIMER_REAL, 0)
        sys.stdout.write(line)
        sys.stdout.flush()
    except BaseException as error:
        _debug(repr(error))
    finally:
        os._exit(0)


def _answer(arguments: list[str], deadline: float) -> str:
    named, *options = arguments or [""]
    if named not in HOOKS or options not in ([], ["--plugin"]):
        os.write(2, _USAGE.encode())
        return ""
    text = sys.stdin.buffer.read().decode(errors="replace").lstrip("\ufeff \t\r\n")
    payload, _ = make_scanner(_JsonOptions)(text, 0)  # type: ignore[arg-type]
    if payload.get("hook_event_name") == PROBE:
        return f"{_send('status', {})['pid']}\n"
    agent = caller_of(named, payload)
    if another_hook_answers(agent, named, from_plugin=bool(options)):
        _debug(f"another of memd's hooks answers for {agent}")
        return ""
    payload = with_usual_fields(agent, payload)
    event, added = str(payload["hook_event_name"]), []
    for call in translate(agent, payload, deadline - time.monotonic()):
        if context := (result := _send(*call)).get("context"):
            added.append(context)
        else:
            _debug(f"nothing to add: {result.get('reason', event)}")
    if options and agent == named:
        _have_transcript_read(event, payload.get("transcript_path"))
    return answer(agent, event, "\n".join(added))


def _have_transcript_read(event: str, transcript: object) -> None:
    """Ask for what is new in a session, or at its start in its project, since a plugin sets up no folder to watch."""
    if isinstance(transcript, str) and event in ("SessionStart", "Stop", "SessionEnd"):
        Client(start=False)._notify(
            "ingest", paths=[os.path.dirname(transcript) if event == "SessionStart" else transcript]
        )


def _send(method: str, params: dict[str, object]) -> dict[str, str]:
    try:
        result: dict[str, str] = Client(start=False)._send(pack_request(method, params), _reply)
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


def _reply(connection: _socket.socket) -> object:
    data = b""
    while more := connection.recv(1 << 20):
        try:
            return unpack(data := data + more)
        except Incomplete:
            continue
    raise ConnectionError("it closed the connection")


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
