"""One model's vectors in memory: one for each distinct text, at a byte a dimension.

A narrow scope is searched exactly. A wide one goes through the graph, plus an exact pass over
whatever isn't in the graph yet. A text that the model can't read has a blank vector, all zeros: it has no
cosine, is near to nothing, and stays out of the graph.
"""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import repeat

import numpy as np

from memd.index.arrays import Array, GrowingArray, best
from memd.index.hnsw import SEARCH_BREADTH, Graph

EXACT_UP_TO = 2500  # vectors; about where scanning them costs as much as the graph
_NARROWEST_SHARE = 0.06  # of all vectors; the graph would mostly visit others
_FEWEST_FROM_A_WALK = 80
_SCAN_STEP = 2048
_WALKER = ThreadPoolExecutor(1, "graph")

Walk = Future[list[int] | None]


def quantised(vectors: Array) -> Array:
    peaks = np.abs(vectors).max(axis=1, keepdims=True)
    codes: Array = np.rint(vectors * (127 / np.where(peaks > 0, peaks, 1))).astype(np.int8)
    return codes


class Vectors:
    """The quantised vectors and their HNSW graph, searched exactly or through the graph."""

    def __init__(self, model: str, dimension: int) -> None:
        self.model = model
        self.dimension = dimension
        self.slots: dict[int, int] = {}  # by digest
        self.digests = GrowingArray(np.int64)
        self.codes = GrowingArray(np.int8, dimension)
        self.linked = GrowingArray(bool)  # or blank, and so never to be linked
        self.readable = GrowingArray(bool)  # not blank
        self.graph: Graph | None = None
        self._scales = GrowingArray(np.float32)

    def __len__(self) -> int:
        return len(self.digests)

    def add(self, digests: Array, codes: Array) -> None:
        fresh = {digest: at for at, digest in enumerate(digests.tolist()) if digest not in self.slots}
        self.slots.update(zip(fresh, range(len(self), len(self) + len(fresh)), strict=True))
        codes = codes[list(fresh.values())]
        self.digests.extend(list(fresh))
        self.codes.extend(codes)
        squares = np.einsum("ij,ij->i", codes, codes, dtype=np.int32)
        self.linked.extend(squares == 0)
        self.readable.extend(squares > 0)
        self._scales.extend(1 / np.sqrt(np.where(squares > 0, squares, np.nan)))

    def only(self, digests: Array) -> "Vectors":
        """A copy with just these vectors, and no graph yet."""
        kept, chosen = Vectors(self.model, self.dimension), np.isin(self.digests.values, digests)
        kept.add(self.digests.values[chosen], self.codes.values[chosen])
        return kept

    def slots_of(self, digests: list[int]) -> Array:
        """Each digest's slot; -1 for a text that has no vector yet."""
        return np.fromiter(map(self.slots.get, digests, repeat(-1)), np.int32, len(digests))

    def unit(self, slots: Array) -> Array:
        vectors: Array = self.codes.values[slots] * self._scales.values[slots, np.newaxis]
        return vectors

    def cosines(self, query: Array, slots: Array) -> Array:
        """Each slot's cosine with `query`; NaN for a blank vector."""
        products = np.empty(len(slots), np.float32)
        for at in range(0, len(slots), _SCAN_STEP):
            step = slice(at, at + _SCAN_STEP)
            products[step] = self.codes.values.take(slots[step], axis=0).astype(np.float32) @ query
        cosines: Array = products * self._scales.values[slots]
        return cosines

    def link(self, slot: int) -> None:
        if self.graph is None:
            self.graph = Graph(self.dimension)
        self.graph.add(int(self.digests.values[slot]), self.unit(np.array([slot]))[0])
        self.linked.values[slot] = True

    def adopt(self, graph: Graph | None) -> None:
        """Take a saved graph, unless it holds vectors that are no longer here."""
        if graph is not None and ((slots := self.slots_of(graph.labels())) >= 0).all():
            self.graph = graph
            self.linked.values[slots] = True

    @contextmanager
    def walking(self, query: Array) -> Iterator[Walk | None]:
        """Start on the graph in another thread, in case the scope turns out to be wide.

        hnswlib lets go of the interpreter's lock, so the caller can work out its scope and match words meanwhile.
        """
        if self.graph is None or not self._is_wide(len(self)):
            yield None
            return
        walk = _WALKER.submit(self.graph.nearest, query, SEARCH_BREADTH)
        try:
            yield walk
        finally:
            wait([walk])  # it must not outlast the lock that the caller holds

    def nearest(self, query: Array, wanted: Array, count: int, walk: Walk | None = None) -> Array:
        """The slots nearest to `query` among those that the mask `wanted` allows."""
        wanted = wanted & self.readable.values
        found = self._from_graph(query, wanted, count, walk)
        if found is None:
            slots = np.flatnonzero(wanted)
        else:
            slots = np.concatenate([found, np.flatnonzero(wanted & ~self.linked.values)])
        nearest: Array = slots[best(self.cosines(query, slots), count)]
        return nearest

    def _is_wide(self, wanted: int) -> bool:
        return wanted > max(EXACT_UP_TO, _NARROWEST_SHARE * len(self))

    def _from_graph(self, query: Array, wanted: Array, count: int, walk: Walk | None) -> Array | None:
        if self.graph is None or not self._is_wide(int(np.count_nonzero(wanted))):
            return None
        # Asking for more and filtering afterwards beats hnswlib's filter, which calls into Python.
        for asked in (SEARCH_BREADTH, 6 * SEARCH_BREADTH):
            labels = walk.result() if walk and asked == SEARCH_BREADTH else self.graph.nearest(query, asked)
            # The last ones of a walk are the least sure, so it must have some to spare.
            needed = max(count, _FEWEST_FROM_A_WALK)
            for looked_up in (needed + needed // 8, asked):  # in a large store, each look-up misses the CPU's cache
                slots = self.slots_of((labels or [])[:looked_up])
                if len(slots := slots[wanted[slots]]) >= needed:
                    return slots[:count]
        return None
