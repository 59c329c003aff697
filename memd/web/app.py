"""The ASGI application: all routes, behind the token. Only the pages' own files, which hold no data, need none."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from memd.web import dashboard_api, markdown, memory_api, state_api
from memd.web.auth import Keys, SameOrigin
from memd.web.errors import HttpError, answer_failure

_EXCHANGE = "/dashboard/token"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def application(keys: Keys) -> ASGIApp:
    async def exchange(request: Request) -> JSONResponse:
        return JSONResponse({"token": keys.exchange(request)})

    files = _page_routes()
    private = [*dashboard_api.ROUTES, *markdown.ROUTES, *state_api.ROUTES]
    routes = [*memory_api.ROUTES, *private, Route(_EXCHANGE, exchange, methods=["POST"]), *files]
    handlers = dict.fromkeys((HttpError, HTTPException, Exception), answer_failure)
    routed = Starlette(routes=routes, exception_handlers=handlers)
    open_to_all = {_EXCHANGE, *(route.path for route in files)}

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        # Routed before it is decoded, or a user id with a slash in it would name another user's route.
        scope["path"] = scope["raw_path"].decode("latin-1").rstrip("/") or "/"
        try:
            if scope["path"] not in open_to_all:
                keys.require_token(Request(scope))
        except HttpError as refusal:
            await refusal.response()(scope, receive, send)
        else:
            await routed(scope, receive, send)

    return SameOrigin(guarded)


def _page_routes() -> list[Route]:
    """Routes for the dashboard's files. They are read once, so that an upgrade can't mix two versions."""
    here = Path(__file__).parent
    root = here / "static" if (here / "static").is_dir() else here.parents[1] / "clients/web"  # a wheel, or a checkout
    files = {f"/{file.relative_to(root).as_posix()}": file for file in root.rglob("*") if file.suffix in _TYPES}
    return [_page_route(path, file) for path, file in {"/": root / "index.html", **files}.items()]


def _page_route(path: str, file: Path) -> Route:
    content = file.read_bytes()

    async def page(_: Request) -> Response:
        return Response(content, media_type=_TYPES[file.suffix])

    return Route(path, page)
