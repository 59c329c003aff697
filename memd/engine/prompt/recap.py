"""The answer to "what did we do last week?" or "where did we leave off?": sessions, and what came of their turns."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from memd.api.conversation import Reason
from memd.core.history import gists
from memd.core.history.recent_work import recent_work
from memd.core.history.turns import Turn, files_edited
from memd.core.index_keys import is_message_id
from memd.core.model import Message
from memd.core.prompt.budget import Form, Part
from memd.core.prompt.history_questions import WorkQuestion, work_question
from memd.core.prompt.quoting import inline, quoted, titled
from memd.core.text.formatting import counted, minute
from memd.core.text.terms import terms
from memd.engine.prompt.context import PromptContext
from memd.engine.prompt.handover import handover
from memd.engine.prompt.past_answers import sure_matches
from memd.engine.prompt.render import KEEP_RECORDS
from memd.engine.prompt.selection import Selection
from memd.engine.prompt.turn_parts import files_line, line_hands, one_line, to_do_line
from memd.engine.recall.ranking import Match
from memd.engine.recall.sessions import Period, turns_in
from memd.state.viewer import Viewer

_MOST_SESSIONS, _MOST_TURNS = 15, 12
_LAST_SESSIONS, _READ, _LAST_TURNS = 4, 20, 3  # in which the last real work is looked for, and its last turns
_ROOM, _SHORTEST_LINE, _LONGEST_LINE, _TO_DO = 2000, 150, 500, 200  # characters
_OPENING = 2  # earlier prompts, up to which "where were we?" means an earlier session


class Recap(NamedTuple):
    """The parts that answer a question about what was done, and the turns that they show."""

    parts: list[Part]
    shown: list[Match]
    reason: Reason | None = None  # why it is held back


class _Session(NamedTuple):
    turns: list[Turn]  # oldest first
    left_out: int


def recap(context: PromptContext, said: str, selection: Selection) -> Recap | None:
    """The answer, if a prompt asks what was done. It replaces the turns that the search put in `selection`."""
    here = context.viewer.here
    question = work_question(said, context.now, context.request.app.zone, terms(here.name) if here else ())
    if question is None or (question.may_mean_this_session and _has_own_work(context, question)):
        return None
    if question.subject and any(isinstance(match.record, Message) for match in selection.fitting):
        return None
    viewer, period = context.viewer.narrowed(context.viewer.at_home), Period(*question.period or ())
    active = viewer.sessions_between(*period)
    # What this session did since its last compaction, the agent has.
    lost = question.period is not None and context.state.compacted > period.since
    others = [session for session in active if session != context.session or lost]
    sessions = _of_period(viewer, others, period) if question.period else _last_work(viewer, others)
    turns = [turn for session in sessions for turn in reversed(session.turns)]
    shown = sure_matches(context, [(turn, turn.messages[0]) for turn in turns])
    selection.fitting = [match for match in selection.fitting if not isinstance(match.record, Message)]
    selection.gate = "Earlier turns are needed: it asks what was done."
    if context.settings.mode != "subtle":
        selection.fitting += shown
        return Recap([], [])
    if reason := _held_back(context, shown):
        return Recap([], [], None if selection.fitting else reason)
    if not sessions:
        return Recap([], []) if active else _instead(context, question)
    span = f" {_span(context, period)}" if question.period else ""
    besides = " besides this session" * (others != active)
    heading = f"The work here{span}{besides}, latest session first:" if span else "Where the work here stopped:"
    total = len(others) if question.period else len(sessions)
    sizes = dict.fromkeys((len(sessions), math.ceil(len(sessions) / 2), 1))
    room = max(_SHORTEST_LINE, min(_LONGEST_LINE, _ROOM // len(turns)))
    entries = [_entry(context, session, room) for session in sessions]
    forms = [_form(heading, entries[:size], total - size, _more(context, question)) for size in sizes]
    brief = _entry(context, _Session(sessions[0].turns[-1:], 0), _SHORTEST_LINE)
    forms.append(_form(heading, [brief], total - 1, "More: `memd log`."))
    return Recap([Part("earlier sessions", KEEP_RECORDS, forms)], shown)


def _has_own_work(context: PromptContext, question: WorkQuestion) -> bool:
    """Whether this session has got far enough to be the one that is meant."""
    earlier = max(context.state.prompts - 1, len(context.viewer.messages(context.session, "reply", _OPENING + 1)))
    return earlier > _OPENING or bool(context.state.first_request and question.in_passing)


def _held_back(context: PromptContext, shown: Sequence[Match]) -> Reason | None:
    state, ids = context.state, [match.record.id for match in shown]
    if context.settings.strict_cooldown and state.cooling(context.now, context.settings.min_interval):
        return "cooldown"
    repeats = ids and any(list(filter(is_message_id, past.ids)) == ids for past in state.surfacings)
    return "already_delivered" if repeats else None


def _of_period(viewer: Viewer, sessions: Sequence[str], period: Period) -> list[_Session]:
    each = max(1, _MOST_TURNS // max(1, len(sessions)))
    found = (_Session(*turns_in(viewer, session, period, each)) for session in sessions[:_MOST_SESSIONS])
    return [session for session in found if session.turns]


def _last_work(viewer: Viewer, sessions: Sequence[str]) -> list[_Session]:
    """The last real work with how its session ended, and the last turn of each session since."""
    latest = [viewer.turns_of(session, _READ, brief=True) for session in sessions[:_LAST_SESSIONS]]
    work, found = recent_work(latest), list[_Session]()
    for turns in filter(None, latest):
        if work and work.last in turns:
            kept = [turn for turn in work.since if turn in (work.opener, work.last, *work.since[-_LAST_TURNS:])]
            return [*found, _Session(kept, len(work.since) - len(kept))]
        found.append(_Session(turns[:1], len(turns) - 1))
    return found


def _instead(context: PromptContext, question: WorkQuestion) -> Recap:
    """With no turn to show: that there is none, and the last work, which the hooks may have seen."""
    parts = []
    if question.period:
        none = f"memd holds no current turn of this project {_span(context, Period(*question.period))}."
        parts.append(Part("the period", KEEP_RECORDS, [Form(f"{none} {_more(context, question)}"), Form(none)]))
    if context.state.briefed or (work := handover(context)) is None:
        return Recap(parts, [])
    turns = context.viewer.turns([said.turn for said in work.shown], brief=True)
    return Recap([*parts, work.part], sure_matches(context, [(turn, turn.messages[0]) for turn in turns]))


def _entry(context: PromptContext, session: _Session, room: int) -> Form:
    last, branch = session.turns[-1].messages[0], session.turns[-1].branch
    facts = [minute(last.time, context.request.app.zone), inline(last.agent, 20), branch and titled(branch, 60)]
    facts += [f"{counted(session.left_out, 'turn')} not shown"] * bool(session.left_out)
    said = [gists.line(turn, room, gists.Focus()) for turn in session.turns]
    lines = [
        *(one_line(its) + " (interrupted)" * turn.interrupted for turn, its in zip(session.turns, said, strict=True)),
        files_line(context, files_edited(message for turn in session.turns for message in turn.messages)),
        to_do_line(context, last.session, _TO_DO),
    ]
    hands = (handed for turn, its in zip(session.turns, said, strict=True) for handed in line_hands(context, turn, its))
    return Form(f"[{' · '.join(filter(None, facts))}]\n" + quoted("\n".join(lines)), tuple(hands))


def _form(heading: str, entries: Sequence[Form], left_out: int, more: str) -> Form:
    rest = f"Not shown: {counted(left_out, 'earlier session')}. " if left_out else ""
    text = "\n".join([heading, *(entry.text for entry in entries), rest + more])
    return Form(text, tuple(handed for entry in entries for handed in entry.hands))


def _more(context: PromptContext, question: WorkQuestion) -> str:
    since, until = question.period or Period()
    elsewhere = context.viewer.narrowed(lambda label: not context.viewer.at_home(label))
    count = len(elsewhere.sessions_between(since, until)) if question.period else 0
    others = f"Other projects have {counted(count, 'session')} then. " if count else ""
    option = f" --since {context.request.day(since)}" if since else ""
    return f"{others}More: the sessions tool, or `memd log{option}`."


def _span(context: PromptContext, period: Period) -> str:
    first, last = context.request.day(period.since), context.request.day(period.until - 1)
    return f"on {first}" if first == last else f"from {first} to {last}" if period.since else f"up to {last}"
