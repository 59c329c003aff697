"""The HNSW graph. This is the only file that touches hnswlib.

Rules: the caller holds one lock around every call, because adding or resizing during a query
crashes. A label is added once and never deleted or reused; stale nodes go when the graph is rebuilt.
"""

from pathlib import Path

import hnswlib
import numpy as np

from memd.index.arrays import Array
from memd.index.projection import WIDTH, Projection

# Most prompts are far from everything stored, which is the hard case for a graph. A broad search costs time, where
# more links would cost memory.
_LINKS, _BUILD_BREADTH, SEARCH_BREADTH = 16, 160, 1000
SHAPE = f"links:{_LINKS} breadth:{_BUILD_BREADTH} width:{WIDTH}"


class Graph:
    """An HNSW graph of projected vectors, for approximate nearest-neighbour search."""

    def __init__(self, projection: Projection, saved: Path | None = None) -> None:
        self.projection = projection
        self._index = hnswlib.Index(space="ip", dim=projection.directions.shape[1])
        if saved:
            self._index.load_index(str(saved))
        else:
            self._index.init_index(1024, M=_LINKS, ef_construction=_BUILD_BREADTH)
        self._index.set_ef(SEARCH_BREADTH)  # which a saved file doesn't keep
        self._index.set_num_threads(1)

    def __len__(self) -> int:
        return int(self._index.get_current_count())

    def labels(self) -> Array:
        return np.array(self._index.get_ids_list(), np.int64)

    def add(self, labels: Array, vectors: Array) -> None:
        if (size := len(self) + len(labels)) > self._index.get_max_elements():
            self._index.resize_index(size + size // 8)
        self._index.add_items(self.projection.of_stored(self._checked(vectors)), labels)

    def nearest(self, vector: Array, count: int) -> Array | None:
        """Labels, nearest first, or None if the graph can't reach that many."""
        try:
            labels, _ = self._index.knn_query(
                self.projection.of_query(self._checked(vector[np.newaxis])), min(count, len(self))
            )
        except RuntimeError:
            return None
        return np.asarray(labels[0], np.int64)

    def save(self, path: Path) -> None:
        self._index.save_index(str(path))  # which ignores write errors
        if not path.exists() or path.stat().st_size != self._index.index_file_size():
            raise OSError(f"the graph was not written whole to {path.parent}")

    def _checked(self, vectors: Array) -> Array:
        if vectors.shape[1:] != self.projection.mean.shape or not (np.isfinite(vectors).all() and vectors.any(1).all()):
            raise ValueError("the graph takes only finite, non-zero vectors of its own dimension")
        return vectors
