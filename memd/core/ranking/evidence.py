"""The evidence that a search gathers on its candidates, for the judge to weigh. Arrays have a place for each."""

import re
from typing import Any, NamedTuple

from numpy.typing import NDArray

from memd.core.model import ACTION, Message

Array = NDArray[Any]

ASKS, TELLS_WHEN, IS_ACTION = 1, 2, 4
_TIME_WORDS = re.compile(
    r"\b(?:yesterday|today|tonight|tomorrow|ago|recently|since|20\d\d"
    r"|(?:last|next|this) (?:night|week|weekend|month|year|summer|winter|spring|fall|\w+day))\b"
)


def cues_of(message: Message) -> int:
    if message.role == ACTION:
        return IS_ACTION
    return ASKS * message.text.endswith("?") + TELLS_WHEN * bool(_TIME_WORDS.search(message.text[:1000].lower()))


class Terms(NamedTuple):
    """The query's terms that stand somewhere in the scope, and what a match of each is worth."""

    idf: Array  # for ranking: weight times rarity in this scope
    proof: Array  # for judging: on one scale in a store of any size
    asked: float  # the proof of all its terms, those that the scope has never seen too
    specific: bool  # whether any term says more than "fix the failing test" does


class Evidence(NamedTuple):
    """Candidates of one kind, each by its best passage; messages in the order of their sessions."""

    terms: Terms
    scope_size: int  # in passages
    rivals: Array  # for each, how many passages of its kind could have matched by chance instead
    key: Array
    span: Array
    base: Array  # words and meaning together
    words: Array  # BM25; the best is about 1
    cosine: Array  # NaN without a vector
    has: Array  # terms by candidates: 1 for a match, less for a respelling
    length: Array  # in terms
    time: Array
    session: Array
    position: Array
    named: Array  # the query names its speaker
    cues: Array
