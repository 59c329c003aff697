"""Lessons as an agent gets them: the few that matter most in a briefing, and others when a prompt is about them."""

from collections.abc import Collection, Sequence
from functools import cache

from memd.core.facts.lesson_groups import Group
from memd.core.facts.lesson_subjects import command_subject, named_in, subjects_of
from memd.core.model import Extract, Message
from memd.core.prompt.budget import Block, Form, Part
from memd.core.prompt.quoting import quoted
from memd.core.prompt.session import Depth
from memd.core.text.formatting import shorten
from memd.engine.lessons.reading import MOST_READ, answered, groups_for
from memd.engine.prompt.context import PromptContext
from memd.engine.prompt.render import KEEP_RECORDS
from memd.engine.prompt.revised_turns import later_withdrawal
from memd.engine.recall.ranking import Match, unasked

_MOST_BRIEFED, _MOST_PROMPTED = 5, 2
_ROOM, _LATER = 380, 160  # characters of the lessons in a briefing, and of what may take one back
_NAME, _HEADING = "lessons", "What the user has told agents before:"


def briefing_parts(context: PromptContext) -> tuple[list[Part], list[Extract]]:
    """The part, if there are lessons, and those that it shows."""
    lines: list[tuple[Group, str]] = []
    for group in _holding(context, context.viewer.lessons(MOST_READ))[:_MOST_BRIEFED]:
        lines.append((group, _line(context, group)))
        if len(lines) > 1 and sum(len(line) for _, line in lines) > _ROOM:
            lines.pop()
            break
    return _parts(context, lines), sorted((group.latest for group, _ in lines), key=lambda lesson: lesson.time)


def prompt_parts(context: PromptContext, prompt: str, told: Collection[str]) -> list[Part]:
    """The lessons that name a command or a file that the prompt names, and that the agent lacks.

    `told` are the ids of the records that the block has already.
    """
    if context.settings.mode != "subtle":
        return []
    named = cache(lambda: named_in(prompt))  # not needed where there are no lessons
    lessons = context.viewer.lessons(
        MOST_READ, lambda title, text: title == "refusal" or not named().isdisjoint(subjects_of(text))
    )
    about = [lesson for lesson in lessons if not named().isdisjoint(_subjects(context, lesson))]
    fresh = [
        group
        for group in _holding(context, about)
        if not any(one.id in told or one.source in told or _has(context, one) for one in group.said)
    ]
    return _parts(context, [(group, _line(context, group)) for group in fresh[:_MOST_PROMPTED]])


def given_in(context: PromptContext, block: Block, beside: Collection[str]) -> list[Match]:
    """The lessons that a block holds, other than those with the ids `beside`."""
    if _NAME not in block.kept:
        return []
    handed = {handed.id for handed in block.hands}.difference(beside)
    return unasked(context.request, [one for one in context.viewer.lessons(MOST_READ) if one.id in handed])


def _holding(context: PromptContext, lessons: list[Extract]) -> list[Group]:
    groups = groups_for(context.request, lessons)
    return [group for group in groups if group.is_sure and (context.viewer.here or group.is_global)]


def _subjects(context: PromptContext, lesson: Extract) -> frozenset[str]:
    refused = answered(context.request, lesson) if lesson.title == "refusal" else ""
    return subjects_of(lesson.text) | command_subject(refused)


def _has(context: PromptContext, lesson: Extract) -> bool:
    """Whether the agent was given it, or heard it itself and has not compacted since."""
    if context.state.knows_of(lesson):
        return True
    said = context.viewer.find(lesson.source)
    return isinstance(said, Message) and said.session == context.session and said.time >= context.state.compacted


def _line(context: PromptContext, group: Group) -> str:
    lesson = group.latest
    # Only the lesson itself may leave its project.
    action = answered(context.request, lesson) if context.viewer.at_home(lesson.project) else ""
    remarks = [f"about: {action}" * bool(action), f"said {group.times} times" * (group.times > 1)]
    remark = f" ({'; '.join(filter(None, remarks))})" * any(remarks)
    line = f"{context.request.day(lesson.time)[5:]} {shorten(lesson.text, _ROOM)}{remark}"
    newest = max(group.said, key=lambda one: one.time)
    if context.viewer.at_home(newest.project) and (later := later_withdrawal(context, newest)):
        line += f"\n{context.request.day(later.time)[5:]} (said later) {shorten(later.text, _LATER)}"
    return quoted(line)


def _parts(context: PromptContext, lines: Sequence[tuple[Group, str]]) -> list[Part]:
    forms = []
    for count in range(len(lines), 0, -1):
        kept = sorted(lines[:count], key=lambda pair: pair[0].latest.time)  # later records replace earlier ones
        hands = tuple(handed for group, _ in kept for handed in context.handing(group.latest, Depth.WHOLE))
        forms.append(Form("\n".join([_HEADING, *(line for _, line in kept)]), hands))
    return [Part(_NAME, KEEP_RECORDS, forms)] if forms else []
