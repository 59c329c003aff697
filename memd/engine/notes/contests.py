"""Notes that may contradict each other stay contested until a person says which is right."""

from collections.abc import Sequence

from memd.api import editing as api
from memd.core.errors import MemdError
from memd.engine.app import App
from memd.engine.notes.editing import supersede
from memd.engine.serializers import brief_view
from memd.state.namespace import Namespace
from memd.state.reconcile import reconcile_notes
from memd.state.validity import is_current, rivals_of
from memd.state.writer import live_note
from memd.store import contests


def contest(memory: App, params: api.Contest) -> api.Contests:
    space, now = memory.space(params.namespace), memory.clock()
    if params.id == params.rival:
        raise MemdError("invalid_params", "a note can't contest itself")
    with space.writing:
        reconcile_notes(space, now)
        for note_id in filter(None, (params.id, params.rival)):
            if live_note(space, note_id, now).outdated(now):
                raise MemdError("conflict", f"{note_id} is no longer current, so there is nothing to contest")
        mark_contested(space, [(params.id, params.rival or "")])
    return _contests(memory, space)


def resolve(memory: App, params: api.Resolve) -> api.Contests:
    space, now = memory.space(params.namespace), memory.clock()
    if params.id is None:
        if params.both:
            raise MemdError("invalid_params", "`both` needs the `id` of one of the contested notes")
        return _contests(memory, space, params.cwd)
    with space.writing:
        reconcile_notes(space, now)
        note = live_note(space, params.id, now)
        if not (rivals := rivals_of(space, note.id, now)):
            raise MemdError("conflict", f"{note.id} is not contested")
        losers = () if params.both else tuple(filter(None, rivals))
        supersede(space, note, losers, now)
        with space.database.write() as write:
            contests.drop(write, note.id)
        space.contests = contests.load(space.database)
        reconcile_notes(space, now)
    return api.Contests(_contests(memory, space, params.cwd).contested, losers)


def mark_contested(space: Namespace, pairs: Sequence[tuple[str, str]]) -> None:
    if pairs:
        with space.database.write() as write:
            contests.add(write, pairs)
        space.contests = contests.load(space.database)


def _contests(memory: App, space: Namespace, cwd: str | None = None) -> api.Contests:
    now, here = memory.clock(), memory.projects.resolve(None, cwd, record=False)
    notes = (space.notes.get(note_id) for note_id in space.contests if rivals_of(space, note_id, now))
    shown = (note for note in notes if note and is_current(note, now) and memory.projects.may_see(note.project, here))
    return api.Contests([brief_view(memory, space, note) for note in sorted(shown, key=lambda note: -note.time)])
