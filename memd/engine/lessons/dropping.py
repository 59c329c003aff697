"""`drop_lesson`: delete a lesson and its repeats for good, and keep the messages that said it."""

from memd.api import lessons as api
from memd.api import methods
from memd.core.errors import MemdError
from memd.core.facts.lesson_groups import grouped
from memd.core.model import Extract
from memd.engine.handlers import Request, handles
from memd.engine.lessons.reading import MOST_READ
from memd.store import erasure


@handles(methods.DROP_LESSON)
def drop_lesson(request: Request, params: api.DropLesson) -> api.LessonDropped:
    with request.namespace.write(scan=False) as writer:
        lesson = request.viewer.existing(params.id)
        if not (isinstance(lesson, Extract) and lesson.kind == "fact" and lesson.title):
            raise MemdError(
                "invalid_params", f"{params.id} is a {lesson.kind} and no lesson; `forget` takes any record"
            )
        # As seen from its own project, so that no repeat is taken across isolation.
        viewer = request.viewer.within(request.app.projects.resolve(lesson.project, record=False))
        groups = grouped(viewer.lessons(MOST_READ), request.app.projects.name)
        ids = [one.id for one in next((group.said for group in groups if lesson in group.said), [lesson])]
        # The tombstones keep them out when their messages are read again.
        writer.add_tombstones({erasure.mark("record", lesson_id): erasure.FOR_EVER for lesson_id in ids})
        writer.delete(ids)
    return api.LessonDropped(ids)
