"""The search for failed commands by the words of an error. It narrows the field; the caller compares the texts."""

from collections.abc import Callable, Sequence

import numpy as np

from memd.core.text.terms import terms as text_terms
from memd.index.arrays import best
from memd.index.catalog import PARTS
from memd.index.search_index import SearchIndex

_FAILED = text_terms("failed")
_RAREST = 24  # terms
_SHARE_OF_THE_BEST = 0.4


def failures_holding(index: SearchIndex, terms: Sequence[str], wanted: Callable[[str], bool], most: int) -> list[int]:
    """The keys of the `wanted` projects' failed commands that hold most of these terms, rare ones counting more."""
    with index.lock:
        catalog, postings = index.catalog, index.keywords.postings
        numbers = index.keywords.numbers(list(dict.fromkeys(terms)))
        numbers = numbers[numbers >= 0]
        frequencies = postings.frequencies(numbers)
        rarest = np.argsort(frequencies, kind="stable")[:_RAREST]
        which, passages, _ = postings.find(numbers[rarest])
        rows = catalog.record.values[passages]
        says_failed = np.zeros(len(catalog.key), bool)  # the catalog has no outcomes, but a failure's text says so
        failed = index.keywords.numbers(_FAILED)
        says_failed[catalog.record.values[postings.find(failed[failed >= 0])[1]]] = True
        is_failure = says_failed[rows] & (catalog.part.values[rows] == PARTS["command"])
        weights = np.log1p(len(catalog.record) / np.maximum(frequencies[rarest], 1))[which[is_failure]]
        rows, places = np.unique(rows[is_failure], return_inverse=True)
        in_project = np.array([wanted(label) for label in catalog.projects.by_number], bool)
        allowed = in_project[catalog.project.values[rows]] & catalog.alive.values[rows] & ~catalog.archived.values[rows]
        rows, scores = rows[allowed], np.bincount(places, weights)[allowed]
        if not len(rows):
            return []
        newest_first = scores + catalog.time.values[rows] * 1e-12  # among equals
        chosen = best(newest_first, most)
        keys: list[int] = catalog.key.values[rows[chosen[scores[chosen] >= _SHARE_OF_THE_BEST * scores.max()]]].tolist()
        return keys
