"""`drop_lesson`: archive a lesson and its repeats, or bring them back. The messages that said it stay."""

from memd.api import lessons as api
from memd.api import methods
from memd.core.errors import MemdError
from memd.core.facts.lesson_groups import grouped
from memd.core.model import Extract
from memd.engine.handlers import Request, handles
from memd.engine.lessons.reading import MOST_READ
from memd.store import erasure, lessons


@handles(methods.DROP_LESSON)
def drop_lesson(request: Request, params: api.DropLesson) -> api.LessonDropped:
    with request.namespace.write(scan=False) as writer:
        lesson = request.viewer.existing(params.id)
        if not (isinstance(lesson, Extract) and lesson.kind == "fact" and lesson.title):
            raise MemdError(
                "invalid_params", f"{params.id} is a {lesson.kind} and no lesson; `forget` takes any record"
            )
        tombstones = request.namespace.tombstones
        number = lessons.drop_number(tombstones, lesson.id)
        if params.undo != bool(number):
            raise MemdError("conflict", f"{lesson.id} {'is dropped already' if number else 'is not dropped'}")
        # The tombstones keep them out when their messages are read again, here or after an import.
        if params.undo:
            held = lessons.in_any_state(request.database)
            said = [one for one in held if lessons.drop_number(tombstones, one.id) == number]
            writer.add_tombstones({erasure.mark(lessons.UNDROPPED, one.id): number for one in said})
            sources = request.viewer.records(one.source for one in said)
            writer.set_archived(
                [one for one in said if one.source in sources and not sources[one.source].archived], False
            )
        else:
            said, last = _with_repeats(request, lesson), erasure.mark(lessons.DROPPED, "")
            number = max(tombstones.get(last, 0) + 1, request.now)
            writer.add_tombstones({last: number} | {erasure.mark(lessons.DROPPED, one.id): number for one in said})
            writer.set_archived(said, True)
    return api.LessonDropped([one.id for one in sorted(said, key=lambda one: -one.time)])


def _with_repeats(request: Request, lesson: Extract) -> list[Extract]:
    # As seen from its own project, so that no repeat is taken across isolation.
    viewer = request.viewer.within(request.app.projects.resolve(lesson.project, record=False))
    groups = grouped(viewer.lessons(MOST_READ), request.app.projects.name)
    return next((group.said for group in groups if lesson in group.said), [lesson])
