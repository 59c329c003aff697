"""Which function handles each method, and the building of the `Request` that it gets."""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from memd import engine
from memd.api.methods import CREATES, NEEDS_NAMESPACE, RECORDS_FOLDER, UNRESTRICTED, Method, P, R
from memd.api.table import METHODS
from memd.engine.app import App
from memd.engine.request import Request

__all__ = ["Request", "call", "forward", "handlers", "handles"]

Handler = Callable[[Request, Any], Any]
_HANDLERS: dict[str, Handler] = {}
_CHECKS: dict[str, Callable[[Any], object]] = {}


def handles(
    method: Method[P, R], check: Callable[[P], object] | None = None
) -> Callable[[Callable[[Request, P], R]], Callable[[Request, P], R]]:
    """Register the decorated function as the one handler of `method`.

    `check` may refuse the parameters before a namespace is made for them.
    """
    if check:
        _CHECKS[method.name] = check

    def register(handler: Callable[[Request, P], R]) -> Callable[[Request, P], R]:
        if _HANDLERS.setdefault(method.name, handler) is not handler:
            raise TypeError(f"{method.name} has two handlers")
        return handler

    return register


@cache
def handlers() -> dict[str, Handler]:
    """Each method's handler. The first call imports every use case, and fails if a method has none."""
    for module in pkgutil.walk_packages(engine.__path__, f"{engine.__name__}."):
        importlib.import_module(module.name)
    if missing := METHODS.keys() - _HANDLERS.keys():
        raise TypeError(f"no handler for {', '.join(sorted(missing))}")
    return _HANDLERS


def call(app: App, method: Method[P, R], params: P) -> R:
    """Run a method for the user."""
    name = getattr(params, "namespace", None)
    if name and method.name in _CHECKS:
        _CHECKS[method.name](params)
    with app.lease(
        name, create=bool(method.flags & CREATES), required=bool(method.flags & NEEDS_NAMESPACE)
    ) as namespace:
        return forward(Request.unrestricted(app, namespace), method, params)


def forward(caller: Request, method: Method[P, R], params: P) -> R:
    """Run a method within another request. It never sees more than that request does."""
    request = replace(caller, session=getattr(params, "session", None))
    if not method.flags & UNRESTRICTED:
        project, cwd = getattr(params, "project", None), getattr(params, "cwd", None)
        record = bool(method.flags & RECORDS_FOLDER) and not getattr(params, "dry_run", False)
        request = request.within(request.app.projects.resolve(project, cwd, record=record))
        if request.viewer.here and request.namespace is request.app.own:
            request.app.active_projects.note(request.viewer.here)
    result: R = handlers()[method.name](request, params)
    return result
