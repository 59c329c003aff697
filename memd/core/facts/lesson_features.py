"""The sentences of an exchange that could be lessons, each with the evidence of its wording and its situation."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from memd.core.facts.authored_text import is_a_document, own_sentences
from memd.core.facts.clauses import is_a_question, spelled_out
from memd.core.facts.entities import entities_in
from memd.core.facts.exchange import OPENING, Exchange
from memd.core.facts.lesson_cues import OBJECTION, REACTION, WORDING
from memd.core.facts.vocabulary import VAGUE_TERMS
from memd.core.model import Message
from memd.core.text.common_words import COMMON_TERMS
from memd.core.text.terms import terms

LONGEST = 400  # characters
_MOST_SENTENCES, _LATE = 40, 6
_UNSPACED_SENTENCE = re.compile(r"[^。！？]+[。！？]*")
_QUESTION_END = re.compile(r"(?:[?？][!！]*|[か吗嗎呢][。.]?)$")
_SHOUTED = re.compile(r"\b(?:NEVER|NOT|DON'?T|ALWAYS|MUST|EVERY|IMPORTANT|NO|NUNCA|NÃO|NIE|JAMAIS|НЕ)\b|[!！]{2}")
_INSTRUCTIONS_FILE = re.compile(r"(?:CLAUDE|AGENTS|GEMINI)\.md|/memory/|\.mdc\b")
_ANSWER_OPENING = 200  # characters
_ONE_POINT = 130  # characters of a message
_POINTED = ("forbids", "stands", "obliges", "contrasts", "reminds", "states a practice", "wishes")
_MOST_TERMS = 0.7


class Described(NamedTuple):
    """A sentence, and the value of each feature for it."""

    text: str
    features: dict[str, float]


def described(exchange: Exchange, stated: Sequence[str]) -> Iterator[Described]:
    """Each sentence that names something and asks nothing. `stated` are the message's facts."""
    text = exchange.message.text
    if is_a_document(text):
        return
    situation, reaction = _situation(exchange), _reaction(exchange)
    done = _acted_on(exchange.after)
    dropped = _acted_on(exchange.before[-3:]) - done if done else set()
    for at, sentence in enumerate(islice(sentences_in(text), _MOST_SENTENCES)):
        if len(sentence) > LONGEST or not (named := set(terms(sentence))) - VAGUE_TERMS:
            continue
        plain = spelled_out(sentence)
        wording = {name: bool(pattern.search(plain)) for name, pattern in WORDING.items()}
        if asks(sentence) and not wording["reminds"]:  # "I thought we use pnpm?" only looks like a question
            continue
        wording["stands"] |= wording["sets a rule"]
        repeats = len(named) > 1 and any(len(named & said) >= _MOST_TERMS * len(named) for said in exchange.earlier)
        is_firm = wording["forbids"] or wording["stands"] or wording["contrasts"]
        is_stated = any(sentence in fact for fact in stated)
        # In a longer message, the agent may be reacting to another sentence.
        is_the_point = len(text) <= _ONE_POINT or is_stated or any(wording[name] for name in _POINTED)
        names_a_tool = any(entity.type == "tool" for entity in entities_in(sentence))
        is_contested = reaction["the agent concedes"] or situation["stops the agent"]
        is_definite = is_firm or names_a_tool or wording["states a practice"]
        own = {name: value and is_the_point for name, value in reaction.items()} | {
            "shouts": bool(_SHOUTED.search(sentence)),
            "names little": not names_a_tool and (len(named) < 2 or named <= COMMON_TERMS),
            "corrects briefly": len(text) <= _ONE_POINT and is_contested and is_definite,
            "explains a refusal": situation["is a refusal's reason"]
            and len(named) > 1
            and not wording["asks for work"],
            "is a stated fact": is_stated,
            "comes late": at >= _LATE,
            "insisted on before": repeats and is_firm,
            "routine": repeats and not is_firm,
            "the next action differs": is_firm and not named.isdisjoint(dropped),
        }
        yield Described(sentence, {name: float(value) for name, value in (situation | wording | own).items()})


def sentences_in(text: str) -> Iterator[str]:
    """The author's own sentences, also in scripts that put no space after one."""
    for sentence in own_sentences(text):
        yield from filter(None, map(str.strip, _UNSPACED_SENTENCE.findall(sentence.text)))


def asks(sentence: str) -> bool:
    return bool(_QUESTION_END.search(sentence)) or is_a_question(spelled_out(sentence))


def _situation(exchange: Exchange) -> dict[str, float]:
    message = exchange.message
    opening = spelled_out(message.text[:OPENING])
    return {
        "bias": 1,
        "stops the agent": exchange.interrupted or exchange.stopped is not None,
        "is a refusal's reason": message.part == "refusal",
        "answers a question": message.part == "answer",
        "opens with an objection": bool(OBJECTION.search(opening)),
        "the message asks to keep": bool(WORDING["asks to keep"].search(opening)),
        "the message reports trouble": bool(WORDING["reports trouble"].search(opening)),
        "the message's length": math.log(max(len(message.text), 100) / 100),
    }


def _reaction(exchange: Exchange) -> dict[str, bool]:
    answer = spelled_out(exchange.answer[:_ANSWER_OPENING])
    edits = (one.text for one in exchange.after if one.part == "edit")
    said = {f"the agent {name}": bool(pattern.search(answer)) for name, pattern in REACTION.items()}
    return said | {"the agent writes it down": any(map(_INSTRUCTIONS_FILE.search, edits))}


def _acted_on(messages: Sequence[Message]) -> set[str]:
    actions = (one.text.partition(": ")[2][:100] for one in messages if one.part in ("command", "edit"))
    return {term for action in actions for term in terms(action)}
