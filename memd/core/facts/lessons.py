"""Lesson extraction: the corrections, standing instructions and refusals' reasons in what a person typed."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from memd.core.facts.clauses import spelled_out
from memd.core.facts.exchange import Exchange
from memd.core.facts.lesson_cues import WORDING
from memd.core.facts.lesson_features import Described, asks, described, sentences_in
from memd.core.facts.lesson_judge import MEANING, LessonJudges
from memd.core.facts.patterns import FactType
from memd.core.facts.statements import Statement

Occasion = Literal["correction", "instruction", "refusal", "unsure"]
Read = Callable[[str], NDArray[np.float32] | None]  # a text's vector, if the model can read it

_MOST_LESSONS = 3  # of one message
_LONGEST = 240  # characters, with the sentences around it
_HOPELESS = -2.2  # a margin from which meaning hardly recovers. A sentence with no cue lies below, and is not embedded
# Added to a margin, the largest that applies. The plainest lessons are too rare in histories for the fit alone.
_LEEWAY = {"is a stated fact": 1.0, "sets a rule": 1.0, "corrects briefly": 1.0, "explains a refusal": 2.0}
_SURE = 0.8  # a margin
_LONG_TASK = 1000  # characters
_FIRST_PERSON = re.compile(r"\b(?:i|we|my|our|let us)\b|rule:", re.IGNORECASE)
_CORRECTING = ("stops the agent", "opens with an objection", "reminds", "the agent concedes", "the agent undoes")


class Lesson(NamedTuple):
    """A sentence that should change what an agent does next time."""

    sentence: str
    text: str  # with the neighbouring sentences that it needs
    type: FactType
    occasion: Occasion


def lessons_in(exchange: Exchange, stated: Sequence[Statement], judges: LessonJudges, read: Read) -> list[Lesson]:
    """The lessons of an exchange, the surest first. `stated` are its message's facts."""
    if not exchange.is_with_an_agent:
        return []
    sentences = described(exchange, [fact.text for fact in stated])
    judged = sorted(((margin_of(one, judges, read), one) for one in sentences), key=lambda pair: -pair[0])
    return chosen(exchange, stated, judged)


def margin_of(sentence: Described, judges: LessonJudges, read: Read) -> float:
    margin = judges.words.margin(sentence.features)
    if judges.hybrid.margin(sentence.features) > _HOPELESS and (vector := read(sentence.text)) is not None:
        margin = judges.hybrid.margin(sentence.features | {MEANING: float(vector @ np.array(judges.direction))})
    leeway = max(extra * sentence.features[name] for name, extra in _LEEWAY.items())
    return margin if sentence.features["is for now"] and not sentence.features["is a stated fact"] else margin + leeway


def chosen(exchange: Exchange, stated: Sequence[Statement], judged: Sequence[tuple[float, Described]]) -> list[Lesson]:
    """The lessons among sentences that come with their margins, the highest first."""
    found: list[Lesson] = []
    for margin, (sentence, features) in judged:
        if margin < (_SURE if found else 0) or len(found) == _MOST_LESSONS:
            break
        if any(sentence in lesson.text for lesson in found):
            continue
        occasion = _occasion(features) if margin >= _SURE else "unsure"
        fact = next((fact for fact in stated if sentence in fact.text), Statement(sentence, "constraint"))
        taken = [*(other.text for other in stated if other is not fact), *(lesson.text for lesson in found)]
        found.append(Lesson(fact.text, _standing_alone(fact.text, exchange.message.text, taken), fact.type, occasion))
    return found


def beyond_the_task(exchange: Exchange, stated: Sequence[Statement]) -> list[Statement]:
    """The statements that are facts even if they are no lessons. The orders in a long task are for that task."""
    if not exchange.is_with_an_agent or len(exchange.message.text) <= _LONG_TASK:
        return list(stated)
    return [fact for fact in stated if fact.type == "decision" or _FIRST_PERSON.search(spelled_out(fact.text))]


def _occasion(features: Mapping[str, float]) -> Occasion:
    if features["is a refusal's reason"]:
        return "refusal"
    return "correction" if any(features[name] for name in _CORRECTING) else "instruction"


def _standing_alone(sentence: str, text: str, taken: Sequence[str]) -> str:
    """The sentence with the one before it, if it leans on that, and with the next, which often gives the reason."""
    sentences = list(sentences_in(text))
    if sentence not in sentences:
        return sentence
    at, kept = sentences.index(sentence), sentence

    def joined(first: str, second: str) -> str:
        both = f"{first} {second}" if f"{first} {second}" in text else first + second
        return both if both in text and len(both) <= _LONGEST else kept

    def is_free(other: str) -> bool:
        return not any(other in fact for fact in taken)

    leans = WORDING["points"].search(" ".join(spelled_out(sentence).split()[:3])) or len(sentence) < 25
    if at and leans and is_free(sentences[at - 1]) and not asks(sentences[at - 1]):
        kept = joined(sentences[at - 1], kept)
    for following in sentences[at + 1 : at + 2]:
        is_a_task = any(WORDING[name].search(spelled_out(following)) for name in ("asks for work", "is for now"))
        if is_free(following) and not (is_a_task or asks(following) or following.endswith(":")):
            kept = joined(kept, following)
    return kept
