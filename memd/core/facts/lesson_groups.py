"""Lessons that say the same, as one group, and which groups matter most."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from memd.core.facts.clauses import spelled_out
from memd.core.facts.lesson_cues import WORDING
from memd.core.facts.vocabulary import VAGUE_TERMS
from memd.core.model import DAY, Extract
from memd.core.text.common_words import COMMON_TERMS
from memd.core.text.terms import terms

_CLAUSE_END = re.compile(r"[,;:.!?](?:\s|$)|[。，、]| [-—–] | but ")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|avoid|stop|without|instead of|rather than)\b")
_ONLY_POINTS = re.compile(r"\b(?:do|run|use|try|touch|change) (?:that|this|it|those|these)\b")
_EMPHASIS = VAGUE_TERMS | frozenset(terms("said told want important possible avoid stop rather directly straight"))
_SHARED, _SHARED_OF_LONGER = 0.7, 0.4  # of their terms
_ENOUGH_TERMS = 1  # uncommon ones; two more if it says "this" or "that"
_ANOTHER_SITTING = DAY / 6
_HALF_LIFE = 60 * DAY


class Claim(NamedTuple):
    """The terms of what a lesson is for, and of what it is against."""

    wanted: frozenset[str]
    unwanted: frozenset[str]

    @property
    def terms(self) -> frozenset[str]:
        return self.wanted | self.unwanted

    def shares_subject(self, other: "Claim") -> bool:
        shorter, longer = sorted((len(self.terms), len(other.terms)))
        shared = len(self.terms & other.terms)
        return shared >= max(_SHARED * shorter, _SHARED_OF_LONGER * longer, 1)

    def opposes(self, other: "Claim") -> bool:
        return bool(self.wanted & other.unwanted or self.unwanted & other.wanted)

    def swaps_a_term(self, other: "Claim") -> bool:
        """Whether each has one term that the other lacks, as "…to staging" and "…to production" do."""
        return len(self.terms - other.terms) == len(other.terms - self.terms) == 1


class Group(NamedTuple):
    """One lesson, each time that it was said."""

    said: list[Extract]  # newest first, but for the one that stands for them
    is_global: bool

    @property
    def latest(self) -> Extract:
        return self.said[0]

    @property
    def occasion(self) -> str:
        """An unsure lesson becomes an instruction by being said again some hours later."""
        times = [lesson.time for lesson in self.said]
        repeated = max(times) - min(times) > _ANOTHER_SITTING
        sure = (lesson.title for lesson in self.said if lesson.title != "unsure")
        return next(sure, "instruction" if repeated else "unsure")

    @property
    def is_sure(self) -> bool:
        return self.occasion != "unsure"

    @property
    def times(self) -> int:
        return len({lesson.source for lesson in self.said})

    def worded_for(self, is_here: Callable[[str], bool]) -> "Group":
        """With a project's own newest wording first or, elsewhere, the shortest, which tells least of another."""
        own = (lesson for lesson in self.said if is_here(lesson.project))
        first = next(own, None) or min(self.said, key=lambda lesson: len(lesson.text))
        return self._replace(said=[first, *(lesson for lesson in self.said if lesson is not first)])


def grouped(lessons: Iterable[Extract], name_of: Callable[[str], str]) -> list[Group]:
    """`lessons` come newest first, and so do their groups. `name_of` gives a project label's name."""
    groups: list[list[Extract]] = []
    by_term: dict[str, list[int]] = {}
    for lesson in lessons:
        if _ONLY_POINTS.search(lesson.text.lower()) and not stands_alone(lesson.text):
            # "never do that" is about something else each time
            groups.append([lesson])
            continue
        claim = claim_of(lesson.text)
        near = sorted({at for term in claim.terms for at in by_term.get(term, ())})
        if same := next((groups[at] for at in near if _says_the_same(claim, claim_of(groups[at][0].text))), None):
            same.append(lesson)
            continue
        for term in claim.terms:
            by_term.setdefault(term, []).append(len(groups))
        groups.append([lesson])
    projects = ({name_of(lesson.project) for lesson in said} for said in groups)
    return [Group(said, len(names) > 1 or "" in names) for said, names in zip(groups, projects, strict=True)]


def stands_alone(text: str) -> bool:
    """Whether a lesson names enough to be understood without what it answered."""
    named = claim_of(text).terms - COMMON_TERMS
    return len(named) >= _ENOUGH_TERMS + 2 * bool(WORDING["points"].search(text.lower()))


def by_weight(groups: Sequence[Group], now: float) -> list[Group]:
    """The groups, those that matter most first. None comes before a later one that says the opposite."""
    weights = [_weight(group, now) for group in groups]
    claims = [claim_of(group.latest.text) for group in groups]
    for at, claim in enumerate(claims):
        reversed_by_it = (weights[old] for old in range(at + 1, len(claims)) if _are_at_odds(claim, claims[old]))
        weights[at] = max([weights[at], *reversed_by_it])
    return [groups[at] for at in sorted(range(len(groups)), key=lambda at: (not groups[at].is_sure, -weights[at]))]


def _are_at_odds(one: Claim, other: Claim) -> bool:
    return one.opposes(other) and one.shares_subject(other)


@lru_cache(maxsize=2048)
def claim_of(text: str) -> Claim:
    wanted, unwanted = set[str](), set[str]()
    for clause, negated in clauses_of(text):
        wanted.update(terms(clause))
        unwanted.update(terms(negated))
    return Claim(frozenset(wanted - unwanted - _EMPHASIS), frozenset(unwanted - _EMPHASIS))


def clauses_of(text: str) -> Iterator[tuple[str, str]]:
    """Each clause, with the part of it that is negated."""
    for clause in _CLAUSE_END.split(spelled_out(text.replace("`", "").replace('"', ""))):
        negation = _NEGATION.search(clause) or WORDING["forbids"].search(clause)
        # In scripts without spaces, the negation can follow what it negates.
        yield clause, clause[negation.start() * (" " in clause) :] if negation else ""


def _says_the_same(one: Claim, other: Claim) -> bool:
    return one.shares_subject(other) and not (one.opposes(other) or one.swaps_a_term(other))


def _weight(group: Group, now: float) -> float:
    plain = spelled_out(group.latest.text)
    firmness = sum(
        bool(WORDING[name].search(plain)) for name in ("forbids", "stands", "sets a rule", "states a practice")
    )
    firmness += (group.occasion in ("correction", "refusal")) - bool(WORDING["is for now"].search(plain))
    return float(2 * (min(group.times, 4) - 1) + firmness + 0.5 ** (max(0, now - group.latest.time) / _HALF_LIFE))
