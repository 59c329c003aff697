"""Run a tool for an agent: fill in where it is and which session it is, call the method, and word the answer."""

from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from memd.api import agents as api
from memd.api.base import Result
from memd.api.table import METHODS
from memd.api.tools import TOOLS
from memd.core.errors import MemdError
from memd.engine.app import App
from memd.engine.mcp.render import worded
from memd.state.projects import Project

_STILL_LIVE = 6 * 3600.0  # seconds since a session's last prompt; one turn can take hours
_MOST_HITS = 20


def call_tool(handlers: Mapping[str, Callable[[App, Any], Result]], memory: App, params: api.CallTool) -> api.Text:
    if params.name not in TOOLS:
        raise MemdError("unknown_method", f"there is no tool {params.name!r}")
    method, fields = METHODS[params.name], TOOLS[params.name].fields
    given = {name: value for name, value in params.arguments.items() if value is not None}
    if unknown := sorted(given.keys() - set(fields)):
        raise MemdError("invalid_params", f"{params.name} has no `{unknown[0]}`; it takes {', '.join(fields)}")
    here = memory.projects.resolve(None, params.cwd, record=False)
    implied = {"cwd": params.cwd, "caller": params.caller, "origin": "agent-inferred"}
    if method.read_only:
        implied["session"] = params.session or _session_of(memory, params, here)
    given |= {name: value for name, value in implied.items() if name in method.params.__struct_fields__}
    if params.name == "remember":
        # An isolated project gives nothing away, not even by an agent's oversight.
        confined = here is not None and memory.projects.isolated(here.label)
        given["project"] = params.cwd if confined or given.get("project") == "." else given.get("project")
    if isinstance(given.get("limit"), int):
        given["limit"] = min(given["limit"], _MOST_HITS)
    try:
        arguments = msgspec.convert(given, method.params, strict=False)
    except msgspec.ValidationError as error:
        raise MemdError("invalid_params", str(error)[:300]) from None
    return api.Text(worded(handlers[params.name](memory, arguments)))


def _session_of(memory: App, params: api.CallTool, here: Project | None) -> str | None:
    """The session of this agent and project that is in the middle of a turn.

    When that could be two, neither is credited: sending a record twice is better than never.
    """
    known = memory.sessions.latest([*here.keys] if here else [""], 20)
    live = {
        session: state
        for session, state in known.items()
        if memory.clock() - state.active < _STILL_LIVE
        and state.context_saved != state.active  # or it has ended
        and (not params.agent or state.agent in ("", params.agent))
    }
    likely = [session for session, state in live.items() if state.prompts and not state.last_reply] or list(live)
    if params.likely_session in likely:
        return params.likely_session
    return likely[0] if len(likely) == 1 else None
