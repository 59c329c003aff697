"""Lessons: the corrections, standing instructions and refusals' reasons found in sessions."""

from typing import Annotated

from msgspec import Meta

from memd.api.base import Id, Namespace, Params, ProjectName, Result, means


class Lessons(Params, frozen=True, kw_only=True):
    """The parameters of `lessons`."""

    project: ProjectName = None
    limit: Annotated[int, Meta(ge=1, le=10_000)] = 50
    namespace: Namespace = None


class Lesson(Result):
    """A lesson, as it was last said."""

    id: Annotated[str, means("Its fact's id")]
    text: str
    occasion: Annotated[str, means("`correction`, `instruction`, `refusal`, or `unsure`, which no agent is told")]
    time: float
    times: Annotated[int, means("How many messages said it")]
    projects: Annotated[list[str], means("Where it was said")]
    everywhere: Annotated[bool, means("It holds in every project")] = False
    answers: Annotated[str, means("The command or file that it answered, if it is unclear without")] = ""


class LessonList(Result):
    """The result of `lessons`."""

    lessons: Annotated[list[Lesson], means("The most important first")]
    total: int


class DropLesson(Params, frozen=True, kw_only=True):
    """The parameters of `drop_lesson`."""

    id: Id
    undo: Annotated[bool, means("Bring back what was dropped with it")] = False
    namespace: Namespace = None


class LessonDropped(Result):
    """The result of `drop_lesson`."""

    ids: Annotated[list[str], means("The lesson's and its repeats'")]
