"""An inverted index in sorted arrays.

While a segment is built or merged, each posting is one integer: term, then row, then count. So both are done by
sorting. A finished segment keeps each term once. It never changes, so a new index can be made beside the old one.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from memd.index.arrays import Array

TERM_LIMIT = 1 << 27
_ROW_BITS, _COUNT_BITS = 26, 6
_TERM_SHIFT = _ROW_BITS + _COUNT_BITS
_LARGEST_COUNT = (1 << _COUNT_BITS) - 1


class _Segment(NamedTuple):
    """The postings of some rows."""

    terms: Array  # in order
    starts: Array  # of each term's entries, and then their end
    entries: Array  # row and count

    @classmethod
    def of(cls, postings: Array) -> "_Segment":
        """From postings in order."""
        halves = postings.view(np.uint32).reshape(-1, 2)
        entries, terms = halves.T if np.little_endian else halves.T[::-1]
        starts = np.flatnonzero(np.append(True, terms[1:] != terms[:-1]))[: len(terms)]
        return cls(terms[starts].astype(np.int32), np.append(starts, len(terms)).astype(np.uint32), entries.copy())

    def bounds(self, terms: Array) -> tuple[Array, Array]:
        terms = terms.astype(np.int32)  # or numpy would convert all of the segment's
        first, last = (self.starts[self.terms.searchsorted(terms + step)].astype(np.int64) for step in (0, 1))
        return first, last


class Postings:
    """For each term, the rows that hold it and how often."""

    def __init__(self, *segments: _Segment) -> None:
        self._segments = segments

    def plus(self, batches: Iterable[tuple[Array, Array]]) -> "Postings":
        """A copy with one more occurrence of `terms[i]` in `rows[i]`, for each batch of terms and new rows."""
        packed = bytearray()  # which grows in place, where joining arrays would hold everything twice
        for terms, rows in batches:
            pairs, counts = np.unique(terms.astype(np.int64) << _ROW_BITS | rows, return_counts=True)
            packed += (pairs << _COUNT_BITS | np.minimum(counts, _LARGEST_COUNT)).tobytes()
        (postings := np.frombuffer(packed, np.int64)).sort()
        kept, joining = list(self._segments), [_Segment.of(postings)]
        del postings, packed
        while kept and len(kept[-1].entries) <= 4 * sum(len(segment.entries) for segment in joining):
            joining.insert(0, kept.pop())
        return Postings(*kept, _merged(joining))

    def frequencies(self, terms: Array) -> Array:
        """In how many rows each term stands."""
        total = np.zeros(len(terms), np.int64)
        for segment in self._segments:
            starts, ends = segment.bounds(terms)
            total += ends - starts
        return total

    def find(self, terms: Array) -> tuple[Array, Array, Array]:
        """For each posting of these terms: the term's position in `terms`, the row and the count."""
        pieces, lengths = [np.zeros(0, np.uint32)], []
        for segment in self._segments:
            starts, ends = segment.bounds(terms)
            pieces += [segment.entries[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
            lengths += (ends - starts).tolist()
        found = np.concatenate(pieces, dtype=np.int64)
        positions = np.repeat(np.tile(np.arange(len(terms)), len(self._segments)), np.array(lengths, int))
        return positions, found >> _COUNT_BITS, found & _LARGEST_COUNT

    def state(self, name: str) -> dict[str, Array]:
        return {f"{name}_{field}": array for field, array in _merged(list(self._segments))._asdict().items()}

    @classmethod
    def restored(cls, arrays: Mapping[str, Array], name: str) -> "Postings":
        return cls(_Segment(*(arrays[f"{name}_{field}"] for field in _Segment._fields)))


def _merged(segments: list[_Segment]) -> _Segment:
    if len(segments) == 1:
        return segments[0]
    joined, at = np.empty(sum(len(segment.entries) for segment in segments), np.int64), 0
    for terms, starts, entries in segments:
        part = joined[at : (at := at + len(entries))]
        part[:] = np.repeat(terms, np.diff(starts))
        part <<= _TERM_SHIFT
        part |= entries
    joined.sort(kind="stable")  # which merges sorted runs in one pass
    return _Segment.of(joined)
