"""The delivery log: what a prompt was given, what that reinforces, and the reasons for `why`."""

from functools import partial
from typing import NamedTuple

from memd.api.conversation import Reason
from memd.core.lifecycle.validity import is_withdrawn
from memd.core.model import Context, Note
from memd.core.prompt.budget import Block
from memd.core.prompt.gate import Analysis
from memd.core.prompt.session import Surfacing
from memd.core.text.formatting import shorten
from memd.core.text.terms import terms
from memd.engine.notes.reinforce import use_together
from memd.engine.prompt.context import PromptContext
from memd.engine.prompt.rules_and_personas import take_delivery
from memd.engine.prompt.selection import Selection, in_use
from memd.engine.recall.ranking import Match
from memd.store import sessions

KEPT_OF_PROMPT = 200  # characters
_SURFACINGS_KEPT = 30


class PromptOutcome(NamedTuple):
    """What became of one prompt."""

    said: str  # the start of the prompt, cleaned
    analysis: Analysis
    selection: Selection
    block: Block
    shown: list[Match]
    reason: Reason


def conclude(context: PromptContext, outcome: PromptOutcome) -> None:
    state, use = context.state, context.namespace.usage
    take_delivery(state, outcome.block)
    if outcome.shown and outcome.block.text:
        surfacing = Surfacing(
            context.now, tuple(outcome.analysis.subject), tuple(match.record.id for match in outcome.shown)
        )
        state.surfacings = (*state.surfacings, surfacing)[-_SURFACINGS_KEPT:]
    _reinforce(context, outcome)

    state.active = context.now
    state.subject, state.last_reply = tuple(outcome.analysis.subject) or state.subject, ""
    if outcome.analysis.trigger not in (None, "follow-up"):
        state.last_request, state.last_outcome = shorten(outcome.said, KEPT_OF_PROMPT), ""
        state.first_request = state.first_request or state.last_request
    context.namespace.sessions.keep(context.session, state)
    if not state.unrecorded:
        context.namespace.defer(partial(sessions.log_prompt, entry=_entry(context, outcome)))

    use.note_day(context.now)
    use.count("prompts")
    use.count("fired", bool(outcome.block.text))
    use.count("throttled", outcome.reason == "cooldown")
    use.count("characters", len(outcome.block.text))


def log_untyped(context: PromptContext, said: str) -> None:
    """Log a prompt that no person typed. It changes nothing else, so the person's own next prompt misses nothing."""
    if not context.state.unrecorded:
        selection, analysis = Selection(gate="No person typed this prompt."), Analysis(Context(), (), frozenset(), None)
        entry = _entry(context, PromptOutcome(said, analysis, selection, Block(), [], "no_trigger"))
        context.namespace.defer(partial(sessions.log_prompt, entry=entry))


def _reinforce(context: PromptContext, outcome: PromptOutcome) -> None:
    """Reinforce what was used, once for each record and session, whether or not the cooldown let it through."""
    used = [
        match.record for match in in_use(context, outcome.selection) if match.record.id not in context.state.reinforced
    ]
    if not used:
        return
    # A prompt's topics are free words, and few would equal a tag. If it names one of the tags, it is in their domain.
    tags = " ".join(tag for record in used if isinstance(record, Note) for tag in record.tags)
    context_tags = () if outcome.analysis.subject.intersection(terms(tags)) else outcome.analysis.context.topics
    use_together(context.request, used, context_tags)
    context.state.reinforced |= {record.id for record in used}


def _is_live(context: PromptContext, record_id: str) -> bool:
    """A block also names records to say that they were withdrawn."""
    return (record := context.viewer.find(record_id)) is not None and not is_withdrawn(record, context.now)


def _entry(context: PromptContext, outcome: PromptOutcome) -> sessions.PromptEntry:
    return sessions.PromptEntry(
        session=context.session,
        project=context.state.project,
        time=context.now,
        prompt=shorten(outcome.said, KEPT_OF_PROMPT),
        subject=tuple(outcome.analysis.subject),
        topics=outcome.analysis.context.topics,
        entities=outcome.analysis.entities,
        trigger=outcome.analysis.trigger or "",
        reason=outcome.reason,
        chars=len(outcome.block.text),
        gate=outcome.selection.gate,
        block=context.namespace.erased_texts.without(outcome.block.text),
        quoted=tuple(dict.fromkeys(handed.id for handed in outcome.block.hands if _is_live(context, handed.id))),
        verdicts=tuple(sessions.Verdict(record_id, *found) for record_id, found in outcome.selection.outcomes.items()),
    )
