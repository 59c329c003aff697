"""The choice of the turns that stand for a session, or that best explain a file."""

import re
from collections.abc import Collection, Sequence

from memd.core.history.gists import Focus, outcome_of
from memd.core.history.recent_work import recent_work
from memd.core.history.turns import Turn
from memd.core.text.terms import terms

_READ = 3000  # characters of a message
_GIVES_A_REASON = re.compile(
    r"\b(?:because|so that|otherwise|instead of|rather than|cause[ds]?|reason|workaround|on purpose|deliberately"
    r"|to (?:avoid|prevent)|(?:will|would) (?:break|fail)|fail(?:s|ed)|broke|bug)\b",
    re.IGNORECASE,
)
_REASON_TERMS = dict.fromkeys(terms("cause reason otherwise instead workaround avoid prevent break"), 0.5)


def main_turns(turns: Sequence[Turn], most: int) -> list[Turn]:
    """A session's last real work, what asked for it, and then the most substantial. Newest first in, oldest out."""
    work = recent_work([turns]) if len(turns) > most else None
    ranked = [*((work.last, work.opener, *work.earlier) if work else ()), *turns]
    chosen = set(list(dict.fromkeys(turn.id for turn in ranked))[:most])
    return [turn for turn in reversed(turns) if turn.id in chosen]


def focus_on_file(path: str) -> Focus:
    """What an excerpt that explains a file should hold: its name, and reasons."""
    return Focus(_REASON_TERMS | dict.fromkeys(terms(path.rpartition("/")[2].rsplit(".", 1)[0]), 1.0))


def most_explanatory(turns: Sequence[Turn], name: str, subject: Collection[str]) -> list[Turn]:
    """Turns behind the file `name`, given newest first: those on the subject lead, then those that say why."""

    def worth(turn: Turn) -> float:
        text = " ".join(said.text[:_READ] for said in (turn.request, turn.plan, outcome_of(turn)) if said)
        on_subject = len(set(subject).intersection(terms(text))) if subject else 0
        explains = bool(_GIVES_A_REASON.search(text)) + (name.rsplit(".", 1)[0].lower() in text.lower())
        return 2 * on_subject + explains + 1 / max(1, len(turn.files))

    return sorted(turns, key=lambda turn: -worth(turn))
