"""The later turns that take back what a prompt would be given."""

from collections.abc import Iterator
from dataclasses import replace

from memd.core.history import revisions
from memd.core.history.gists import is_terse
from memd.core.history.revisions import Revision
from memd.core.history.turns import Turn
from memd.core.model import Extract, Message
from memd.core.prompt.gate import analyse, subject_of
from memd.core.prompt.quoting import identifier
from memd.core.text.chunking import passage_spans
from memd.core.text.terms import terms
from memd.engine.prompt.context import PromptContext
from memd.engine.recall.ranking import Match
from memd.index.turns import requests_holding

_RETRIES, _REVERSALS, _READ = 6, 3, 30  # turns that are followed, reversals of reversals, and requests


def with_revisions(context: PromptContext, matches: list[Match]) -> list[Match]:
    """A turn that surely replaces a match comes before it. Where that is unclear, the two come in order of time."""
    pairs = [(match, _revision(context, turn)) for match in matches if (turn := _turn_of(context, match))]
    revised = {match.record.id: found for match, found in pairs if found and found.later.request}
    later_turns, ordered = {found.later.id for found in revised.values()}, dict[str, Match]()
    for match in matches:
        if (found := revised.get(match.record.id)) and (request := found.later.request):
            span = passage_spans(request.text)[0]
            later = replace(match, record=request, span=span, turn=found.later, duplicates=[], added=True)
            if found.sure:
                match.remark, match.replaced = f"replaced by {identifier(request.id)}", True
                pair = [later, match]
            else:
                match.remark = f"may not hold: see {identifier(request.id)}"
                pair = sorted([match, later], key=lambda one: one.record.time)
            ordered |= {one.record.id: one for one in pair if one is match or one.record.id not in ordered}
        elif not (match.turn and match.turn.id in later_turns):
            ordered[match.record.id] = match
    return list(ordered.values())


def was_corrected(context: PromptContext, turn_id: str) -> bool:
    found = (_revision(context, turn) for turn in context.viewer.turns([turn_id], brief=True))
    return any(revision and revision.sure for revision in found)


def later_withdrawal(context: PromptContext, lesson: Extract) -> Message | None:
    """A later request that may take a lesson back: one in its words, or a bare one right after it."""
    named, scope = (
        subject_of(terms(lesson.text)),
        context.viewer.scope(("message",), for_prompt=True, since=lesson.time),
    )
    keys, _ = requests_holding(context.namespace.index, sorted(named), revisions.WITHDRAWAL_TERMS, scope, _READ)
    later = [
        one
        for one in context.viewer.records_by_key(keys).values()
        if isinstance(one, Message) and one.id != lesson.source and 2 * len(named & set(terms(one.text))) >= len(named)
    ]
    if isinstance(said := context.viewer.find(lesson.source), Message):
        following = context.viewer.turns(context.viewer.turns_after(said, 1), brief=True)
        later += [turn.request for turn in following if turn.request and is_terse(turn)]
    return max((one for one in later if revisions.withdraws(one.text)), key=lambda one: one.time, default=None)


def _turn_of(context: PromptContext, match: Match) -> Turn | None:
    if isinstance(match.record, Extract) and isinstance(said := context.viewer.find(match.record.source), Message):
        return next(iter(context.viewer.turns([said.turn], brief=True)), None)
    return match.turn


def _revision(context: PromptContext, turn: Turn) -> Revision | None:
    found = None
    for _ in range(_REVERSALS):
        following = _following(context, turn)
        further = revisions.retraction(turn, following) or _reversal(context, turn, anytime=found is None)
        if further is None or (found and not further.sure):
            break
        found, turn = Revision(further.later, further.sure and (found is None or found.sure)), further.later
    return found


def _following(context: PromptContext, turn: Turn) -> Iterator[Turn]:
    for turn_id in context.viewer.turns_after(turn.messages[0], _RETRIES):
        yield from context.viewer.turns([turn_id], brief=True)


def _reversal(context: PromptContext, turn: Turn, *, anytime: bool) -> Revision | None:
    # A bare answer may only echo an older memory, so its date doesn't shield it from an earlier reversal.
    is_answer = anytime and not turn.files and turn.request and analyse(turn.request.text, ()).trigger == "question"
    scope = context.viewer.scope(("message",), for_prompt=True, since=0.0 if is_answer else turn.began)
    subject = revisions.subject_terms(turn)
    keys, rare = requests_holding(context.namespace.index, sorted(subject), revisions.REVERSAL_TERMS, scope, _READ)
    said = (one for one in context.viewer.records_by_key(keys).values() if isinstance(one, Message))
    ids = [one.turn for one in said if one.turn != turn.id and rare & revisions.names_for_removal(one.text)]
    return revisions.reversal(turn, context.viewer.turns(ids, brief=True), rare) if ids else None
