"""One pass of upkeep, in small steps that each give way to prompts.

A pass is idempotent and reads the wall clock, so it makes no difference how many were missed.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

from memd import disk
from memd.api.base import Nothing
from memd.api.upkeep import UpkeepDone
from memd.core.model import Problem
from memd.engine.app import App
from memd.engine.ingest import indexing
from memd.engine.prompt.session_events import save_idle_sessions
from memd.engine.serializers import problem_views
from memd.engine.upkeep import housekeeping, retention, store_monitor
from memd.engine.upkeep.gc import collect
from memd.engine.upkeep.summarising import finish_summary, summarise_faded
from memd.state.namespace import Namespace
from memd.store import choices
from memd.store.database import STORAGE_ERRORS


def is_due(memory: App) -> bool:
    """Also after the clock has jumped back, or the next pass could be a year away."""
    return abs(memory.clock() - memory.last_upkeep) >= memory.settings.upkeep.interval


def upkeep(memory: App, _: Nothing | None = None) -> UpkeepDone:
    with memory.keeping_up:
        memory.last_upkeep = memory.clock()
        bugs: list[Exception] = []
        problems = _keep_up(memory, memory.own, bugs)
        for folder in memory.namespaces.on_disk():
            problems += _visit(memory, folder, bugs)
        with memory.own.database.write() as write:
            choices.save(write, "last upkeep", memory.last_upkeep)
    if bugs:
        raise bugs[0]  # so that the log says where
    return UpkeepDone(problem_views(problems))


def _visit(memory: App, folder: str, bugs: list[Exception]) -> list[Problem]:
    """A namespace that is opened only for this is closed again, and one that can't be opened stops no other."""
    try:
        problems = _keep_up(memory, memory.namespaces.visit(folder), bugs)
    except Exception as error:
        return [_failure(memory, memory.paths.data / "namespaces" / folder, "upkeep", error, bugs)]
    store_monitor.close_idle_namespaces(memory)
    return problems


def _keep_up(memory: App, space: Namespace, bugs: list[Exception]) -> list[Problem]:
    found = [problem for name, job in _jobs(memory, space) for problem in _run(memory, space, name, job, bugs)]
    space.problems["upkeep"] = found
    return [*found]


def _jobs(memory: App, space: Namespace) -> Iterator[tuple[str, Callable[[], object]]]:
    settings = memory.settings.upkeep
    yield "the backup", lambda: housekeeping.back_up(memory, space)  # first, so that it holds what the rest removes
    if space is memory.own:
        yield "saving idle sessions", lambda: save_idle_sessions(memory)
    if settings.write_back:
        yield "writing usage back", lambda: housekeeping.write_usage_back(memory, space)
    yield "finishing a summary", lambda: finish_summary(memory, space)
    if settings.summarise:
        yield "summarising", lambda: iter(lambda: summarise_faded(memory, space), False)
    if settings.gc:
        yield "GC", lambda: collect(memory, space, dry_run=False)
    yield "making digests", lambda: retention.digest_sessions(memory, space)
    yield "retention", lambda: retention.enforce_retention(memory, space)
    yield "pruning", lambda: housekeeping.prune(memory, space)
    yield "compacting the index", lambda: indexing.compact(space)
    yield "saving state", space.flush


def _run(memory: App, space: Namespace, name: str, job: Callable[[], object], bugs: list[Exception]) -> list[Problem]:
    """A job is done when it returns, unless it returns its steps. One that fails doesn't stop the next."""
    try:
        _pause(memory)
        if isinstance(steps := job(), Iterator):
            for _ in steps:
                _pause(memory)
    except Exception as error:
        return [_failure(memory, space.database.path.parent, name, error, bugs)]
    return []


def _failure(memory: App, data: Path, name: str, error: Exception, bugs: list[Exception]) -> Problem:
    memory.check_running()
    if isinstance(error, STORAGE_ERRORS):
        return Problem(str(data), f"{name} failed: {disk.cause(error)}")
    bugs.append(error)
    return Problem(str(data), f"{name} failed: {type(error).__name__}")  # its message could quote a note


def _pause(memory: App) -> None:
    memory.check_running()
    memory.foreground.step_aside()
