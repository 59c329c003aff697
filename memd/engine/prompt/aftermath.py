"""What a prompt leaves behind: deliveries, reinforcement, the session's course, and the reasons for `why`."""

from functools import partial
from typing import NamedTuple

from memd.api.conversation import Reason
from memd.core.budget import Block
from memd.core.conversation import Analysis
from memd.core.model import Note
from memd.core.session import Surfacing
from memd.core.terms import terms
from memd.core.wording import shorten
from memd.engine.ordering import Match
from memd.engine.prompt.companions import take_delivery
from memd.engine.prompt.scene import Scene
from memd.engine.prompt.selection import Selection, in_use
from memd.engine.reinforce import use_together
from memd.store import sessions

_KEPT_OF_PROMPT = 200  # characters
_SURFACINGS_KEPT = 30


class Turn(NamedTuple):
    said: str  # the start of the prompt, cleaned
    analysis: Analysis
    selection: Selection
    block: Block
    shown: list[Match]
    reason: Reason


def conclude(scene: Scene, turn: Turn) -> None:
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


def _reinforce(scene: Scene, turn: Turn) -> None:
    """Once for each record and session, whether or not the cooldown let it through."""
    used = [match.record for match in in_use(scene, turn.selection) if match.record.id not in scene.state.reinforced]
    if not used:
        return
    # A prompt's topics are free words, and few would equal a tag. If it names one of the tags, it is in their domain.
    tags = " ".join(tag for record in used if isinstance(record, Note) for tag in record.tags)
    context_tags = () if turn.analysis.subject.intersection(terms(tags)) else turn.analysis.context.topics
    use_together(scene.memory, scene.space, used, context_tags, scene.here)
    scene.state.reinforced |= {record.id for record in used}


def _entry(scene: Scene, turn: Turn) -> sessions.PromptEntry:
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
