"""What a prompt leaves behind: deliveries, reinforcement, the session's course, and the reasons for `why`."""

from functools import partial
from typing import NamedTuple

from memd.api.conversation import Reason
from memd.core.model import Note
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

_KEPT_OF_PROMPT = 200  # characters
_SURFACINGS_KEPT = 30


class PromptOutcome(NamedTuple):
    said: str  # the start of the prompt, cleaned
    analysis: Analysis
    selection: Selection
    block: Block
    shown: list[Match]
    reason: Reason


def conclude(scene: PromptContext, turn: PromptOutcome) -> None:
    state, use = scene.state, scene.space.use
    take_delivery(state, turn.block)
    if turn.shown and turn.block.text:
        surfacing = Surfacing(scene.now, tuple(turn.analysis.subject), tuple(match.record.id for match in turn.shown))
        state.surfacings = (*state.surfacings, surfacing)[-_SURFACINGS_KEPT:]
    _reinforce(scene, turn)

    state.active = scene.now
    state.subject, state.last_reply = tuple(turn.analysis.subject) or state.subject, ""
    if turn.analysis.trigger not in (None, "follow-up"):
        state.last_request = shorten(turn.said, _KEPT_OF_PROMPT)
        state.first_request = state.first_request or state.last_request
    scene.memory.sessions.keep(scene.session, state)
    if not state.unrecorded:
        scene.space.defer(partial(sessions.log_prompt, entry=_entry(scene, turn)))

    use.note_day(scene.now)
    use.count("prompts")
    use.count("fired", bool(turn.block.text))
    use.count("throttled", turn.reason == "cooldown")
    use.count("characters", len(turn.block.text))


def _reinforce(scene: PromptContext, turn: PromptOutcome) -> None:
    """Once for each record and session, whether or not the cooldown let it through."""
    used = [match.record for match in in_use(scene, turn.selection) if match.record.id not in scene.state.reinforced]
    if not used:
        return
    # A prompt's topics are free words, and few would equal a tag. If it names one of the tags, it is in their domain.
    tags = " ".join(tag for record in used if isinstance(record, Note) for tag in record.tags)
    context_tags = () if turn.analysis.subject.intersection(terms(tags)) else turn.analysis.context.topics
    use_together(scene.memory, scene.space, used, context_tags, scene.here)
    scene.state.reinforced |= {record.id for record in used}


def _entry(scene: PromptContext, turn: PromptOutcome) -> sessions.PromptEntry:
    return sessions.PromptEntry(
        session=scene.session,
        project=scene.state.project,
        time=scene.now,
        prompt=shorten(turn.said, _KEPT_OF_PROMPT),
        subject=tuple(turn.analysis.subject),
        topics=turn.analysis.context.topics,
        entities=turn.analysis.entities,
        trigger=turn.analysis.trigger or "",
        reason=turn.reason,
        chars=len(turn.block.text),
        verdicts=tuple(sessions.Verdict(record_id, *found) for record_id, found in turn.selection.outcomes.items()),
    )
