"""One model's vectors in memory: one for each distinct text, at a byte a dimension.

A narrow scope is searched exactly. A wide one goes through the graph, plus an exact pass over
whatever isn't in the graph yet.
"""

import numpy as np

from memd.index.arrays import Array, Growing, best
from memd.index.graph import Graph

EXACT_UP_TO = 2500  # vectors; about where scanning them costs as much as the graph
_MOST_FETCHED = 800
_SCAN_STEP = 2048


def quantised(vectors: Array) -> Array:
    codes: Array = np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).astype(np.int8)
    return codes


class Vectors:
    def __init__(self, model: str, dimension: int) -> None:
        self.model = model
        self.dimension = dimension
        self.slots: dict[int, int] = {}  # by digest
        self.digests = Growing(np.int64)
        self.codes = Growing(np.int8, dimension)
        self.linked = Growing(bool)
        self.graph: Graph | None = None
        self._scales = Growing(np.float32)

    def __len__(self) -> int:
        return len(self.digests)

    def add(self, digests: Array, codes: Array) -> None:
        fresh = {digest: at for at, digest in enumerate(digests.tolist()) if digest not in self.slots}
        self.slots.update(zip(fresh, range(len(self), len(self) + len(fresh)), strict=True))
        codes = codes[list(fresh.values())]
        self.digests.extend(list(fresh))
        self.codes.extend(codes)
        self.linked.extend([False] * len(fresh))
        self._scales.extend(1 / np.sqrt(np.einsum("ij,ij->i", codes, codes, dtype=np.int32)))

    def only(self, digests: Array) -> "Vectors":
        """A copy with just these vectors, and no graph yet."""
        kept, chosen = Vectors(self.model, self.dimension), np.isin(self.digests.values, digests)
        kept.add(self.digests.values[chosen], self.codes.values[chosen])
        return kept

    def slots_of(self, digests: list[int]) -> Array:
        """-1 for a text that has no vector yet."""
        return np.array([self.slots.get(digest, -1) for digest in digests], np.int32)

    def unit(self, slots: Array) -> Array:
        vectors: Array = self.codes.values[slots] * self._scales.values[slots, np.newaxis]
        return vectors

    def cosines(self, query: Array, slots: Array) -> Array:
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

    def adopt(self, graph: Graph) -> None:
        """Take a saved graph, unless it holds vectors that are no longer here."""
        slots = self.slots_of(graph.labels())
        if (slots >= 0).all():
            self.graph = graph
            self.linked.values[slots] = True

    def nearest(self, query: Array, wanted: Array, count: int) -> Array:
        """The slots nearest to `query` among those that the mask `wanted` allows."""
        size = int(np.count_nonzero(wanted))
        found = self._from_graph(query, wanted, size, count) if size > EXACT_UP_TO else None
        if found is None:
            slots = np.flatnonzero(wanted)
        else:
            slots = np.concatenate([found, np.flatnonzero(wanted & ~self.linked.values)])
        nearest: Array = slots[best(self.cosines(query, slots), count)]
        return nearest

    def _from_graph(self, query: Array, wanted: Array, size: int, count: int) -> Array | None:
        # Asking for more and filtering afterwards beats hnswlib's filter, which calls into Python.
        fetched = count * len(self) // size
        if self.graph is None or fetched > max(_MOST_FETCHED, 2 * count):
            return None
        for asked in (fetched + fetched // 2, 4 * fetched):
            slots = self.slots_of(self.graph.nearest(query, asked) or [])
            slots = slots[wanted[slots]]
            if len(slots) >= count:
                return slots[:count]
        return None
