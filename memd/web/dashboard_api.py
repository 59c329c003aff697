"""The routes that the dashboard's pages call. They are not public, and reach only what the pages need."""

from typing import Any

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from memd.web.calls import ask
from memd.web.errors import HttpError
from memd.web.params import json_body

# By method, its parameters. None reads or writes a path of the caller's choice, or erases a whole session or project.
_ALLOWED = {
    "recall": "query limit kind project only_project archived explain min_relevance",
    "list": "kind project archived tags limit offset",
    "get": "id archived",
    "remember": "text title project tags kind type pinned",
    "update": "id text title tags pinned if_version",
    "history": "id",
    "revert": "id number if_version",
    "forget": "id purge turn",
    "erase_text": "text dry_run",
    "restore": "id undo",
    "promote": "id",
    "share": "id project dry_run if_version undo",
    "lessons": "project limit",
    "drop_lesson": "id undo",
    "mark_outdated": "id undo",
    "sessions": "project turns limit offset",
    "blame": "path limit project",
    "pause": "duration",
    "resume": "",
    "graph": "id limit",
    "entities": "type limit",
    "why": "limit project",
    "mark_unhelpful": "id number undo",
    "contest": "id rival",
    "resolve": "id both rivals project",
    "review": "limit project",
    "observe_memory_usage": "memory_ids undo",
    "configure_auto_recall": (
        "enabled mode relevance_threshold max_results min_interval strict_cooldown max_chars reset"
    ),
    "projects": "",
    "overview": "project",
    "turns": "id project limit offset at",
    "status": "",
}
# Looking at a page changes nothing.
_ALWAYS = {"get": {"peek": True}, "recall": {"peek": True}}


async def call(request: Request) -> JSONResponse:
    method = request.path_params["method"]
    if method not in _ALLOWED:
        raise HttpError("forbidden", f"the dashboard may not call {method[:60]!r}")
    params = await json_body(request, dict[str, Any])
    if others := sorted(params.keys() - _ALLOWED[method].split()):
        raise HttpError("forbidden", f"the dashboard may not give `{method}` the parameter {others[0][:60]!r}")
    if str(params.get("project", "")).strip().startswith(("/", "~")):
        raise HttpError("forbidden", "give the project's name here, not a folder")
    return JSONResponse(await ask(method, **params | _ALWAYS.get(method, {})))


ROUTES = [Route("/dashboard/call/{method}", call, methods=["POST"])]
