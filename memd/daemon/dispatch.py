"""From a call to its use case, and from any failure to an error that names its cause."""

import difflib
import sqlite3
import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import msgspec
import structlog

from memd import disk
from memd.api.base import Result
from memd.api.table import METHODS, Method
from memd.core.errors import MemdError
from memd.daemon import wire
from memd.daemon.logs import describe_failure
from memd.engine import health
from memd.engine.app import App
from memd.engine.entities import graph, listing
from memd.engine.forget import forget, restore
from memd.engine.github import lookup, sync
from memd.engine.ingest import transcripts
from memd.engine.mcp import dispatch, memory_files, projects
from memd.engine.notes import contests, editing, personas, promote, reinforce, remember
from memd.engine.prompt import auto_recall, briefing, feedback, session_events
from memd.engine.recall import browse, fact_search, recall
from memd.engine.transfer import export, importing
from memd.engine.upkeep import gc, retention, schedule, summarising

log = structlog.get_logger()

HANDLERS: dict[str, Callable[[App, Any], Result]] = {
    "remember": remember.remember,
    "recall": recall.recall,
    "get": browse.get,
    "list": browse.list_records,
    "entities": listing.list_entities,
    "graph": graph.graph,
    "promote": promote.promote,
    "forget": forget.forget,
    "ingest": transcripts.ingest,
    "auto_recall": auto_recall.auto_recall,
    "session_start": briefing.session_start,
    "turn_end": session_events.turn_end,
    "session_compact": session_events.session_compact,
    "session_end": session_events.session_end,
    "configure_auto_recall": feedback.configure_auto_recall,
    "why": feedback.why,
    "mark_unhelpful": feedback.mark_unhelpful,
    "get_rules": personas.get_rules,
    "get_persona": personas.get_persona,
    "get_topic": personas.get_topic,
    "update": editing.update,
    "history": editing.history,
    "revert": editing.revert,
    "contest": contests.contest,
    "resolve": contests.resolve,
    "observe_memory_usage": reinforce.observe_memory_usage,
    "review": gc.review,
    "gc": gc.gc,
    "summarize": summarising.summarize,
    "restore": restore.restore,
    "upkeep": schedule.upkeep,
    "sessions": retention.list_sessions,
    "export": export.export,
    "import": importing.import_memory,
    "fact_search": fact_search.fact_search,
    "memory": memory_files.memory_command,
    "memory_files": memory_files.memory_files,
    "projects": projects.projects,
    "resources": lookup.list_resources,
    "resource": lookup.get_resource,
    "before_fetch": lookup.before_fetch,
    "resources_to_fetch": sync.resources_to_fetch,
    "store_resource": sync.store_resource,
    "call_tool": lambda memory, params: dispatch.call_tool(HANDLERS, memory, params),
    "status": health.status,
    "settle": health.settle,
    "check_store": health.check_store,
    "describe": health.describe,
    "stop": health.stop,
}


def method_of(call: wire.Call) -> Method | None:
    return METHODS.get(call.method) if isinstance(call.method, str) else None


def answer(memory: App, call: wire.Call) -> bytes:
    """The response to `call`. This blocks, and never raises."""
    method, began, outcome = method_of(call), time.perf_counter(), "ok"
    try:
        response = wire.success(call.id or 0, _run(memory, method, call))
    except Exception as error:
        refusal = _refusal(error)
        response, outcome = wire.failure(call.id or 0, refusal), refusal.code
    log.debug(
        "call",
        method=method and method.name,
        outcome=outcome,
        ms=round(1e3 * (time.perf_counter() - began), 1),
    )
    return response


def _run(memory: App, method: Method | None, call: wire.Call) -> Result:
    if method is None:
        name = call.method[:60] if isinstance(call.method, str) else ""
        close = difflib.get_close_matches(name, METHODS, n=1)
        advice = f"did you mean {close[0]}?" if close else "`describe` lists them"
        raise MemdError("unknown_method", f"there is no method {name!r}; {advice}")
    try:
        params = msgspec.convert(wire.parameter_map(call.params), method.params)
    except msgspec.ValidationError as error:
        raise MemdError("invalid_params", str(error)[:300]) from None
    with memory.foreground.working() if method.urgent else nullcontext():
        return HANDLERS[method.name](memory, params)


def _refusal(error: Exception) -> MemdError:
    if isinstance(error, MemdError):
        return error
    log.error("call failed", **describe_failure(error))
    if isinstance(error, OSError):
        return MemdError("storage", disk.cause(error) + (f": {error.filename}" if error.filename else ""))
    if type(error) in (sqlite3.OperationalError, sqlite3.DatabaseError):
        return MemdError("storage", f"memd.db: {error}")
    return MemdError("internal", f"{type(error).__name__}; the daemon's log says where")
