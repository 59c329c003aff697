"""`sessions`: the recorded sessions of a period, with their titles, open to-dos and main turns."""

import math
from typing import Any, NamedTuple

from memd.api import history as api
from memd.api import methods
from memd.core.errors import MemdError
from memd.core.history import gists
from memd.core.history.main_turns import main_turns
from memd.core.history.turns import Turn
from memd.core.prompt.session import Depth
from memd.engine.handlers import Request, handles
from memd.state.viewer import Viewer
from memd.store.session_digests import Recorded

_LINE = 300  # characters of a turn
_WEIGHED = 60  # a session's last turns, among which its main ones are chosen


class Period(NamedTuple):
    """From `since`, up to but without `until`."""

    since: float = 0.0
    until: float = math.inf


@handles(methods.SESSIONS)
def list_sessions(request: Request, params: api.Sessions) -> api.SessionList:
    period = Period(params.since or 0.0, math.inf if params.until is None else params.until)
    if period.until <= period.since:
        raise MemdError("invalid_params", "`until` must be later than `since`; a date stands for the start of its day")
    viewer = request.viewer.only_here() if params.project or params.only_project else request.viewer
    visible = [past for past in reversed(request.viewer.recorded_sessions()) if past.archived < past.messages]
    live = [past for past in visible if viewer.sees(past.project)]
    if params.id is not None and not (live := [past for past in live if past.session == params.id]):
        raise MemdError("not_found", f"no session has the id {params.id!r}")
    active = None if period == Period() else set(viewer.sessions_between(*period))
    shown = [past for past in live if active is None or past.session in active]
    page = shown[params.offset : params.offset + params.limit]
    sessions = [_session_summary(request, viewer, past, period, params.turns) for past in page]
    return api.SessionList(sessions, len(shown), visible[0].ended if visible and not shown else None)


def turns_in(viewer: Viewer, session: str, period: Period, most: int) -> tuple[list[Turn], int]:
    """A session's main turns in a period, oldest first, and how many others it has there."""
    ids = viewer.turns_between(session, *period)
    turns = main_turns(viewer.turns(ids[: max(most, _WEIGHED)], brief=True), most)
    return turns, len(ids) - len(turns)


def summary_fields(turn: Turn, said: list[gists.Said]) -> dict[str, Any]:
    """The fields of `api.TurnSummary`."""
    return {
        "id": turn.id,
        "time": turn.began,
        "request": " ".join(one.text for one in said if one.message is turn.request),
        "outcome": " ".join(one.text for one in said if one.message is not turn.request),
        "files": tuple(turn.files),
    }


def _session_summary(request: Request, viewer: Viewer, past: Recorded, period: Period, most: int) -> api.SessionSummary:
    details, last = viewer.session_details(past.session), viewer.turns_of(past.session, 1)
    turns, more = turns_in(viewer, past.session, period, most) if most else ([], 0)
    request.deliver((turn.messages[0], Depth.LINE) for turn in turns)
    return api.SessionSummary(
        session=past.session,
        started=past.started,
        ended=past.ended,
        messages=past.messages - past.archived,
        project=request.app.projects.name(past.project),
        agent=past.agent,
        digest=past.digest or "",
        title=details.title,
        branch=last[0].branch if last else "",
        todos=tuple(details.todos.values()),
        summaries=tuple(message.id for message in viewer.messages(past.session, "summary", 100)),
        turns=tuple(api.TurnSummary(**summary_fields(turn, gists.line(turn, _LINE, gists.Focus()))) for turn in turns),
        more_turns=more,
    )
