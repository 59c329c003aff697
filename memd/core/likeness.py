"""Whether two texts say the same thing. A different number, name or negation makes them different."""

import re
from typing import NamedTuple

from memd.core.terms import terms

_NEGATION = re.compile(r"\b(?:not|no|never|without|cannot|nor|neither)\b|n['’]t\b")
_POLARITY = re.compile(r"\b(?:on|off|before|after|above|below|up|down|over|under|from|to|all|only)\b")
_NEARLY_ALL = 0.85


class Wording(NamedTuple):
    terms: tuple[str, ...]  # in order
    distinct: frozenset[str]
    negations: int
    bearings: tuple[str, ...]  # the small words that turn a statement around


def wording_of(text: str) -> Wording:
    lowered, found = text.lower(), terms(text) or text.split()
    return Wording(tuple(found), frozenset(found), len(_NEGATION.findall(lowered)), tuple(_POLARITY.findall(lowered)))


def says_the_same(one: Wording, other: Wording) -> bool:
    """The same words in the same order, give or take a few that one of them adds."""
    if len(one.terms) > len(other.terms):
        one, other = other, one
    if len(one.terms) < _NEARLY_ALL * len(other.terms) or not one.distinct <= other.distinct:
        return False
    if (one.negations, one.bearings) != (other.negations, other.bearings):
        return False
    if any(not term.isalpha() for term in other.distinct - one.distinct):
        return False
    remaining = iter(other.terms)
    return all(term in remaining for term in one.terms)
