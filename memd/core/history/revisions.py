"""Whether a later turn takes an earlier one back. Only the person's words count, so an agent's echo proves nothing."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memd.core.history.gists import outcome_of
from memd.core.history.turns import Turn
from memd.core.prompt.gate import subject_of
from memd.core.text.terms import terms

_COMPLAINT = re.compile(
    r"^\W*(?:(?:no|nope|hm+|ok|okay|it'?s|its)\W+)*"
    r"(?:still\b(?! need| want| not sure| on | in | at | with )|(?:please )?(?:undo|revert|roll ?back)\b)"
    r"|\bstill (?:broken|fail|not\b(?! sure| clear)|no\b|see|get|happen|crash|the same|does ?n|is ?n|has the)"
    r"|\b(?:that|this|it|fix|change) (?:did|does|has)(?:n'?t| not) (?:work|help|fix)"
    r"|\bsame (?:error|problem|issue|failure)\b|\bno luck\b"
    r"|\b(?:that|this|you)(?:'?s|'re| \w+ is| is| are| was) (?:wrong|incorrect|outdated|out of date|not true)\b"
)
_REVERSING = (
    *("rip", "ripped", "remove", "removed", "drop", "dropped", "ditch", "ditched", "abandon", "abandoned", "scrap"),
    *("replace", "replaced", "revert", "reverted", "undo", "rid of", "instead of", "switch from", "switched from"),
    *("migrate from", "migrated from", "away from", "stop using", "stopped using", "no longer use"),
)
_REVERSAL = re.compile(rf"(?<!n't )(?<!dont )(?<!not )(?<!never )\b(?:{'|'.join(_REVERSING)})\b([^.,;?!\n]*)")
REVERSAL_TERMS = tuple(dict.fromkeys(terms(phrase)[0] for phrase in _REVERSING))
_PRONOUN = re.compile(r" (?:it|them|that|this)(?: out| with| for| and|\s*$)")
_AFTER_OBJECT = re.compile(
    r" (?:with|from|in|on|for|and|to|as|by|since|because|now|last|entirely|completely|altogether|here)\b"
)
_UNDO = re.compile("undo|revert|roll")
_WITHDRAWAL = re.compile(
    r"\b(?:(?:that|this)(?:'?s| \w+ is| is| was) (?:wrong|outdated|out of date)|no longer (?:applies|holds|true)"
    r"|(?:scratch|forget|ignore|undo) (?:that|this|what i said)|never ?mind"
    r"|(?:you can|you may|it'?s (?:ok|fine)).*\bnow)\b"
)
WITHDRAWAL_TERMS = tuple(terms("wrong outdated date longer scratch forget ignore undo mind nevermind ok fine may"))
_OPENING, _READ = 200, 1000  # characters
_ANTECEDENT, _TERSE, _BARE = 6, 3, 1  # terms


class Revision(NamedTuple):
    """A later turn that takes an earlier one back."""

    later: Turn
    sure: bool


def subject_terms(turn: Turn) -> frozenset[str]:
    """What a turn put in place: the uncommon terms that its request and its outcome share, or a question's answer."""
    asked, outcome = turn.request.text[:_READ] if turn.request else "", outcome_of(turn)
    answered = subject_of(terms(outcome.text[:_READ])) if outcome else frozenset()
    if not turn.files and len(answered) <= 2 * _TERSE:  # "Understood.", or a bare answer
        return answered | subject_of(terms(asked[:_OPENING]))
    return answered & frozenset(terms(asked))


def retraction(turn: Turn, following: Iterable[Turn]) -> Revision | None:
    """The last of the turns right after this one that each say that the one before failed or was wrong."""
    last = turn
    for later in following:
        complaint = _COMPLAINT.search(_opening(later))
        if not (complaint and _is_about(later, last, outright=not (complaint.start() or _UNDO.search(complaint[0])))):
            break
        last = later
    return Revision(last, sure=True) if last is not turn else None


def names_for_removal(text: str) -> frozenset[str]:
    """The terms of what a request asks to be removed or replaced."""
    text, found = _folded(text[:_READ]), set[str]()
    for reversal in _REVERSAL.finditer(text):
        if _PRONOUN.match(reversal[1]):
            found.update(terms(text[max(0, reversal.start() - _OPENING) : reversal.start()])[:_ANTECEDENT])
        else:
            named = terms(_AFTER_OBJECT.split(reversal[1])[0])
            found.update(named[-1:] if " the " in reversal[1][:10] else named[:1])  # "the Redis logging" is not Redis
    return frozenset(found)


def reversal(turn: Turn, candidates: Sequence[Turn], subject: frozenset[str]) -> Revision | None:
    """The latest of `candidates` that removes part of the turn's `subject`. A sure one goes before a likely one."""
    found = []
    for later in candidates:
        if later.request and (removed := subject & names_for_removal(later.request.text)):
            outcome = outcome_of(later)
            confirmed = outcome is not None and not removed.isdisjoint(terms(outcome.text[:_READ]))
            undone = confirmed and not set(turn.files).isdisjoint(later.files)
            sure = (undone or bool(_COMPLAINT.search(_opening(later)))) and later.began > turn.began
            if sure or confirmed or not later.files:
                found.append(Revision(later, sure))
    return max(found, key=lambda one: (one.sure, one.later.began), default=None)


def withdraws(text: str) -> bool:
    """Whether a request opens by taking back something that the person said."""
    return bool(_WITHDRAWAL.search(_folded(text[:_OPENING])))


def _folded(text: str) -> str:
    return text.lower().replace("’", "'")


def _opening(turn: Turn) -> str:
    return _folded(turn.request.text[:_OPENING]) if turn.request else ""


def _is_about(later: Turn, earlier: Turn, *, outright: bool) -> bool:
    """Whether a complaint names nothing else, or shares a file or, with no other files, a word with the turn before."""
    named = subject_of(terms(_opening(later)))
    if len(named) <= _BARE or not set(earlier.files).isdisjoint(later.files):
        return True
    said = (message.text[:_READ] for message in (earlier.request, outcome_of(earlier)) if message)
    shares_a_word = not named.isdisjoint(terms(" ".join(said)))
    return (outright and shares_a_word) if earlier.files and later.files else (outright or shares_a_word)
