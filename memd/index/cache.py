"""The index on disk. Every file here can be deleted or damaged at any time; it is then rebuilt."""

import os
import re
import threading
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any
from zlib import crc32

import msgspec
import numpy as np

from memd import disk
from memd.core.index_keys import RECIPE
from memd.index import checksums
from memd.index.arrays import Array
from memd.index.codes import Codes
from memd.index.hnsw import SHAPE, Graph
from memd.index.projection import Projection
from memd.index.search_index import SearchIndex
from memd.index.vector_file import VectorFile
from memd.index.vectors import Vectors

_WORDS_STAMP = f"recipe:{RECIPE}"


class IndexCache:
    """The cache files of one index: its keywords, its vectors and their graph."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.vector_lock = threading.Lock()  # keeps an append from undoing an erasure
        self._words = folder / "words.npz"
        self._vectors = folder / "vectors"
        self._graph, self._projection = self._vectors / "graph.hnsw", self._vectors / "projection.npz"

    def load_words(self) -> SearchIndex:
        index = SearchIndex()
        if not checksums.intact(self._words, _WORDS_STAMP):
            with suppress(OSError):  # a cache that can't be changed can still be done without
                self.discard_words()
            return index
        with np.load(self._words) as arrays:
            names = msgspec.json.decode(arrays["names"].tobytes())
            index.catalog.restore(arrays, names)
            index.keywords.restore(arrays, names)
            index.mark = "".join(names.get("mark", ()))
        index.find_slots()
        return index

    def save_words(self, index: SearchIndex) -> None:
        """Save the catalog and the keywords. The caller keeps writers out."""
        state = index.catalog.state() | index.keywords.state() | {"mark": [index.mark]}
        names = {name: part for name, part in state.items() if isinstance(part, list)}
        arrays = {name: part for name, part in state.items() if not isinstance(part, list)}
        arrays["names"] = np.frombuffer(msgspec.json.encode(names), np.uint8)

        checksums.save(self._words, _WORDS_STAMP, partial(_write_arrays, arrays))

    def discard_words(self) -> None:
        checksums.discard(self._words)

    def load_vectors(self, model: str, dimension: int) -> Vectors:
        vectors = Vectors(model, dimension)
        file = self._file(vectors)
        if not os.path.isfile(file.path):
            with suppress(OSError):
                self.discard_vectors()  # another model's
        with suppress(OSError):
            vectors.load(file.reader())
        return vectors

    def load_graph(self, vectors: Vectors) -> Graph | None:
        if checksums.intact(self._projection, _projection_stamp(vectors)):
            with np.load(self._projection) as arrays:
                projection = Projection(arrays["mean"], arrays["directions"], int(arrays["population"]))
            if checksums.intact(self._graph, _graph_stamp(vectors, projection)):
                return Graph(projection, self._graph)
        with suppress(OSError):
            checksums.discard(self._graph)
        return None

    def append_vectors(self, vectors: Vectors, digests: Array, codes: Array) -> None:
        reader = vectors.codes.reader
        with nullcontext() if reader is None else reader.allowing_append():
            self._file(vectors).append(digests, codes)

    def save_graph(self, vectors: Vectors) -> None:
        """Save the HNSW graph. The caller keeps writers out."""
        if not self._file(vectors).path.is_file():
            self._file(vectors).replace(vectors.batches())
        if (graph := vectors.graph) is not None:
            arrays = graph.projection._asdict()
            checksums.save(self._projection, _projection_stamp(vectors), partial(_write_arrays, arrays))
            checksums.save(self._graph, _graph_stamp(vectors, graph.projection), graph.save)

    def codes_on_disk(self, vectors: Vectors) -> Codes:
        return vectors.codes_in(self._file(vectors).reader())

    def replace_vectors(self, vectors: Vectors) -> None:
        self.discard_vectors()
        self._file(vectors).replace(vectors.batches())

    def drop_unused_vectors(self, used: Array) -> None:
        """Keep only the vectors whose digest is in `used`. The graph holds copies, so it goes."""
        checksums.discard(self._graph)
        for path in self._vectors.glob("*"):
            if (named := re.fullmatch(r"\w+-(\d+)\.i8", path.name)) and path.is_file():
                VectorFile(path, int(named[1])).keep_only(used)
            else:
                disk.remove(path)

    def discard_vectors(self) -> None:
        disk.remove(self._vectors)

    def _file(self, vectors: Vectors) -> VectorFile:
        return VectorFile(self._vectors / f"{vectors.model}-{vectors.dimension}.i8", vectors.dimension)


def _projection_stamp(vectors: Vectors) -> str:
    return f"model:{vectors.model} fields:{','.join(Projection._fields)}"


def _graph_stamp(vectors: Vectors, projection: Projection) -> str:
    return f"model:{vectors.model} projection:{crc32(projection.directions.tobytes())} {SHAPE}"


def _write_arrays(arrays: Mapping[str, Any], path: Path) -> None:
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
