"""The choice of the turns that a briefing hands over: the last real piece of work, and the few before it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from memd.core.history.gists import is_terse, outcome_of
from memd.core.history.turns import Turn

_DISCUSSED = 600  # characters of a reply
_SUBSTANTIAL = 1.8  # the worth of a question of a line or more with a long answer
# What a turn loses for the sessions since its own, for the work after it there, and for the better work there.
_SESSIONS_SINCE, _WORK_SINCE, _CROWDING = 2.0, 0.5, 1.0


class RecentWork(NamedTuple):
    """What a new session should know of those before it."""

    last: Turn  # the last that did real work
    opener: Turn  # the one that asked for that work: `last` may only say "go on"
    since: list[Turn]  # from the opener to the end of its session
    earlier: list[Turn]  # the most worth a line first


def recent_work(sessions: Sequence[Sequence[Turn]]) -> RecentWork | None:
    """`sessions` and their turns are newest first."""
    asked = [turns for turns in ([turn for turn in turns if turn.request] for turns in sessions) if turns]
    work = [turns for turns in ([turn for turn in turns if _is_work(turn)] for turns in asked) if turns] or asked
    if not work:
        return None
    real = (turn for turns in work for turn in turns if turn.files or turn.plan or _worth(turn) >= _SUBSTANTIAL)
    last = next(real, None) or max(work[0], key=_worth)
    session = next(turns for turns in asked if last in turns)
    before = session[session.index(last) :]
    opener = next((turn for turn in before if not is_terse(turn)), last)
    earlier = [turn for turn in _by_worth(work) if turn not in (last, opener)]
    return RecentWork(last, opener, session[session.index(opener) :: -1], earlier)


def _by_worth(sessions: Sequence[Sequence[Turn]]) -> list[Turn]:
    scored = []
    for since, turns in enumerate(sessions):
        worths = [(_worth(turn) - _WORK_SINCE * math.log1p(after), turn) for after, turn in enumerate(turns)]
        for better, (worth, turn) in enumerate(sorted(worths, key=lambda pair: -pair[0])):
            scored.append((worth - _SESSIONS_SINCE * math.log1p(since) - _CROWDING * math.log1p(better), turn))
    return [turn for _, turn in sorted(scored, key=lambda pair: -pair[0])]


def _is_work(turn: Turn) -> bool:
    return bool(turn.files or turn.plan or (turn.reply and len(turn.reply.text) >= _DISCUSSED))


def _worth(turn: Turn) -> float:
    """More for a fuller request, a fuller answer and files edited, each with diminishing returns."""
    asked, answered = (len(message.text) if message else 0 for message in (turn.request, outcome_of(turn)))
    edited = len(turn.files)
    said = math.log1p(min(asked, 400) / 40) + 0.5 * math.log1p(min(answered, 3000) / 300)
    return said + bool(edited) + 0.3 * math.log1p(edited)
