"""Read a prompt: what it is about, and whether it calls for a search at all."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from memd.core.common_words import COMMON_TERMS
from memd.core.inference import context_of
from memd.core.model import Context
from memd.core.terms import terms

Trigger = Literal["question about the past", "follow-up", "question", "topic shift", "sustained discussion"]

_READ = 2000  # characters
_SHORT = 400
_MOST_SUBJECT_TERMS = 40
_SAME_SUBJECT = 0.5
_PLEASANTRIES = frozenset(
    terms(
        """ok okay k kk thanks thank thx ty cheers cool nice great good fine perfect awesome excellent brilliant lgtm
        hello hi hey morning evening night bye goodbye sorry oops lol haha hmm wow got sounds looks makes sense never
        mind nevermind nope nah stop wait hold sec second right alright understood noted works worked much lot job
        well done appreciate appreciated see later that's"""
    )
)
_ASSENT = frozenset(
    terms(
        """yes yeah yep yup sure go ahead proceed continue carry keep going apply try let's option first second
        third last one way make change changes implement ship start next step run plan approach"""
    )
)
_GO_ON = re.compile(
    r"\b(?:do (?:it|that|this|so|both|them)|go|yes|yeah|yep|yup|sure|proceed|continue|carry on|apply)\b"
)
_PAST_WORK = re.compile(
    r"\b(?:(?:did|didn't|had|haven't) we|have we (?:ever|already|\w+ed|\w+en)|(?:did|have) (?:i|you) (?:ever|already)"
    r"|we (?:discussed|decided|agreed|talked|settled|chose|picked|tried)|do you (?:remember|recall)"
    r"|last (?:time|session)|(?:previous|earlier) (?:session|conversation))\b"
)
_QUESTION = re.compile(
    r"[?？]|^(?:what|why|how|when|where|which|who|is|are|was|were|do|does|did|have|can|could|should|remind)\b"
)
_ENTITY = re.compile(
    r"`([^`\n]{2,60})`"  # quoted as code
    r"|(?<![\w/.-])([\w@.-]{0,60}[A-Za-z][/_.][A-Za-z][\w/.-]{0,80}\w|[a-z]{1,30}[A-Z]\w{1,40}|[A-Z]{2,10}-\d+)"
    r"|(?<=[\w,] )([A-Z]\w{1,30}(?: [A-Z]\w{1,30}){0,2})"  # a name inside a sentence
)


class Analysis(NamedTuple):
    context: Context
    entities: tuple[str, ...]
    subject: frozenset[str]  # its uncommon terms
    trigger: Trigger | None  # None for "ok, thanks"


def analyse(prompt: str, last_subject: Collection[str], background: Collection[str] = ()) -> Analysis:
    """`background` are terms that say nothing about the subject here, such as the project's name."""
    text = prompt[:_READ].strip()
    lowered, found = text.lower().replace("’", "'"), terms(text)
    subject = subject_of(found, background)
    asks = bool(_QUESTION.search(lowered))
    trigger: Trigger | None
    if set(found) <= _PLEASANTRIES | _ASSENT and _GO_ON.search(lowered):
        trigger = "follow-up"
    elif asks and len(text) < _SHORT and _PAST_WORK.search(lowered):
        trigger = "question about the past"
    elif set(found) <= _PLEASANTRIES:
        trigger = None
    elif asks:
        trigger = "question"
    else:
        trigger = "sustained discussion" if same_subject(subject, last_subject) else "topic shift"
    entities = dict.fromkeys("".join(groups) for groups in _ENTITY.findall(text))
    return Analysis(context_of(text), tuple(entities)[:12], subject, trigger)


def subject_of(found: list[str], background: Collection[str] = ()) -> frozenset[str]:
    telling = (term for term in dict.fromkeys(found) if term not in COMMON_TERMS and term not in background)
    return frozenset(list(telling)[:_MOST_SUBJECT_TERMS])


def overlap(one: Collection[str], other: Collection[str]) -> float:
    """How much of the smaller the two have in common."""
    return len(set(one) & set(other)) / min(len(one), len(other)) if one and other else 0.0


def same_subject(one: Collection[str], other: Collection[str]) -> bool:
    return overlap(one, other) >= _SAME_SUBJECT
