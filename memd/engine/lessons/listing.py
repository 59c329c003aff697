"""`lessons`: what the person has taught, with repeats as one."""

from memd.api import lessons as api
from memd.api import methods
from memd.core.facts.lesson_groups import Group
from memd.engine.handlers import Request, handles
from memd.engine.ingest import fact_extraction
from memd.engine.lessons.reading import MOST_READ, answered, groups_for


@handles(methods.LESSONS)
def list_lessons(request: Request, params: api.Lessons) -> api.LessonList:
    fact_extraction.catch_up(request.app, request.namespace)
    groups = groups_for(request, request.viewer.lessons(MOST_READ))
    return api.LessonList([_view(request, group) for group in groups[: params.limit]], len(groups))


def _view(request: Request, group: Group) -> api.Lesson:
    names = {request.app.projects.name(lesson.project) for lesson in group.said}
    return api.Lesson(
        id=group.latest.id,
        text=group.latest.text,
        occasion=group.occasion,
        time=group.latest.time,
        times=group.times,
        projects=sorted(filter(None, names)),
        everywhere=group.is_global and not request.app.projects.isolated(group.latest.project),  # its words stay there
        answers=answered(request, group.latest),
    )
