"""Contests: notes that may contradict each other stay contested until a person says which is right."""

from collections.abc import Sequence
from itertools import combinations

from memd.api import editing as api
from memd.api import methods
from memd.api.records import Record
from memd.core.errors import MemdError
from memd.core.lifecycle.validity import is_current
from memd.engine.handlers import Request, handles
from memd.engine.notes.editing import replaceable, supersede
from memd.engine.serializers import brief_view


@handles(methods.CONTEST)
def contest(request: Request, params: api.Contest) -> api.Contests:
    if params.id == params.rival:
        raise MemdError("invalid_params", "a note can't contest itself")
    with request.namespace.write() as writer:
        for note_id in filter(None, (params.id, params.rival)):
            if request.viewer.note(note_id).outdated(request.now):
                raise MemdError("conflict", f"{note_id} is no longer current, so there is nothing to contest")
        writer.add_contests([(params.id, params.rival or "")])
    return api.Contests(_contested(request, None, None))


@handles(methods.RESOLVE)
def resolve(request: Request, params: api.Resolve) -> api.Contests:
    if params.id is None:
        if params.both or params.rivals is not None:
            raise MemdError("invalid_params", "`both` and `rivals` need the `id` of one of the contested notes")
        return api.Contests(_contested(request, params.project, params.cwd))
    with request.namespace.write() as writer:
        note = request.viewer.note(params.id)
        if not (rivals := request.viewer.rivals(note.id)):
            raise MemdError("conflict", f"{note.id} is not contested")
        if len(request.viewer.followed(others := request.viewer.contestants(note.id))) < len(others):
            raise MemdError("forbidden", f"only the user can settle this, with `memd resolve {note.id}`")
        shown = list(dict.fromkeys(filter(None, rivals if params.rivals is None else params.rivals)))
        if strangers := [other for other in shown if other not in rivals]:
            raise MemdError("conflict", f"{strangers[0]} doesn't dispute {note.id}, or no longer; nothing was settled")
        pairs = [(note.id, other) for other in (others if params.rivals is None else ("", *shown)) if other in others]
        if params.both:
            pairs += _disputes_among(request, shown)
        if not pairs:
            raise MemdError("conflict", f"{note.id} is contested only by notes that weren't named; nothing was settled")
        losers = () if params.both else tuple(shown)
        supersede(writer, note, replaceable(request, note, losers))
        writer.drop_contests(pairs)
    return api.Contests(_contested(request, params.project, params.cwd), losers, tuple(pairs))


def _disputes_among(request: Request, ids: Sequence[str]) -> list[tuple[str, str]]:
    """The contests between these notes, and the doubts on them."""
    return [(one, other) for one, other in combinations((*ids, ""), 2) if other in request.viewer.contestants(one)]


def _contested(request: Request, project: str | None, cwd: str | None) -> list[Record]:
    viewer = request.viewer.within(request.app.projects.resolve(project, cwd, record=False))
    notes = (note for note in viewer.notes() if is_current(note, request.now) and viewer.rivals(note.id))
    return [brief_view(request, note) for note in sorted(notes, key=lambda note: -note.time)]
