"""What fixed a failed command, judged from the actions and the words that followed it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memd.core.history import commands
from memd.core.history.actions import target_of
from memd.core.history.errors import error_in
from memd.core.history.turns import Turn, files_edited
from memd.core.model import Message
from memd.core.prompt.gate import subject_of
from memd.core.text.terms import terms

FIX_WITHIN = 25  # actions; a success that comes later says little about what led to it
_VARIANT_WITHIN, _UNTRIED_WITHIN = 6, 4  # actions
_MOST_FILES, _MOST_COMMANDS = 5, 4  # among more, nobody could tell which was the fix
_ON_ONE_THING = 600  # characters; a longer reply may be about the rest of the work
_OF_ANY_ERROR = frozenset(terms("error failed failure fatal"))
_ADMITS_DEFEAT = re.compile(
    r"\b(?:still|unable|no luck|not (?:yet|sure|able|fixed|work\w*)|(?:could|did|does|can|wo)(?:n['’]?t| ?not)|can['’]t"
    r"|fails|failing|unrelated|pre-?existing|(?:you|please) (?:\w+ ){0,2}(?:try|need|run))\b",
    re.IGNORECASE,
)


class Fix(NamedTuple):
    """What was done about a failure."""

    failure: Message
    changes: Sequence[Message]  # the edits, and the commands that changed something
    success: Message | None  # the run that passed; None if only the agent's reply says that it worked

    @property
    def files(self) -> list[str]:
        return files_edited(self.changes)

    @property
    def commands(self) -> list[str]:
        return list(dict.fromkeys(target_of(change) for change in self.changes if change.part == "command"))

    @property
    def variant(self) -> str:
        """The command that passed, if it isn't the one that failed."""
        passed = target_of(self.success) if self.success else ""
        return "" if commands.is_same_run(target_of(self.failure), passed) else passed


def likely_fix(failure: Message, later: Sequence[Message]) -> Fix | None:
    """The fix among the actions after a failure. One without a success holds only if `is_confirmed`."""
    later = [action for action in later[:FIX_WITHIN] if not action.rewound]
    error = error_in(failure.detail)
    if error is None or any(one.outcome == "failed" and error.is_in(one.detail) for one in later):
        return None  # it came back, so the last of those failures has the fix
    retries = _retries(failure, later)
    if success := next((retry for retry in retries if retry.outcome == "passed"), None):
        # If the first retry got as far as another error, what came after it was for that one.
        fix = Fix(failure, _changes(later[: later.index(retries[0])]), success)
        if success is not retries[0] and not fix.changes:
            return None
    else:
        rest = [action for action in later if action.turn == failure.turn]
        ended_well = len(rest) <= _UNTRIED_WITHIN and all(action.outcome == "passed" for action in rest)
        fix = Fix(failure, _changes(rest) if ended_well else [], None)
    is_narrow = len(fix.files) <= _MOST_FILES and len(fix.commands) <= _MOST_COMMANDS
    return fix if (fix.changes or fix.variant) and is_narrow else None


def is_confirmed(fix: Fix, turn: Turn) -> bool:
    """Whether the command passed, or else the turn's reply speaks of the failure as past."""
    if fix.success:
        return True
    reply = turn.reply
    if reply is None or turn.interrupted or reply.seq < fix.changes[-1].seq or _ADMITS_DEFEAT.search(reply.text):
        return False
    shared = set(terms(fix.failure.detail)).intersection(terms(reply.text[:2000])) - _OF_ANY_ERROR
    return len(shared) > 1 or bool(subject_of(list(shared)))


def account_of(fix: Fix, turn: Turn) -> Message | None:
    """The agent's own words on a fix: the reply if the turn ended with it, else what it said on the way."""
    last, reply = fix.success or fix.changes[-1], turn.reply
    went_on = sum(action.seq > last.seq for action in turn.parts("command", "edit"))
    if fix.changes and reply and reply.seq > last.seq and (went_on <= 1 or not fix.success):
        names = (path.rpartition("/")[2] for path in fix.files)
        if len(reply.text) <= _ON_ONE_THING or not fix.success or any(name in reply.text for name in names):
            return reply
    until = fix.changes[0] if fix.changes else last
    said = [one for one in turn.parts("narration") if fix.failure.seq < one.seq < until.seq]
    return said[-1] if said else None


def _retries(failure: Message, later: Sequence[Message]) -> list[Message]:
    """The runs of the same command that have a known outcome, and the variants that passed soon after."""
    failed, found = target_of(failure), []
    for at, action in enumerate(later):
        command = target_of(action)
        if action.part != "command" or (commands.hides_failure(command) and not commands.hides_failure(failed)):
            continue
        may_vary = action.outcome == "passed" and at < _VARIANT_WITHIN and action.turn == failure.turn
        is_retry = commands.is_same_run(failed, command) or (may_vary and commands.is_variant(failed, command))
        if is_retry and action.outcome in ("passed", "failed"):
            found.append(action)
    return found


def _changes(actions: Sequence[Message]) -> list[Message]:
    done = (action for action in actions if action.outcome == "passed")
    return [action for action in done if action.part == "edit" or commands.changes_something(target_of(action))]
