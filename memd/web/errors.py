"""HTTP errors. Every failure is answered as JSON, with a stable code and its cause."""

from collections.abc import Mapping

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse

_STATUS = {
    "invalid_request": 400,
    "invalid_params": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "unknown_method": 404,
    "method_not_allowed": 405,
    "conflict": 409,
    "too_large": 413,
    "storage": 503,
    "unavailable": 503,
}


class HttpError(Exception):
    """A failure whose code decides the HTTP status."""

    def __init__(self, code: str, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(f"{code}: {message}")
        self.code, self.message, self.headers = code, message, headers

    def response(self) -> JSONResponse:
        return JSONResponse({"error": self.message, "code": self.code}, _STATUS.get(self.code, 500), self.headers)


async def answer_failure(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HttpError):
        return error.response()
    if not isinstance(error, HTTPException):
        return HttpError("internal", f"{type(error).__name__}; the output of `memd ui` says where").response()
    path = request.scope["path"][:200]
    if error.status_code == 405:
        allowed = (error.headers or {}).get("Allow", "GET, HEAD")
        cause = f"{path} takes {allowed}, not {request.method}"
        return HttpError("method_not_allowed", cause, {"Allow": allowed}).response()
    return HttpError("not_found", f"there is nothing at {path}").response()
