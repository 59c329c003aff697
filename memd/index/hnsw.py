"""The HNSW graph. This is the only file that touches hnswlib.

Rules: the caller holds one lock around every call, because adding or resizing during a query
crashes. A label is added once and never deleted or reused; stale nodes go when the graph is rebuilt.
"""

from pathlib import Path

import hnswlib
import numpy as np

from memd.index.arrays import Array

# Most prompts are far from everything stored, which is the hard case for a graph: with 16 links and
# a breadth of 128 it found only 92% of their ten nearest among 100,000.
_LINKS, _BUILD_BREADTH, SEARCH_BREADTH = 32, 200, 350
SHAPE = f"links:{_LINKS} breadth:{_BUILD_BREADTH}"


class Graph:
    """An HNSW graph, for approximate nearest-neighbour search."""

    def __init__(self, dimension: int, saved: Path | None = None) -> None:
        self._dimension = dimension
        self._index = hnswlib.Index(space="ip", dim=dimension)
        if saved:
            self._index.load_index(str(saved))
        else:
            self._index.init_index(1024, M=_LINKS, ef_construction=_BUILD_BREADTH)
        self._index.set_ef(SEARCH_BREADTH)  # which a saved file doesn't keep
        self._index.set_num_threads(1)

    def __len__(self) -> int:
        return int(self._index.get_current_count())

    def labels(self) -> list[int]:
        return list(self._index.get_ids_list())

    def add(self, label: int, vector: Array) -> None:
        if len(self) == self._index.get_max_elements():
            self._index.resize_index(len(self) + len(self) // 4)
        self._index.add_items(self._checked(vector), [label])

    def nearest(self, vector: Array, count: int) -> list[int] | None:
        """Labels, nearest first, or None if the graph can't reach that many."""
        try:
            labels, _ = self._index.knn_query(self._checked(vector), min(count, len(self)))
        except RuntimeError:
            return None
        return list(labels[0].tolist())

    def save(self, path: Path) -> None:
        self._index.save_index(str(path))  # which ignores write errors
        if not path.exists() or path.stat().st_size != self._index.index_file_size():
            raise OSError(f"the graph was not written whole to {path.parent}")

    def _checked(self, vector: Array) -> Array:
        if vector.shape != (self._dimension,) or not np.isfinite(vector).all() or not vector.any():
            raise ValueError("the graph takes only finite, non-zero vectors of its own dimension")
        return vector[np.newaxis]
