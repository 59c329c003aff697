"""Access control. A request needs the token, a loopback Host, and no other site's Origin."""

import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memd.web.errors import HttpError

# Any port, so that a tunnel may end on another. Rebinding needs a name of the attacker's.
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d{1,5})?", re.IGNORECASE)
_ALWAYS_SENT = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none';"
        " form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Keys:
    """The run's token, and tickets that can each be exchanged for it once. Only tickets are put in links."""

    def __init__(self) -> None:
        self.token = secrets.token_hex(32)
        self._tickets: list[str] = []

    def new_ticket(self) -> str:
        self._tickets.append(secrets.token_hex(16))
        return self._tickets[-1]

    def require_token(self, request: Request) -> None:
        if not secrets.compare_digest(_bearer(request), self.token.encode()):
            raise _unauthorized("the token is wrong; each run of `memd ui` has a new one")

    def exchange(self, request: Request) -> str:
        given = _bearer(request)
        for ticket in self._tickets:
            if secrets.compare_digest(given, ticket.encode()):
                self._tickets.remove(ticket)
                return self.token
        self.require_token(request)
        return self.token


def _bearer(request: Request) -> bytes:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise _unauthorized("send `Authorization: Bearer TOKEN`, with the token that `memd ui --json` prints")
    return given.strip().encode()


def _unauthorized(cause: str) -> HttpError:
    return HttpError("unauthorized", cause, {"WWW-Authenticate": "Bearer"})


class SameOrigin:
    """Middleware that refuses a foreign Host or Origin, and adds the protective headers to every answer."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_ALWAYS_SENT)
            await send(message)

        rejection = _rejection(Headers(scope=scope))
        app = HttpError("forbidden", rejection).response() if rejection else self._app
        await app(scope, receive, send_protected)


def _rejection(headers: Headers) -> str:
    host, origin = headers.get("host", ""), headers.get("origin")
    if not _LOOPBACK.fullmatch(host):
        return f"the Host {host[:100]!r} is refused; use 127.0.0.1 or localhost"
    if origin is not None and origin.lower() != f"http://{host.lower()}":
        return f"the Origin {origin[:100]!r} is refused; only the dashboard's own pages may call"
    return ""
