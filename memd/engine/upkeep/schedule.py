"""One pass of upkeep, in small steps that each give way to prompts.

A pass is idempotent and reads the wall clock, so it makes no difference how many were missed.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

from memd import disk
from memd.api import methods
from memd.api.base import Nothing
from memd.api.upkeep import Gc, UpkeepDone
from memd.config import Upkeep
from memd.core.model import Problem
from memd.engine.app import App
from memd.engine.handlers import Request, handles
from memd.engine.prompt.session_events import save_idle_sessions
from memd.engine.serializers import problem_views
from memd.engine.upkeep import housekeeping, retention, store_monitor
from memd.engine.upkeep.gc import gc
from memd.engine.upkeep.summarising import finish_summary, summarise_faded
from memd.state.namespace import Namespace
from memd.store.database import STORAGE_ERRORS

Job = Callable[[Request], object]  # done when it returns, unless it returns its steps


def is_due(app: App) -> bool:
    """Whether a pass is due. It also is after the clock has jumped back, or the next pass could be a year away."""
    return abs(app.clock() - app.last_upkeep) >= app.settings.upkeep.interval


@handles(methods.UPKEEP)
def upkeep_now(request: Request, _: Nothing) -> UpkeepDone:
    return upkeep(request.app)


def upkeep(app: App) -> UpkeepDone:
    with app.upkeep_lock:
        app.last_upkeep = app.clock()
        bugs: list[Exception] = []
        problems = _keep_up(app, app.own, bugs)
        for folder in app.registry.on_disk():
            problems += _visit(app, folder, bugs)
        with app.own.write(scan=False) as writer:
            writer.save_choice("last upkeep", app.last_upkeep)
    if bugs:
        raise bugs[0]  # so that the log says where
    return UpkeepDone(problem_views(problems))


def _visit(app: App, folder: str, bugs: list[Exception]) -> list[Problem]:
    """Keep up one namespace, and close it if it was opened for that. One that can't be opened stops no other."""
    try:
        with app.registry.lease(folder, keep_open=False) as namespace:
            problems = _keep_up(app, namespace, bugs)
    except Exception as error:
        return [_failure(app, app.paths.data / "namespaces" / folder, "upkeep", error, bugs)]
    store_monitor.close_idle_namespaces(app)
    return problems


def _keep_up(app: App, namespace: Namespace, bugs: list[Exception]) -> list[Problem]:
    found = [problem for name, job in _jobs(app.settings.upkeep) for problem in _run(app, namespace, name, job, bugs)]
    namespace.report("upkeep", found)
    return [*found]


def _jobs(settings: Upkeep) -> Iterator[tuple[str, Job]]:
    yield "the backup", housekeeping.back_up  # first, so that it holds what the rest removes
    yield "saving idle sessions", save_idle_sessions
    if settings.write_back:
        yield "writing usage back", housekeeping.write_usage_back
    yield "finishing a summary", finish_summary
    if settings.summarise:
        yield "summarising", lambda request: iter(lambda: summarise_faded(request), False)
    if settings.gc:
        yield "GC", lambda request: gc(request, Gc())
    yield "making digests", retention.digest_sessions
    yield "retention", retention.enforce_retention
    yield "pruning", housekeeping.prune
    yield "compacting the index", lambda request: request.namespace.indexer.compact()
    yield "saving state", lambda request: request.namespace.flush()


def _run(app: App, namespace: Namespace, name: str, job: Job, bugs: list[Exception]) -> list[Problem]:
    """Run one job. One that fails doesn't stop the next."""
    try:
        app.pause()
        if isinstance(steps := job(Request.unrestricted(app, namespace)), Iterator):
            for _ in steps:
                app.pause()
    except Exception as error:
        return [_failure(app, namespace.folder, name, error, bugs)]
    return []


def _failure(app: App, data: Path, name: str, error: Exception, bugs: list[Exception]) -> Problem:
    app.check_running()
    if isinstance(error, STORAGE_ERRORS):
        return Problem(str(data), f"{name} failed: {disk.cause(error)}")
    bugs.append(error)
    return Problem(str(data), f"{name} failed: {type(error).__name__}")  # its message could quote a note
