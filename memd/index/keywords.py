"""The keyword index: which passages hold which terms, and which terms are spelled alike.

Rules: one writer at a time calls `prepare`, which is slow but changes nothing that a search relies
on, and then `commit` under the index's lock.
"""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple
from zlib import crc32

import numpy as np

from memd.core.text.terms import LONGEST_CHUNK, token_terms, tokens
from memd.index.arrays import Array, GrowingArray, best
from memd.index.postings import TERM_LIMIT, Postings
from memd.index.vocabulary import Vocabulary

SHORTEST_RESPELLED = 4
_TOKENS_KEPT = 30_000  # about 4 MB
_ROWS_AT_ONCE = 500  # counting their numbers takes some 50 bytes for each
_NUMBER_SIZE = array("i").itemsize


class PendingPostings(NamedTuple):
    """New passages' postings, prepared outside the lock and not yet visible."""

    postings: Postings
    trigrams: Postings
    lengths: list[int]
    trigram_counts: list[int]


class _TokenNumbers(dict[bytes, bytes]):
    """A bounded cache of each token's term numbers, packed, so that a known token costs no Python code."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._number = vocabulary.__getitem__

    def __missing__(self, token: bytes) -> bytes:
        packed = array("i", map(self._number, token_terms(token))).tobytes()
        if len(self) >= _TOKENS_KEPT:
            self.clear()
        if len(token) <= LONGEST_CHUNK:
            self[token] = packed
        return packed


class Keywords:
    """The vocabulary, with postings from terms to passages and from trigrams to terms."""

    def __init__(self) -> None:
        self.vocabulary = Vocabulary()
        self.postings = Postings()  # term to passage
        self.lengths = GrowingArray(np.float32)  # of each passage, in terms
        self._trigrams = Postings()  # trigram to term
        self._trigram_counts = GrowingArray(np.uint8)
        self._token_numbers = _TokenNumbers(self.vocabulary)

    def prepare(self, passages: Iterable[str]) -> PendingPostings:
        postings, lengths = _extended(self.postings, len(self.lengths), map(self._packed_terms, passages))
        spelled = len(self._trigram_counts)
        trigrams, counts = _extended(self._trigrams, spelled, map(_packed_trigrams, self.vocabulary.since(spelled)))
        return PendingPostings(postings, trigrams, lengths, counts)

    def _packed_terms(self, text: str) -> bytes:
        return b"".join(map(self._token_numbers.__getitem__, tokens(text)))

    def commit(self, addition: PendingPostings) -> None:
        self.postings, self._trigrams = addition.postings, addition.trigrams
        self.lengths.extend(addition.lengths)
        self._trigram_counts.extend(addition.trigram_counts)

    def numbers(self, terms: Sequence[str]) -> Array:
        """Each term's number; -1 for one that no passage has had."""
        return np.array([self.vocabulary.find(term) for term in terms], np.int64)

    def spellings(self, term: str, count: int, floor: float) -> list[tuple[str, float]]:
        """The known terms nearest to `term` by trigram cosine, with that cosine."""
        trigrams = np.frombuffer(_packed_trigrams(term), np.int32).astype(np.int64)
        _, numbers, _ = self._trigrams.find(trigrams)
        numbers, shared = np.unique(numbers, return_counts=True)
        cosines = shared / np.sqrt(len(trigrams) * self._trigram_counts.values[numbers].astype(float))
        nearest = (at for at in best(cosines, count) if cosines[at] >= floor)
        return [(self.vocabulary.term(int(numbers[at])), float(cosines[at])) for at in nearest]

    def state(self) -> dict[str, Array | list[str]]:
        return {
            **self.vocabulary.state(),
            **self.postings.state("postings"),
            "lengths": self.lengths.values,
            **self._trigrams.state("trigrams"),
            "trigram_counts": self._trigram_counts.values,
        }

    def restore(self, arrays: Mapping[str, Array], names: Mapping[str, list[str]]) -> None:
        self.vocabulary = Vocabulary.restored(arrays, names)
        self._token_numbers = _TokenNumbers(self.vocabulary)
        self.postings, self._trigrams = Postings.restored(arrays, "postings"), Postings.restored(arrays, "trigrams")
        self.lengths.extend(arrays["lengths"])
        self._trigram_counts.extend(arrays["trigram_counts"])


def _extended(postings: Postings, first_row: int, rows: Iterator[bytes]) -> tuple[Postings, list[int]]:
    """`postings` with new rows, each given as its packed numbers, and how many numbers each row has."""
    counts: list[int] = []

    def batches() -> Iterator[tuple[Array, Array]]:
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            first, sizes = first_row + len(counts), [len(packed) // _NUMBER_SIZE for packed in batch]
            counts.extend(sizes)
            yield np.frombuffer(b"".join(batch), np.int32), np.repeat(np.arange(first, first + len(batch)), sizes)

    return postings.plus(batches()), counts


def _packed_trigrams(term: str) -> bytes:
    if len(term) < SHORTEST_RESPELLED - 1 or not term.isalpha():
        return b""
    padded = f"  {term} ".encode()
    return array("i", {crc32(padded[at : at + 3]) % (TERM_LIMIT - 1) for at in range(len(padded) - 2)}).tobytes()
