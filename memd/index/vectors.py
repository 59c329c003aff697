"""One model's vectors: one for each distinct text, at a byte a dimension.

A narrow scope is searched exactly. A wide one takes candidates from the graph, which holds only a projection, and
scores them exactly, with whatever isn't in the graph yet. A text that the model can't read has a blank vector, all
zeros: it has no cosine, is near to nothing, and stays out of the graph.
"""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager

import numpy as np

from memd.index.arrays import Array, GrowingArray, Numbering, best
from memd.index.codes import Codes
from memd.index.hnsw import SEARCH_BREADTH, Graph
from memd.index.projection import Projection
from memd.index.vector_file import RowReader

EXACT_UP_TO = 6000  # vectors; about where scanning them costs as much as the graph
_NARROWEST_SHARE = 0.06  # of all vectors; the graph would mostly visit others
_FEWEST_FROM_A_WALK = 150
HELD_UP_TO = 20_000  # vectors; a larger store reads them from its file
_SAMPLE = 4000  # vectors, to fit the projection on
_REFITTED_BELOW = 60_000  # vectors; a projection fitted among more is kept, since a new graph takes minutes
_SCAN_STEP = 512  # vectors; as floats they still fit the CPU's cache
_WALKER = ThreadPoolExecutor(1, "graph")

Walk = Future[Array | None]


def quantised(vectors: Array) -> Array:
    peaks = np.abs(vectors).max(axis=1, keepdims=True)
    codes: Array = np.rint(vectors * (127 / np.where(peaks > 0, peaks, 1))).astype(np.int8)
    return codes


class Vectors:
    """The quantised vectors and their HNSW graph, searched exactly or through the graph."""

    def __init__(self, model: str, dimension: int) -> None:
        self.model = model
        self.dimension = dimension
        self.codes = Codes(dimension)
        self.linked = GrowingArray(bool)  # or blank, and so never to be linked
        self.readable = GrowingArray(bool)  # not blank
        self.graph: Graph | None = None
        self._slots = Numbering()  # of the digests
        self._scales = GrowingArray(np.float32)

    def __len__(self) -> int:
        return len(self._slots)

    def add(self, digests: Array, codes: Array, rows: Array | None = None) -> None:
        fresh = self._slots.add(digests)
        codes = codes[fresh]
        self.codes.extend(codes, None if rows is None else rows[fresh])
        squares = np.einsum("ij,ij->i", codes, codes, dtype=np.int32)
        self._add_scales(1 / np.sqrt(np.where(squares > 0, squares, np.nan)))

    def load(self, reader: RowReader) -> None:
        large = len(reader) > HELD_UP_TO
        self.codes.reader = reader if large else None
        for digests, codes, rows in reader.sound_rows():
            self.add(digests, codes, rows if large else None)

    def codes_in(self, reader: RowReader) -> Codes:
        """The same codes, read from this file as far as it has them. The caller keeps writers out."""
        rows = np.full(len(self) + 1, -1, np.int32)  # the spare place takes the -1s
        for digests, _, numbers in reader.sound_rows():
            rows[self.slots_of(digests)] = numbers
        slots = np.flatnonzero(rows[:-1] >= 0)
        return self.codes.in_file(reader, slots, rows[slots])

    def batches(self) -> Iterator[tuple[Array, Array]]:
        """All digests, with their codes."""
        for at in range(0, len(self), _SCAN_STEP):
            slots = np.arange(at, min(at + _SCAN_STEP, len(self)))
            yield self._slots.keys.values[slots], self.codes.take(slots)

    def only(self, digests: Array) -> "Vectors":
        """A copy with just these vectors, and no graph yet."""
        kept, slots = Vectors(self.model, self.dimension), np.flatnonzero(np.isin(self._slots.keys.values, digests))
        kept._slots.add(self._slots.keys.values[slots])
        kept._add_scales(self._scales.values[slots])
        kept.codes = self.codes.only(slots)
        return kept

    def slots_of(self, digests: Array | list[int]) -> Array:
        """Each digest's slot; -1 for a text that has no vector yet."""
        return self._slots.find(digests)

    def unit(self, slots: Array) -> Array:
        vectors: Array = self.codes.take(slots) * self._scales.values[slots, np.newaxis]
        return vectors

    def cosines(self, query: Array, slots: Array) -> Array:
        """Each slot's cosine with `query`; NaN for a blank vector."""
        products = np.empty(len(slots), np.float32)
        for at in range(0, len(slots), _SCAN_STEP):
            step = slice(at, at + _SCAN_STEP)
            products[step] = self.codes.take(slots[step]).astype(np.float32) @ query
        cosines: Array = products * self._scales.values[slots]
        return cosines

    def link(self, slots: Array) -> None:
        if self.graph is None:
            readable = np.flatnonzero(self.readable.values)
            self.graph = Graph(Projection.fitted(self.unit(readable[:: 1 + len(readable) // _SAMPLE]), len(self)))
        self.graph.add(self._slots.keys.values[slots], self.unit(slots))
        self.linked.values[slots] = True

    def drop_outgrown_graph(self) -> bool:
        """Drop a graph whose projection was fitted on less than half of the vectors: it finds fewer of the others."""
        if self.graph is None or self.graph.projection.population >= min(_REFITTED_BELOW, len(self) / 2):
            return False
        self.graph = None
        self.linked.values[:] = ~self.readable.values
        return True

    def adopt(self, graph: Graph | None) -> None:
        """Take a saved graph, unless it holds vectors that are no longer here."""
        if graph is not None and ((slots := self.slots_of(graph.labels())) >= 0).all():
            self.graph = graph
            self.linked.values[slots] = True

    @contextmanager
    def walking(self, query: Array, wanted: int) -> Iterator[Walk | None]:
        """Start on the graph in another thread, if a scope of about this size needs it.

        hnswlib lets go of the interpreter's lock, so the caller can match words meanwhile.
        """
        if self.graph is None or not self._is_wide(wanted):
            yield None
            return
        walk = _WALKER.submit(self.graph.nearest, query, self._breadth(wanted))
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

    def _add_scales(self, scales: Array) -> None:
        self._scales.extend(scales)
        self.linked.extend(np.isnan(scales))
        self.readable.extend(~np.isnan(scales))

    def _is_wide(self, wanted: int) -> bool:
        return wanted > max(EXACT_UP_TO, _NARROWEST_SHARE * len(self))

    def _breadth(self, wanted: int) -> int:
        """How many to ask the graph for: more, the more of them a scope will leave out."""
        return int(SEARCH_BREADTH * np.clip((len(self) / wanted) ** 0.6, 1, 2.5))

    def _from_graph(self, query: Array, wanted: Array, count: int, walk: Walk | None) -> Array | None:
        if self.graph is None or not self._is_wide(size := int(np.count_nonzero(wanted))):
            return None
        # Asking for more and filtering afterwards beats hnswlib's filter, which calls into Python.
        for asked in (first := self._breadth(size), 4 * SEARCH_BREADTH):
            labels = walk.result() if walk and asked == first else self.graph.nearest(query, asked)
            slots = self.slots_of([] if labels is None else labels)
            # The graph's order is rough, so it must give many more than are wanted.
            if len(slots := slots[wanted[slots]]) >= max(2 * count, _FEWEST_FROM_A_WALK):
                return slots[:SEARCH_BREADTH]
        return None
