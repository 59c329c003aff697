"""The keyword index: which passages hold which terms, and which terms are spelled alike.

Rules: one writer at a time calls `prepare`, which is slow but changes nothing that a search relies
on, and then `commit` under the index's lock.
"""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple
from zlib import crc32

import numpy as np

from memd.index.arrays import Array, GrowingArray, Names, best
from memd.index.postings import TERM_LIMIT, Postings

SHORTEST_RESPELLED = 4


class PendingPostings(NamedTuple):
    """New passages' postings, prepared outside the lock and not yet visible."""

    postings: Postings
    trigrams: Postings
    lengths: list[int]
    trigram_counts: list[int]


class Keywords:
    """The vocabulary, with postings from terms to passages and from trigrams to terms."""

    def __init__(self) -> None:
        self.vocabulary = Names()
        self.postings = Postings()  # term to passage
        self.lengths = GrowingArray(np.float32)  # of each passage, in terms
        self._trigrams = Postings()  # trigram to term
        self._trigram_counts = GrowingArray(np.uint8)

    def prepare(self, passages: Iterable[Sequence[str]]) -> PendingPostings:
        lengths, numbers = [], array("i")  # so that a huge text's terms are never all held as strings
        for terms in passages:
            lengths.append(len(terms))
            numbers.extend(map(self.vocabulary.__getitem__, terms))
        spelled = len(self._trigram_counts)
        trigrams = [_trigrams(term) for term in self.vocabulary.by_number[spelled:]]
        counts = [len(found) for found in trigrams]
        return PendingPostings(
            self.postings.plus(np.frombuffer(numbers, np.int32), _owners(len(self.lengths), lengths)),
            self._trigrams.plus(np.fromiter(chain(*trigrams), np.int64), _owners(spelled, counts)),
            lengths,
            counts,
        )

    def commit(self, addition: PendingPostings) -> None:
        self.postings, self._trigrams = addition.postings, addition.trigrams
        self.lengths.extend(addition.lengths)
        self._trigram_counts.extend(addition.trigram_counts)

    def numbers(self, terms: Sequence[str]) -> Array:
        """Each term's number; -1 for one that no passage has had."""
        return np.array([self.vocabulary.get(term, -1) for term in terms], np.int64)

    def spellings(self, term: str, count: int, floor: float) -> list[tuple[str, float]]:
        """The known terms nearest to `term` by trigram cosine, with that cosine."""
        trigrams = _trigrams(term)
        _, numbers, _ = self._trigrams.find(np.array(list(trigrams), np.int64))
        numbers, shared = np.unique(numbers, return_counts=True)
        cosines = shared / np.sqrt(len(trigrams) * self._trigram_counts.values[numbers].astype(float))
        nearest = (at for at in best(cosines, count) if cosines[at] >= floor)
        return [(self.vocabulary.by_number[numbers[at]], float(cosines[at])) for at in nearest]

    def state(self) -> dict[str, Array | list[str]]:
        return {
            "vocabulary": self.vocabulary.by_number[: len(self._trigram_counts)],
            "postings": self.postings.as_array(),
            "lengths": self.lengths.values,
            "trigrams": self._trigrams.as_array(),
            "trigram_counts": self._trigram_counts.values,
        }

    def restore(self, arrays: Mapping[str, Array], names: Mapping[str, list[str]]) -> None:
        self.vocabulary = Names(names["vocabulary"])
        self.postings, self._trigrams = Postings(arrays["postings"]), Postings(arrays["trigrams"])
        self.lengths.extend(arrays["lengths"])
        self._trigram_counts.extend(arrays["trigram_counts"])


def _owners(first: int, counts: list[int]) -> Array:
    return np.repeat(np.arange(first, first + len(counts)), np.array(counts, int))


def _trigrams(term: str) -> set[int]:
    if len(term) < SHORTEST_RESPELLED - 1 or not term.isalpha():
        return set()
    padded = f"  {term} ".encode()
    return {crc32(padded[at : at + 3]) % (TERM_LIMIT - 1) for at in range(len(padded) - 2)}
