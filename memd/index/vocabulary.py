"""The numbering of an index's terms.

Rules: one writer at a time, while others may read. A term is complete before a lookup can reach it.
"""

from array import array
from collections.abc import Iterable, Iterator, Mapping
from zlib import crc32

import numpy as np

from memd.index.arrays import Array

PLAIN_TERMS = 15_000
_BUCKETS = 1 << 18
_ABSENT = -1


class Vocabulary(dict[str, int]):
    """A numbering of terms. Looking a term up numbers it; `find` doesn't.

    The first terms, which include the common ones, are the dict's own entries. The rest are packed
    into a hash table of arrays at a fraction of the size, since one pasted log can bring half a million.
    """

    def __init__(self, plain: Iterable[str] = ()) -> None:
        self._plain = list(plain)
        super().__init__(zip(self._plain, range(len(self._plain)), strict=True))
        self._text = bytearray()  # the packed terms, end to end
        self._starts = array("I", [0])
        self._latest = array("i")  # for each bucket, its last packed term
        self._earlier = array("i")  # for each packed term, the one before it in its bucket

    def __missing__(self, term: str) -> int:
        if (number := len(self._plain)) < PLAIN_TERMS and not self._latest:
            self._plain.append(term)
            self[term] = number
            return number
        if not self._latest:
            self._latest = array("i", [_ABSENT]) * _BUCKETS
        encoded = term.encode()
        bucket = crc32(encoded) % len(self._latest)
        if (at := self._packed_at(encoded, bucket)) == _ABSENT:
            at = len(self._earlier)
            self._text += encoded
            self._starts.append(len(self._text))
            self._earlier.append(self._latest[bucket])
            self._latest[bucket] = at
        return number + at

    def find(self, term: str) -> int:
        """A term's number, or -1."""
        if (number := self.get(term, _ABSENT)) != _ABSENT or not self._latest:
            return number
        encoded = term.encode()
        at = self._packed_at(encoded, crc32(encoded) % len(self._latest))
        return _ABSENT if at == _ABSENT else len(self._plain) + at

    def term(self, number: int) -> str:
        if (at := number - len(self._plain)) < 0:
            return self._plain[number]
        return self._text[self._starts[at] : self._starts[at + 1]].decode()

    def since(self, first: int) -> Iterator[str]:
        """The terms from number `first` on."""
        yield from self._plain[first:]
        yield from map(self.term, range(max(first, len(self._plain)), len(self._plain) + len(self._earlier)))

    def state(self) -> dict[str, Array | list[str]]:
        # Copies, because an array can't grow while there is a view of it.
        return {
            "vocabulary": self._plain[:],
            "packed_text": np.array(self._text, np.uint8),
            "packed_starts": np.array(self._starts, np.uint32),
            "packed_latest": np.array(self._latest, np.int32),
            "packed_earlier": np.array(self._earlier, np.int32),
        }

    @classmethod
    def restored(cls, arrays: Mapping[str, Array], names: Mapping[str, list[str]]) -> "Vocabulary":
        vocabulary = cls(names["vocabulary"])
        vocabulary._text = bytearray(arrays["packed_text"].data)
        vocabulary._starts = array("I", arrays["packed_starts"].tobytes())
        vocabulary._latest = array("i", arrays["packed_latest"].tobytes())
        vocabulary._earlier = array("i", arrays["packed_earlier"].tobytes())
        return vocabulary

    def _packed_at(self, encoded: bytes, bucket: int) -> int:
        at = self._latest[bucket]
        while at != _ABSENT and self._text[self._starts[at] : self._starts[at + 1]] != encoded:
            at = self._earlier[at]
        return at
