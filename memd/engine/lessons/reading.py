"""The lessons that hold for a caller, and what each of them answered."""

from memd.core.facts.lesson_groups import Group, by_weight, grouped, stands_alone
from memd.core.history.actions import target_of
from memd.core.model import ACTION, Extract, Message
from memd.core.text.formatting import shorten
from memd.engine.ingest.exchanges import exchange_of
from memd.engine.request import Request

MOST_READ = 1000
_ANSWERED = 70  # characters


def groups_for(request: Request, lessons: list[Extract]) -> list[Group]:
    """Those that hold in the caller's project, or all if it is in none. The most important come first."""
    viewer, groups = request.viewer, grouped(lessons, request.app.projects.name)
    if viewer.here:
        held = (group for group in groups if group.is_global or viewer.is_here(group.latest.project))
        groups = [group.worded_for(viewer.is_here) for group in held]
    return by_weight(groups, request.now)


def answered(request: Request, lesson: Extract) -> str:
    """The action that a lesson stopped or points to; empty if it stands alone.

    It is read anew each time, so that it goes when its own message is forgotten.
    """
    if stands_alone(lesson.text) or not isinstance(message := request.viewer.find(lesson.source), Message):
        return ""
    exchange = exchange_of(request.viewer, message)
    actions = [one for one in exchange.before if one.role == ACTION]
    action = exchange.stopped or (actions[-1] if actions and exchange.interrupted else None)
    return shorten(target_of(action), _ANSWERED) if action else ""
