"""Earlier turns among a prompt's candidates. Each is stood for by the message of it that matches best."""

import math
from functools import partial

import numpy as np

from memd.core.model import Message
from memd.core.prompt.turn_gate import Prompt, judge_turns
from memd.core.ranking import turn_weights
from memd.core.ranking.relevance import chance
from memd.core.ranking.turn_evidence import TurnEvidence
from memd.core.ranking.turn_ranking import nearest_cosine
from memd.engine.prompt.context import PromptContext
from memd.engine.prompt.revised_turns import was_corrected
from memd.engine.recall.ranking import Match
from memd.engine.recall.search import Candidate

_MOST_WITH_REPEATS = 40


def judged_turns(
    context: PromptContext, found: TurnEvidence, prompt: Prompt, threshold: float, most: int
) -> tuple[list[Candidate], str]:
    """The best turns with their relevance, and the gate's reason."""
    verdict = judge_turns(found, prompt, turn_weights.TURN_JUDGES, partial(was_corrected, context))
    chances, order = chance(verdict.logits), np.argsort(-verdict.logits, kind="stable")
    passing = order[: min(_MOST_WITH_REPEATS, int((chances >= threshold).sum()))]
    order = order[: most + _repeats(context, found.key[passing].tolist(), most)]
    columns = (column[order].tolist() for column in (found.key, found.span, chances, nearest_cosine(found)))
    candidates = [
        Candidate(key, (span[0], span[1]), relevance, cosine or math.nan)
        for key, span, relevance, cosine in zip(*columns, strict=True)
    ]
    if candidates[0].relevance >= threshold:
        return candidates, f"Earlier turns may help: {verdict.to_speak}."
    return candidates, silent_because(verdict.to_stay_silent)


def _repeats(context: PromptContext, keys: list[int], most: int) -> int:
    """How many copies come among the first `most` different messages.

    Copies are merged later. If they counted, a question that is often asked would crowd out its answer.
    """
    texts: set[str] = set()
    read = 0
    while len(keys) > most and (batch := keys[read : read + most - len(texts)]):
        texts.update(record.text for record in context.viewer.records_by_key(batch).values())
        read += len(batch)
    return read - len(texts)


def silent_because(reason: str) -> str:
    return f"No earlier turn is needed: {reason}."


def with_turns(context: PromptContext, matches: list[Match], threshold: float) -> list[Match]:
    """The matches, with the turn of each message that passes. Relevance alone orders those, since it counts age."""
    said = [(match, match.record.turn) for match in matches if isinstance(match.record, Message)]
    passing = [turn for match, turn in said if match.factors.relevance >= threshold]
    turns = {turn.id: turn for turn in context.viewer.turns(passing, brief=True)} if passing else {}
    for match, turn in said:
        match.turn = turns.get(turn)
    in_order = iter(sorted((match for match, _ in said), key=lambda match: -match.factors.relevance))
    return [next(in_order) if isinstance(match.record, Message) else match for match in matches]
