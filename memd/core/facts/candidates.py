"""Rule-based detection of a sentence that may state a fact, from its wording alone."""

import re
from enum import Enum, auto
from typing import NamedTuple

from memd.core.facts.authored_text import Sentence
from memd.core.facts.clauses import UNSETTLED, clause_starts, is_asserted, opening, spelled_out
from memd.core.facts.entities import entities_in
from memd.core.facts.gazetteer import TOOLS
from memd.core.facts.patterns import CUES, Cue, FactType, Needs
from memd.core.facts.vocabulary import ORDER_VERBS, PLATITUDE_TERMS, SMALL_TALK_TERMS, VAGUE_TERMS, has_work_words
from memd.core.text.terms import STOP_WORDS, terms

_END_OF_OBJECT = re.compile(r"[,;:!—–]|- | (?:so|because|since|but|that|which|who|when|and (?:i|we|it)) ")
_STANDING = re.compile(
    r"\b(?:from now on|from here on|going forward|henceforth|as a rule|by convention"
    r"|in (?:the )?future,? (?=please|use|do not|ask))|^in this (?:repo|project|codebase),"
)
_THIS_ONCE = re.compile(
    r"\b(?:this time|for now|right now|yet|here|today|tonight|this once|for the moment|temporarily|existing|above|below"
    r"|as (?:it is|they are)|(?:this|that) (?:one|test|line|function|file|folder|pr|commit|change|task|fix|bug|case|run"
    r"|step))\b|^use \S+ (?:\S+ )?to (?!store|manage|handle|cache|serve|host|deploy|format|lint|validate)"
)
_IN_PASSING = re.compile(
    r" if |\b(?:later|a different|another|the ball|to (?:check|see|look|debug|inspect|verify|reproduce|find|print))\b"
)
_TROUBLE = re.compile(
    r"\b(?:(?:get|got|getting|seeing|hit|hitting|throws?) (?:an?|this|the|(?:\w+ )?errors?)|fails|failed|crashe[sd]"
    r"|(?:is|are|keeps?) (?:failing|crashing|broken|down|hanging|forgetting)|no luck|same error|wrong"
    r"|(?:does|did|is) not work\w*|by (?:mistake|accident))\b"
)
_POINTS_ELSEWHERE = re.compile(
    r"(?:(?:to|on|with|for|that) )?(?:[a-z]+ (?=it\b|them\b))?"
    r"(?:it|them|that|this|these|those|there|here|your|yours|him|her|his|their|what|whatever|option|mind)\b"
)
_NOT_A_KIND = re.compile(
    r"(?:not|how|when|where|you|ya|our|all|every|being|seeing|hearing|having|getting|to (?:see|hear|think|know))\b"
)
_REFERS_BACK = re.compile(r"\b(?:it|them|this|these|those|that|you|your|there|here|her|him|they)\b")
# "That must be…" guesses, and "the function must…" is about the work at hand.
_NO_SUBJECT = re.compile(
    r"(?:it|that|this|they|there|he|she|those|these|something|the (?:bug|issue|problem|cause|function|test|fix|file))\b"
    r"|i must|(?:write|add|create|make|fix|implement|build|update|change|check|the (?:error|warning))\b.* must"
)
_PEP_TALK = re.compile(
    r"\b(?:give up|giving up|say never|dreams?|yourself|heart|believe|worry|forget|hesitate|mind|remember)\b"
)
_FAVOURITE = re.compile(
    r"((?:[\w.+#'-]+ ){1,7}?)(?:is|are|has (?:always )?been) (?:\w+ly |pretty much )?"
    r"(?:(?:one of )?my (?:\w+ )?"
    r"(?:favou?rites?|faves?|go-to|preferred|passions?|hobby|hobbies|top pick|thing)"
    r"|an? (?:\w+ )?(?:passion|hobby|favou?rite) of mine)\b"
)
_AT_WORK = re.compile(r"\b(?:job|at work|company|project|team|startup)\b")
_HEADINGS: dict[FactType, re.Pattern[str]] = {
    "decision": re.compile(r"\b(?:decisions(?: made| so far| from .+)?|we (?:have )?(?:decided|agreed)(?: on)?)\W*$"),
    "preference": re.compile(r"\b(?:preferences|how i like to work)\W*$"),
    "constraint": re.compile(r"\b(?:rules|constraints|conventions)(?: for .+)?\W*$"),
}
_OPEN_HEADING = re.compile(
    r"\?|\b(?:open|pending|possible|choices|candidates|approaches|steps|to-?do|tasks?|rejected)\b"
)


class Confidence(Enum):
    """How sure the rules are of a candidate, and so how much the classifier has to say."""

    SURE = auto()
    LIKELY = auto()  # unless its meaning speaks clearly against it
    DOUBTFUL = auto()  # only if its meaning speaks clearly for it
    IF_WORK = auto()  # the same, and it must be about work


class Candidate(NamedTuple):
    """A sentence's possible fact: its type, and how sure the rules are."""

    type: FactType
    belief: Confidence


def candidate_in(sentence: Sentence) -> Candidate | None:
    plain = spelled_out(sentence.text)
    heading = spelled_out(sentence.heading[-200:]) if sentence.heading else ""
    if plain.endswith(("?", ":")) or (heading and (UNSETTLED.search(heading) or _OPEN_HEADING.search(heading))):
        return None
    doubted = None
    for start in clause_starts(plain):
        for cue in CUES:
            match = cue.pattern.match(plain, start)
            if match and is_asserted(plain, start) and (belief := _belief(cue, sentence.text, match)):
                if belief not in (Confidence.DOUBTFUL, Confidence.IF_WORK):
                    return Candidate(cue.type, belief)
                doubted = doubted or Candidate(cue.type, belief)
    return _without_a_cue(sentence, plain, heading) or doubted


