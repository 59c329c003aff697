"""`overview`: the projects, their last weeks of auto-recall, and the hand-over. `revision`: whether to ask again."""

from contextlib import suppress
from datetime import date, timedelta
from functools import cache

from msgspec.structs import asdict

from memd.api import methods
from memd.api import overview as api
from memd.api.base import Nothing
from memd.api.conversation import SessionStart
from memd.core.model import digest
from memd.engine.handlers import Request, forward, handles
from memd.engine.pausing import pause_state
from memd.engine.prompt.context import prompt_context
from memd.engine.prompt.handover import handover
from memd.engine.settings_in_force import config_problems
from memd.state.viewer import Viewer
from memd.store.database import STORAGE_ERRORS

_DAYS, _TITLED = 28, 100
_CHARACTERS_A_TOKEN = 4
_NEXT_SESSION = "next-session"


@handles(methods.OVERVIEW)
def overview(request: Request, params: api.Overview) -> api.Overviewed:
    if request.namespace.has_deferred():  # or it would wait for the writers' lock in vain
        with suppress(*STORAGE_ERRORS):  # the latest counts are then left out
            request.namespace.flush()
    viewer = request.viewer.only_here()
    found = api.Overviewed(_projects(request, viewer), _days(request, viewer))
    if viewer.here:
        start = SessionStart(session=_NEXT_SESSION, project=params.project, dry_run=True)
        found.briefing = forward(request, methods.SESSION_START, start).context
        with prompt_context(request, _NEXT_SESSION) as context:
            forms = work.part.forms if (work := handover(context)) else []
        found.handover = next((form.text for form in forms if form.text in found.briefing), "")
    return found


@handles(methods.REVISION)
def revision(request: Request, _: Nothing) -> api.Revision:
    app, pause = request.app, pause_state(request)
    problems = [*request.namespace.problems.copy().values(), config_problems(app)]
    models = app.embedder.state, app.embedder.loaded, app.reranker.state
    state = app.identity, request.database.changes, request.day(request.now), pause, problems, models
    return api.Revision(digest(ascii(state)), **asdict(pause))


def _projects(request: Request, viewer: Viewer) -> list[api.ProjectTotals]:
    projects, here = request.app.projects, viewer.here
    found = {here.label: api.ProjectTotals(here.label, here.name)} if here else {}
    latest: dict[str, str] = {}

    @cache
    def totals(label: str) -> api.ProjectTotals:
        project = here or projects.resolve(label, record=False)
        key = project.label if project else label
        return found.setdefault(key, api.ProjectTotals(key, projects.name(label)))

    for past in viewer.recorded_sessions():
        if past.project and past.archived < past.messages:
            its = totals(past.project)
            its.sessions, its.active, latest[its.key] = its.sessions + 1, past.ended, past.session
    for note in viewer.live_notes():
        if note.project:
            its = totals(note.project)
            its.notes, its.active = its.notes + 1, max(its.active, note.time)
    ordered = sorted(found.values(), key=lambda its: -its.active)
    for its in ordered[:_TITLED]:
        its.title = viewer.session_details(latest[its.key]).title if its.key in latest else ""
    return ordered


def _days(request: Request, viewer: Viewer) -> list[api.DayTotals]:
    counts, today = viewer.daily_counts(), date.fromisoformat(request.day(request.now))

    def totals(day: str) -> api.DayTotals:
        prompts, fired, characters = map(sum, zip((0, 0, 0), *(its[day] for its in counts if day in its), strict=True))
        return api.DayTotals(day, prompts, fired, round(characters / _CHARACTERS_A_TOKEN))

    return [totals(str(today - timedelta(ago))) for ago in reversed(range(_DAYS))]
