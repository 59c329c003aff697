"""An inverted index in sorted arrays.

Each posting is one integer: term, then row, then count. So a segment is built by sorting, two are
merged by sorting, and a term is found by bisection. Segments never change, so a new index can be
made while the old one is being read.
"""

from collections.abc import Iterable

import numpy as np

from memd.index.arrays import Array

TERM_LIMIT = 1 << 27
_ROW_BITS, _COUNT_BITS = 28, 8
_TERM_SHIFT = _ROW_BITS + _COUNT_BITS
_LARGEST_COUNT = (1 << _COUNT_BITS) - 1


class Postings:
    """For each term, the rows that hold it and how often."""

    def __init__(self, *segments: Array) -> None:
        self._segments = segments

    def plus(self, batches: Iterable[tuple[Array, Array]]) -> "Postings":
        """A copy with one more occurrence of `terms[i]` in `rows[i]`, for each batch of terms and new rows."""
        packed = bytearray()  # which grows in place, where joining arrays would hold everything twice
        for terms, rows in batches:
            pairs, counts = np.unique(terms.astype(np.int64) << _ROW_BITS | rows, return_counts=True)
            packed += (pairs << _COUNT_BITS | np.minimum(counts, _LARGEST_COUNT)).tobytes()
        segments = [*self._segments, np.frombuffer(packed, np.int64)]
        segments[-1].sort()
        while len(segments) > 1 and len(segments[-2]) <= 4 * len(segments[-1]):
            segments[-2:] = [_merged(segments[-2:])]
        return Postings(*segments)

    def frequencies(self, terms: Array) -> Array:
        """In how many rows each term stands."""
        total = np.zeros(len(terms), np.int64)
        for segment in self._segments:
            starts, ends = _bounds(segment, terms)
            total += ends - starts
        return total

    def find(self, terms: Array) -> tuple[Array, Array, Array]:
        """For each posting of these terms: the term's position in `terms`, the row and the count."""
        pieces, lengths = [np.zeros(0, np.int64)], []
        for segment in self._segments:
            starts, ends = _bounds(segment, terms)
            pieces += [segment[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
            lengths += (ends - starts).tolist()
        found = np.concatenate(pieces)
        positions = np.repeat(np.tile(np.arange(len(terms)), len(self._segments)), np.array(lengths, int))
        return positions, found >> _COUNT_BITS & ((1 << _ROW_BITS) - 1), found & _LARGEST_COUNT

    def as_array(self) -> Array:
        return _merged([np.zeros(0, np.int64), *self._segments])


def _bounds(segment: Array, terms: Array) -> tuple[Array, Array]:
    return segment.searchsorted(terms << _TERM_SHIFT), segment.searchsorted((terms + 1) << _TERM_SHIFT)


def _merged(segments: list[Array]) -> Array:
    joined = np.concatenate(segments)
    joined.sort(kind="stable")  # which merges sorted runs in one pass
    return joined
