"""A query or prompt, boiled down to what a search needs. It may be a few words or a pasted issue."""

import math
import re
from collections import Counter
from datetime import UTC, tzinfo
from typing import NamedTuple

from memd.core.ranking.time_hints import time_hint
from memd.core.text.sanitize import storable
from memd.core.text.terms import terms

EMBEDDED_TOKENS = 128  # of a query; more measured no better, and costs a long prompt its speed
_READ_FROM_START, _READ_FROM_END = 6000, 1000  # characters; the request often follows the paste
_SHORT = 400
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)  # issue templates are full of them
_NO_MEANING = re.compile(r"https?://\S+|(?m:^#{2,} .*$)")
_ASKS_WHEN = re.compile(r"when\b|how long|(what|which) (year|month|date|day)", re.IGNORECASE)
_MONTH = re.compile(
    r"\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:[a-z]*(?:ary|ber)|ch|il|e|y|ust)?\b", re.I
)


class Query(NamedTuple):
    """A query, as a search needs it."""

    text: str
    gist: str  # what is embedded
    weights: dict[str, float]  # by term
    period: tuple[float, float] | None  # what its time words point to
    asks_when: bool

    @property
    def short(self) -> bool:
        return len(self.text) < _SHORT

    @property
    def is_identifier(self) -> bool:
        """One word with signs or several parts in it, which someone means to the letter."""
        one_word = len(self.text.split(maxsplit=1)) == 1
        return one_word and (len(self.weights) > 1 or not self.text.strip(".,!?").isalpha())

    def period_seen_from(self, latest: float) -> tuple[float, float] | None:
        """If the records end before the last March, "in March" means an earlier one."""
        if self.period and self.period[0] > latest and _MONTH.search(self.text):
            return time_hint(self.text, latest)
        return self.period


def parse_query(given: str, now: float, zone: tzinfo = UTC) -> Query:
    if len(given) > _READ_FROM_START + _READ_FROM_END:
        given = f"{given[:_READ_FROM_START]} {given[-_READ_FROM_END:]}"
    given = storable(given).strip()
    text = _COMMENT.sub(" ", given).strip() or given
    gist = _NO_MEANING.sub(" ", text).strip() or text
    period = time_hint(text, now, zone) if len(text) < _SHORT else None
    return Query(text, gist[: 12 * EMBEDDED_TOKENS], _weights(text), period, bool(_ASKS_WHEN.match(text)))


def _weights(text: str) -> dict[str, float]:
    """The terms of one identifier share its weight. Repeats and the first line count for more."""
    shares: dict[str, float] = {}
    counts: Counter[str] = Counter()
    for chunk, repeats in Counter(text.split()).items():
        found = terms(chunk)
        for term in found:
            counts[term] += repeats
            shares[term] = max(shares.get(term, 0.0), 1 / len(found) if chunk.isascii() else 1.0)
    first_line = set(terms(text.partition("\n")[0])) if "\n" in text else counts
    return {
        term: shares[term] * (1 + math.log(count)) * (1.0 if term in first_line else 0.5)
        for term, count in counts.items()
    }
