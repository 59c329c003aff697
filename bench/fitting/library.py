"""Stores of any size, made by the product's own ingest and index, over one pool of cached vectors."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from memd.api import methods
from memd.api.records import Ingest
from memd.config import Model, Paths, Settings
from memd.core.index_keys import NO_VECTOR, indexed_passages, passage_digests
from memd.core.model import Message, Record, digest
from memd.core.ranking.evidence import Array
from memd.core.ranking.query import EMBEDDED_TOKENS, Query
from memd.engine.app import App
from memd.engine.handlers import call
from memd.engine.recall.calibration import scale_of
from memd.engine.request import Request
from memd.index.search_index import SearchIndex
from memd.index.vector_file import VectorFile
from memd.index.vectors import Vectors, quantised
from memd.state.viewer import Viewer


class Library:
    def __init__(self, scratch: Path, kept: Path, model: str) -> None:
        paths = Paths(scratch / "data", scratch / "cache", scratch / "brain", ())
        self._app = App(Settings(model=Model(embedding=model, threads=1)), paths, time.time)
        slot = self._app.embedder
        slot.prepare()
        if (embedder := slot.get()) is None:
            raise SystemExit(f"{model} is unavailable: {slot.fault}")
        self.embedder, self.scale = embedder, scale_of(self._app)
        self._vectors = Vectors(embedder.identity, embedder.dimension)
        self._file = VectorFile(kept / f"{embedder.identity}.vectors", embedder.dimension)
        for digests, codes in self._file.read():
            self._vectors.add(digests, codes)

    def ingested(self, corpus: Path) -> list[Message]:
        with self.viewing(corpus) as viewer:
            return list(viewer.all_messages())

    @contextmanager
    def viewing(self, corpus: Path) -> Iterator[Viewer]:
        name = f"{corpus.parent.name}/{corpus.name}"
        call(self._app, methods.INGEST, Ingest(paths=(str(corpus / "sessions"),), project="suite", namespace=name))
        with self._app.lease(name) as namespace:
            yield Request.unrestricted(self._app, namespace).viewer

    def index(self, records: Sequence[Record], *, only_turns: bool = False) -> SearchIndex:
        index = SearchIndex()
        index.attach(self._vectors)
        self.add(index, records, only_turns=only_turns)
        return index

    def add(self, index: SearchIndex, records: Sequence[Record], *, only_turns: bool = False) -> None:
        """With `only_turns`, what can't stand for a turn isn't embedded."""
        for record in records:
            if not (only_turns and getattr(record, "part", "") in ("narration", "command", "tool", "task", "summary")):
                texts = [text for _, text in indexed_passages(record)]
                for key, text in zip(passage_digests(texts), texts, strict=True):
                    if key != NO_VECTOR and self._vectors.slots_of([key])[0] < 0:
                        self._keep(key, self.embedder.embed_passage(text))
        index.add(records)

    def vector(self, query: Query) -> Array:
        key = int(digest("query", str(EMBEDDED_TOKENS), query.gist), 16) >> 1
        if self._vectors.slots_of([key])[0] < 0:
            self._keep(key, self.embedder.embed(query.gist, EMBEDDED_TOKENS))
        vector: Array = self._vectors.unit(self._vectors.slots_of([key]))[0]
        return vector

    def _keep(self, key: int, vector: Array) -> None:
        batch = np.array([key], np.int64), quantised(vector[np.newaxis])
        self._vectors.add(*batch)
        self._file.append(*batch)
