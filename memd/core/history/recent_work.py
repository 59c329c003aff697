"""The choice of the turns that a briefing hands over: the last real piece of work, and the few before it."""

import math
from collections.abc import Callable, Sequence
from itertools import dropwhile
from typing import NamedTuple

from memd.core.history.gists import is_terse, outcome_of
from memd.core.history.turns import Turn
from memd.core.prompt.gate import analyse

_DISCUSSED = 600  # characters of a reply
_SUBSTANTIAL = 1.8  # the worth of a question of a line or more with a long answer
_CHANGES_WITHIN, _OPENER_WITHIN = 2, 6  # sessions, and turns
_A_CHOICE = 3  # characters, as from a menu
# What a turn loses for the sessions since its own, for the work after it there, and for the better work there.
_SESSIONS_SINCE, _WORK_SINCE, _CROWDING = 2.0, 0.5, 1.0


class RecentWork(NamedTuple):
    """What a new session should know of those before it."""

    last: Turn  # the last that did real work
    opener: Turn  # the one that asked for that work: `last` may only say "go on"
    since: list[Turn]  # from the opener to the end of its session
    earlier: list[Turn]  # the most worth a line first


def recent_work(sessions: Sequence[Sequence[Turn]]) -> RecentWork | None:
    """`sessions` and their turns are newest first. Trivia is handed over only if there is nothing else."""
    asked = _only(sessions, lambda turn: turn.request is not None)
    led_to_work = [turns[-1] for turns in asked if not turns[0].id and is_work(turns[0])]  # as the hooks saw it
    work = _only(asked, lambda turn: is_work(turn) or turn in led_to_work)
    work = work or _only(asked, lambda turn: outcome_of(turn) is not None) or asked
    if not work:
        return None
    changes = (turn for turns in work[:_CHANGES_WITHIN] for turn in turns if _may_have_changed_files(turn))
    discussions = (turn for turns in work for turn in turns if _worth(turn) >= _SUBSTANTIAL)
    last = next(changes, None) or next(discussions, None) or max(work[0], key=_worth)
    session = next(turns for turns in asked if last in turns)
    opener, seen = _opener(session[session.index(last) :]), {_said(last)}
    earlier = []
    for turn in _by_worth(work):
        if turn is not opener and _said(turn) not in seen:
            seen.add(_said(turn))
            earlier.append(turn)
    return RecentWork(last, opener, session[session.index(opener) :: -1], earlier)


def is_work(turn: Turn) -> bool:
    return _may_have_changed_files(turn) or bool(turn.reply and len(turn.reply.text) >= _DISCUSSED)


def _may_have_changed_files(turn: Turn) -> bool:
    """Of a turn that only the hooks saw, and that so has no id, the edits are unknown."""
    return bool(turn.files or turn.plan or not (turn.id or is_terse(turn)))


def _only(sessions: Sequence[Sequence[Turn]], wanted: Callable[[Turn], bool]) -> list[list[Turn]]:
    return [kept for turns in sessions if (kept := list(filter(wanted, turns)))]


def _said(turn: Turn) -> tuple[str, ...]:
    return tuple(message.text for message in (turn.request, outcome_of(turn)) if message)


def _opener(turns: Sequence[Turn]) -> Turn:
    """The turn that asked for the work of the first of `turns`: itself, unless it only says to go on."""
    candidates = []
    for turn in dropwhile(_only_assents, turns[:_OPENER_WITHIN]):
        candidates.append(turn)
        if turn is turns[0] or turn.files:
            break
    return max(candidates[:2], key=lambda turn: _worth(turn) - bool(turn.files), default=turns[0])


def _only_assents(turn: Turn) -> bool:
    text = turn.request.text if turn.request else ""
    analysis = analyse(text, ())
    return len(text) <= _A_CHOICE or analysis.trigger in (None, "follow-up") or not analysis.subject


def _by_worth(sessions: Sequence[Sequence[Turn]]) -> list[Turn]:
    scored = []
    for since, turns in enumerate(sessions):
        worths = [(_worth(turn) - _WORK_SINCE * math.log1p(after), turn) for after, turn in enumerate(turns)]
        for better, (worth, turn) in enumerate(sorted(worths, key=lambda pair: -pair[0])):
            scored.append((worth - _SESSIONS_SINCE * math.log1p(since) - _CROWDING * math.log1p(better), turn))
    return [turn for _, turn in sorted(scored, key=lambda pair: -pair[0])]


def _worth(turn: Turn) -> float:
    """More for a fuller request, a fuller answer and files edited, each with diminishing returns."""
    asked, answered = (len(message.text) if message else 0 for message in (turn.request, outcome_of(turn)))
    edited = len(turn.files)
    said = math.log1p(min(asked, 400) / 40) + 0.5 * math.log1p(min(answered, 3000) / 300)
    return said + bool(edited) + 0.3 * math.log1p(edited)
