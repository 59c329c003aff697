"""Run a tool for an agent: fill in where it is and which session it is, call the method, and word the answer."""

import msgspec

from memd.api import agents as api
from memd.api import methods
from memd.api.table import METHODS
from memd.api.tools import TOOLS
from memd.core.errors import MemdError
from memd.engine.handlers import Request, forward, handles
from memd.engine.mcp.arguments import arguments_for
from memd.engine.mcp.render import render

_STILL_LIVE = 6 * 3600.0  # seconds since a session's last prompt; one turn can take hours
_MOST_HITS = 20
_LEAST_RELEVANCE = 0.05  # weaker hits only fill the list
_SESSIONS, _TURNS, _TURNS_OF_ONE = 10, 3, 40


@handles(methods.CALL_TOOL)
def call_tool(request: Request, params: api.CallTool) -> api.Text:
    if params.name not in TOOLS:
        raise MemdError("unknown_method", f"there is no tool {params.name!r}")
    method, given = METHODS[params.name], arguments_for(params.name, params.arguments, request.now, request.app.zone)
    if request.paused and (params.name == "remember" or (params.name == "memory" and given.get("command") != "view")):
        raise MemdError("forbidden", "the user has paused memd, so nothing is recorded")
    implied: dict[str, object] = {"cwd": params.cwd, "caller": params.caller, "origin": "agent-inferred", "use": True}
    if method.read_only:
        implied["session"] = params.session or _session_of(request, params)
    given |= {name: value for name, value in implied.items() if name in method.params.__struct_fields__}
    if params.name == "remember":
        # An isolated project gives nothing away, not even by an agent's oversight.
        confined = not request.viewer.may_write("")
        given["project"] = params.cwd if confined or given.get("project") == "." else given.get("project")
    elif params.name == "recall":
        given["min_relevance"] = _LEAST_RELEVANCE
    elif params.name == "sessions":
        given = {"limit": _SESSIONS, "turns": _TURNS_OF_ONE if "id" in given else _TURNS} | given
    if isinstance(given.get("limit"), int):
        given["limit"] = min(given["limit"], _MOST_HITS)
    try:
        arguments = msgspec.convert(given, method.params, strict=False)
    except msgspec.ValidationError as error:
        raise MemdError("invalid_params", str(error)[:300]) from None
    return api.Text(render(forward(request, method, arguments), request.app.zone))


def _session_of(request: Request, params: api.CallTool) -> str | None:
    """The session of this agent and project that is in the middle of a turn.

    When that could be two, neither is credited: sending a record twice is better than never.
    """
    here = request.viewer.here
    known = request.namespace.sessions.latest([*here.keys] if here else [""], 20)
    live = {
        session: state
        for session, state in known.items()
        if request.now - state.active < _STILL_LIVE
        and state.context_saved != state.active  # or it has ended
        and (not params.agent or state.agent in ("", params.agent))
    }
    likely = [session for session, state in live.items() if state.prompts and not state.last_reply] or list(live)
    if params.likely_session in likely:
        return params.likely_session
    return likely[0] if len(likely) == 1 else None