def _without_a_cue(sentence: Sentence, plain: str, heading: str) -> Candidate | None:
    if heading and sentence.opens and is_asserted(plain, len(plain)) and _says_something(plain, 2):
        for fact_type, pattern in _HEADINGS.items():
            if pattern.search(heading):
                return Candidate(fact_type, Confidence.SURE)
    if (standing := _STANDING.search(plain)) and is_asserted(plain, standing.start()):
        rest = plain[: standing.start()] + plain[standing.end() :]
        at_work = _is_about_work(sentence.text)
        is_a_promise = not at_work and plain.startswith("i will", opening(plain))
        if _says_something(rest, 1 if at_work else 2) and not (is_a_promise or _TROUBLE.search(rest)):
            return Candidate("constraint", Confidence.SURE if at_work else Confidence.LIKELY)
    for start in clause_starts(plain) if " my " in plain or " of mine" in plain else ():
        favourite = _FAVOURITE.match(plain, start)
        if favourite and not _REFERS_BACK.search(favourite[0]) and is_asserted(plain, favourite.end()):
            return Candidate("preference", Confidence.LIKELY) if _says_something(favourite[1], 1) else None
    return None


def _belief(cue: Cue, sentence: str, match: re.Match[str]) -> Confidence | None:
    head, rest = match[0], match.string[match.end() :]
    clause = head + rest
    if (cue.is_order and _THIS_ONCE.search(clause)) or (cue.needs is not Needs.NOTHING and UNSETTLED.search(head)):
        return None
    if cue.type == "decision" and (
        " if " in clause or (cue.needs in (Needs.TOOL, Needs.WORK) and _IN_PASSING.search(rest))
    ):
        return None
    if cue.needs in (Needs.TOOL, Needs.WORK) and cue.type != "constraint" and _TROUBLE.search(clause):
        return None
    if cue.needs is Needs.TOOL:
        return Confidence.SURE if _opens_with_a_tool(sentence, rest) else None
    thing = _END_OF_OBJECT.split(rest, 1)[0]
    if not _stands_alone(cue, head, rest, thing):
        return None
    if cue.needs is Needs.NOTHING:
        return Confidence.SURE
    at_work = _is_about_work(sentence) or _opens_with_a_tool(sentence, rest)
    if not at_work and cue.type != "constraint" and not SMALL_TALK_TERMS.isdisjoint(terms(thing)):
        return None
    match cue.needs:
        case Needs.NO_SMALL_TALK:
            return Confidence.SURE if at_work else Confidence.LIKELY
        case Needs.WORK:
            return Confidence.LIKELY if at_work else Confidence.IF_WORK
        case Needs.TASTE:
            return _belief_in_a_taste(rest, thing, at_work)
        case Needs.VERB:
            return _belief_in_an_order(thing, at_work)
    return Confidence.LIKELY if at_work else Confidence.DOUBTFUL


def _belief_in_a_taste(rest: str, thing: str, at_work: bool) -> Confidence | None:
    if _NOT_A_KIND.match(rest) or _REFERS_BACK.search(thing) or not set(terms(thing)) - VAGUE_TERMS - PLATITUDE_TERMS:
        return None
    if rest.startswith("the "):  # "the ocean" is a kind of thing, but "the new layout" is at hand
        return Confidence.DOUBTFUL if len(thing.split()) == 2 and not at_work else None
    return Confidence.LIKELY


def _belief_in_an_order(order: str, at_work: bool) -> Confidence | None:
    verb = order.partition(" ")[0].strip(".")
    if verb in ORDER_VERBS:
        return Confidence.SURE if at_work else None if _PEP_TALK.search(order) else Confidence.LIKELY
    # "Never seen that", "Always fails", "Always happy to help"
    if verb in STOP_WORDS or verb.endswith(("ed", "en", "ing", "s", "y", "ght")) or _PEP_TALK.search(order):
        return None
    return Confidence.LIKELY if at_work else Confidence.IF_WORK


def _stands_alone(cue: Cue, head: str, rest: str, thing: str) -> bool:
    """Whether a reader who lacks the rest of the conversation would know what is meant."""
    if cue.needs is not Needs.NOTHING and _NO_SUBJECT.match(head):
        return False
    if _POINTS_ELSEWHERE.match(rest):
        if rest.startswith("option"):  # "…option B, Redis streams"
            return any(found.category for found in entities_in(rest))
        # "We decided that invoices are final"
        return cue.needs is not Needs.TASTE and _says_something(thing, 2 if rest.startswith("that ") else 3)
    return _says_something(thing, 1) or (cue.type == "constraint" and _says_something(head, 2))


def _says_something(text: str, least: int) -> bool:
    return len(set(terms(text)) - VAGUE_TERMS) >= least


def _is_about_work(sentence: str) -> bool:
    return has_work_words(sentence) or any(found.type != "person" for found in entities_in(sentence))


def _opens_with_a_tool(sentence: str, rest: str) -> bool:
    """Whether the object's first words name one, known or by the look of it."""
    words = rest.split()
    if not words or words[0] in ("the", "to") or (words[0] not in TOOLS and _POINTS_ELSEWHERE.match(rest)):
        return False
    first_words = " ".join(words[:3])
    at = sentence.lower().rfind(first_words)
    written = sentence[at : at + len(first_words)] if 0 <= at < len(sentence) else first_words
    if any(found.category for found in entities_in(f"use {written}".replace("-based", ""))):
        return True
    looks_named = written[0].isupper() or written[0] == "`"
    return looks_named and (bool(_AT_WORK.search(rest)) or has_work_words(" ".join(words[1:])))
