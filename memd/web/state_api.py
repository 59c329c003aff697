"""The routes by which open pages follow the daemon's state."""

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from memd.web.calls import ask
from memd.web.errors import HttpError


async def _revision(_: Request) -> JSONResponse:
    """It doesn't start the daemon, or an open page would undo `memd stop`."""
    try:
        return JSONResponse(await ask("revision", start=False))
    except HttpError as error:
        if error.code != "unavailable":
            raise
        return JSONResponse({"stopped": True})


async def _settings(_: Request) -> JSONResponse:
    return JSONResponse(await ask("settings"))


ROUTES = [Route("/dashboard/revision", _revision), Route("/dashboard/settings", _settings)]
