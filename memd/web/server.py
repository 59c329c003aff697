"""The HTTP server. It listens on loopback, and serves until a signal comes."""

import errno
import signal
import socket
from collections.abc import Callable

import uvicorn

from memd.core.errors import MemdError
from memd.web.app import application
from memd.web.auth import Keys

_HOST = "127.0.0.1"
_GRACE = 3  # seconds for the requests in flight


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        cause = "is in use, perhaps by another `memd ui`" if error.errno == errno.EADDRINUSE else "can't be opened"
        detail = "" if error.errno == errno.EADDRINUSE else f" ({error.strerror})"
        advice = "give another with --port, or --port 0 for any free one"
        raise MemdError("unavailable", f"port {port} {cause}{detail}; {advice}") from None
    # Connections inherit it. Without it, each answer on a kept connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    return f"http://{_HOST}:{listener.getsockname()[1]}"


def serve(listener: socket.socket, keys: Keys, announce: Callable[[], None]) -> None:
    config = uvicorn.Config(
        application(keys),
        http="h11",
        ws="none",
        lifespan="off",
        log_level="error",
        access_log=False,  # a query is the user's text
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE,
    )
    server = uvicorn.Server(config)
    # uvicorn raises the signal again once it has stopped. These make that, and one that comes early, a clean exit.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, lambda *_: setattr(server, "should_exit", True))
    announce()
    server.run([listener])
