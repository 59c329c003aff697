"""`turns`: one session, whole, a page of turns at a time."""

from msgspec.structs import asdict

from memd.api import methods
from memd.api import turns as api
from memd.core.errors import MemdError
from memd.core.history.actions import target_of
from memd.core.history.turns import Turn
from memd.core.model import Message
from memd.engine.handlers import Request, handles
from memd.engine.recall.turns import turn_view
from memd.state.viewer import Viewer


@handles(methods.TURNS)
def session_turns(request: Request, params: api.Turns) -> api.TurnPage:
    viewer = request.viewer
    if not (ids := viewer.turn_ids(params.id)):
        raise MemdError("not_found", f"no session has the id {params.id!r}")
    wanted = viewer.find(params.at) if params.at else None
    at = wanted.turn if isinstance(wanted, Message) and wanted.turn in ids else ""
    place = ids.index(at) if at else min(params.offset, len(ids) - 1)
    offset = place - place % params.limit
    turns = viewer.turns(ids[offset : offset + params.limit])
    first, details = turns[0].messages[0], viewer.session_details(params.id)
    return api.TurnPage(
        turns=[_whole(viewer, turn) for turn in turns],
        offset=offset,
        total=len(ids),
        at=at,
        title=details.title,
        project=request.app.projects.name(first.project),
        agent=first.agent,
        todos=tuple(details.todos.values()),
    )


def _whole(viewer: Viewer, turn: Turn) -> api.SessionTurn:
    undone = (action for action in turn.parts("edit", "tool") if action.outcome not in ("", "passed"))
    return api.SessionTurn(
        **asdict(turn_view(viewer, turn)),
        time=turn.began,
        speaker=turn.request.name if turn.request else "",
        outdated=turn.messages[0].outdated,
        undone=tuple(api.Undone(action.part, target_of(action), action.outcome) for action in undone),
    )
