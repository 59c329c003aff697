"""Fact extraction: the decisions, preferences and constraints that a message states."""

import re
from itertools import islice
from typing import NamedTuple

from memd.core.facts.authored_text import is_a_document, own_sentences
from memd.core.facts.candidates import Confidence, candidate_in
from memd.core.facts.classifier import Embed, margin
from memd.core.facts.patterns import FactType
from memd.core.model import PEOPLE, Message

MOST_STATEMENTS = 20
_MOST_SENTENCES = 300
_LONGEST = 400  # characters
_READ_OF_A_REPLY = 20_000
# An assistant's "I'll use…" and "Always…" are plans and advice. Only its record of a joint decision counts,
_JOINT_DECISION = re.compile(r"We(?: have|['’]ve)? (?:decided|agreed|chose|settled on)\b|Decision\*{0,2}:")
# and not when it repeats the user or a recalled memory, which would then breed copies.
_ECHO = re.compile(
    r"^\W{0,4}(?:noted|got it|understood)|\b(?:memd|my memory|from memory|my notes|recall)", re.IGNORECASE
)
_ON_RECORD = re.compile(rf"{_JOINT_DECISION.pattern}|Rule\*{{0,2}}:")  # all that counts in a document
_BUG_REPORT_SIGN = re.compile(r"reproduc|expected|\bbug\b|\bissue\b|traceback|\bversion\b|```")
_REPORTER_SETUP = re.compile(
    r"\bI(?: am|['’]m| have|['’]ve| would like to)? (?:us(?:e|ed|ing)|migrated|tried|running|on)\b"
)
_REASON = re.compile(r"(?:because|that way|the reason|reason:|(?:that|this|it)(?:['’]s| is) because)\b", re.IGNORECASE)
_LEAST_MARGIN = {Confidence.LIKELY: -0.06, Confidence.DOUBTFUL: 0.08, Confidence.IF_WORK: 0.08}


class Statement(NamedTuple):
    """A sentence that states a fact, with the fact's type."""

    text: str
    type: FactType


def may_state_facts(message: Message) -> bool:
    """Whether a message is the person's own words or the agent's reply to them, and still stands."""
    is_reply = message.role == "assistant" and message.part in ("reply", "narration", "")
    return (message.role in PEOPLE or is_reply) and not message.rewound


def statements_in(message: Message, embed: Embed | None = None) -> list[Statement]:
    """The facts that a message states.

    Rules propose. With `embed`, meaning vetoes the likely candidates and admits the doubtful ones.

    Pass the same `embed` each time: the examples that it is compared with are cached by it.
    """
    by_assistant = message.role == "assistant"
    if not may_state_facts(message) or (by_assistant and not _JOINT_DECISION.search(message.text, 0, _READ_OF_A_REPLY)):
        return []
    if by_assistant and _ECHO.search(message.text, 0, _READ_OF_A_REPLY):
        return []
    is_a_bug_report = _is_a_bug_report(message.text)
    is_pasted = not by_assistant and is_a_document(message.text)
    found: dict[str, Statement] = {}
    for sentence in islice(own_sentences(message.text), _MOST_SENTENCES):
        if len(sentence.text) > _LONGEST or (by_assistant and not _JOINT_DECISION.match(sentence.text.lstrip("*_"))):
            continue
        if is_a_bug_report and _REPORTER_SETUP.search(sentence.text):
            continue
        if is_pasted and not _ON_RECORD.match(sentence.text.lstrip("*_")):
            continue
        candidate = candidate_in(sentence)
        if candidate and _is_believed(sentence.text, candidate.belief, embed):
            text = _with_reason(sentence.text, sentence.following, message.text)
            found.setdefault(text, Statement(text, candidate.type))
            if len(found) == MOST_STATEMENTS:
                break
    return list(found.values())


def _is_a_bug_report(text: str) -> bool:
    """Whether it is a bug report, pasted with no introduction. Its "I" is a stranger."""
    return len(text) > 600 and len(set(_BUG_REPORT_SIGN.findall(text[:4000].lower()))) > 1


def _is_believed(sentence: str, belief: Confidence, embed: Embed | None) -> bool:
    if belief is Confidence.SURE or embed is None:
        return belief in (Confidence.SURE, Confidence.LIKELY)
    return margin(sentence, embed, work_only=belief is Confidence.IF_WORK) >= _LEAST_MARGIN[belief]


def _with_reason(sentence: str, following: str, text: str) -> str:
    both = f"{sentence} {following}"
    return (
        both
        if _REASON.match(following) and len(both) <= _LONGEST and "?" not in following and both in text
        else sentence
    )
