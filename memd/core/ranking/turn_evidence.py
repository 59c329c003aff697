"""The evidence that a prompt's search gathers on earlier turns, and on the session that it is typed in."""

from collections.abc import Collection
from itertools import compress
from typing import NamedTuple

from memd.core.ranking.evidence import Array, Terms


class Situation(NamedTuple):
    """Where a prompt is typed."""

    session: str
    compacted: float = 0.0  # the session no longer holds what it said before this time
    branch: str = ""
    files: Collection[str] = ()  # absolute paths that have changed in the working tree


class TurnEvidence(NamedTuple):
    """Candidate turns, with a place for each in every array. A cosine is 0 where there is no vector."""

    terms: Terms
    scope_size: int  # in passages
    turn: list[str]  # ids
    key: Array  # of the message that matches best
    span: Array
    session: Array
    sessions_since: Array  # 0 for the latest other session
    time: Array
    words: Array  # BM25 of its best passage; the best of all is about 1
    has: Array  # terms by turns: 1 for a match, less for a respelling
    request_has: Array  # the same, for the person's words alone
    closest_has: Array  # the same, for its best passage alone
    request_cosine: Array
    reply_cosine: Array
    whole_cosine: Array  # with the mean of its passages
    request_length: Array  # in terms
    answered: Array
    edited: Array
    shared_files: Array  # the share of its edited files that are being worked on now
    same_branch: Array
    own_has: Array  # for each term, whether this session holds it
    own_cosine: float  # with the nearest passage of this session
    own_size: int  # this session's passages

    def only(self, kept: Array) -> "TurnEvidence":
        """The evidence on the turns that a mask keeps."""
        by_turn = self._fields[self._fields.index("key") : self._fields.index("own_has")]
        arrays = {name: getattr(self, name) for name in by_turn}
        cut = {name: array[:, kept] if name.endswith("has") else array[kept] for name, array in arrays.items()}
        return self._replace(turn=list(compress(self.turn, kept)), **cut)
