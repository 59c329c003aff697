"""Upkeep of one namespace's search index, in short steps: embed, link into the graph, rebuild and save."""

from __future__ import annotations

import sqlite3
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from memd import disk
from memd.core.index_keys import indexed_text, message_key
from memd.core.model import Extract, Message, Problem
from memd.index.arrays import Array
from memd.index.catalog import State
from memd.index.search_index import SearchIndex
from memd.index.transformer import Embedder
from memd.index.vectors import HELD_UP_TO, quantised
from memd.store import extracts, messages, snapshot

if TYPE_CHECKING:
    from memd.state.namespace import Namespace

Map = Callable[[Callable[[str], Array], Iterable[str]], Iterable[Array]]
_STEP = 32  # passages
_LINK_STEP, _LINKED_AT_ONCE = 256, 8  # a prompt may have to wait for the second
_DEAD_SHARE = 0.25
_HELD_WHEN_IDLE = 5000  # vectors
_RECORDS_AT_ONCE = 2000


class Indexer:
    """Keeps a namespace's index equal to its records, and its cache files equal to the index."""

    def __init__(self, namespace: Namespace) -> None:
        self.holds_erased_text = False  # so the index must be rebuilt before it is saved
        self._namespace = namespace
        self._lock = threading.RLock()
        self._awaited = threading.Event()  # by a caller, so the lock's holder must not pause
        self._saved_revision: int | None = namespace.index.revision
        self._unreleased = 0  # vectors that their file lacked when it was last looked at
        self._saved_graph_size: int | None = None  # until the saved graph has been looked for

    def step(self, embedder: Embedder, pause: Callable[[], None], pool_map: Map, first: Callable[[str], bool]) -> bool:
        """Do a little of the background's work, starting with the `first` projects. False means that none waited."""
        if self._namespace.index.vectors is None or self._saved_graph_size is None:
            self._load_saved(embedder, pause)
            return True

        def vector_of(text: str) -> Array:
            if not self._awaited.is_set():
                pause()
            return embedder.embed_passage(text)

        def vectors_of(texts: Iterable[str]) -> Iterable[Array]:
            coming = pool_map(vector_of, texts)
            for at in range(0, len(unlinked), _LINKED_AT_ONCE):  # on this thread, while the pool works
                if self._awaited.is_set():
                    break
                pause()
                self._namespace.index.link(unlinked[at : at + _LINKED_AT_ONCE])
            return coming

        with self._lock:
            if self._reload_if_overwritten():
                return True
            if self._namespace.index.drop_outgrown_graph():
                self._saved_graph_size = 0
            unlinked = self._namespace.index.unlinked(_LINK_STEP)
            worked = bool(self._embed(_STEP, vectors_of, first) or len(unlinked))
            self._release_codes(HELD_UP_TO if worked else _HELD_WHEN_IDLE)
            return worked

    def catch_up(self, embedder: Embedder | None, most: int, patience: float) -> None:
        """Embed a small backlog at once, so that what was just written can be found by its meaning."""
        # Looked at first, since the background holds the lock nearly all the time while it has much to do.
        if embedder is None or (self._namespace.index.vectors is not None and not self._has_small_backlog(most)):
            return
        self._awaited.set()
        acquired = self._lock.acquire(timeout=patience)
        self._awaited.clear()
        if acquired:
            try:
                self._attach(embedder)
                if self._has_small_backlog(most):
                    # In the pool, a caller would queue behind another namespace's work, which pauses for that caller.
                    self._embed(most, lambda texts: map(embedder.embed_passage, texts))
            finally:
                self._lock.release()

    def compact(self) -> None:
        """Rebuild, once enough has been removed or edited to make that worth its cost."""
        index = self._namespace.index
        tally, unused = index.tally(), len(index.vectors) - int(index.live_slots().sum()) if index.vectors else 0
        if max(tally.dead_passages, unused) > max(200, _DEAD_SHARE * tally.passages):
            self.rebuild()

    def rebuild(self) -> None:
        """Make the index anew from the records, keeping the vectors still in use. The old one serves meanwhile."""
        namespace = self._namespace
        with self._lock:
            fresh = SearchIndex()
            self.sync_stored(fresh)
            self._reload_if_overwritten()  # or wrong vectors would be saved with sound checksums
            with namespace._lock:
                self.holds_erased_text = False
                self.sync_stored(fresh)  # what came or went since the first pass
                self.sync_notes(fresh)
                if (old := namespace.index.vectors) is not None:
                    fresh.attach(kept := old.only(fresh.live_digests()))
                    self._cached(lambda: namespace.cache.replace_vectors(kept))
                namespace.index, self._saved_revision, self._saved_graph_size = fresh, None, None
            self._unreleased = 0
            self._release_codes(-1)  # which also lets go of the old file

    def save(self, *, unsaved_share: float = 0.0) -> None:
        """Write the snapshots that a restart would otherwise have to make again."""
        namespace = self._namespace
        with self._lock, namespace._lock:
            index, saved = namespace.index, self._saved_graph_size
            stale = index.revision != self._saved_revision or not snapshot.is_current(namespace.database, index.mark)
            if stale:
                self.sync_stored(index)  # the next start takes the snapshot's word for it
            if self.holds_erased_text:
                return
            if stale and self._cached(self._save_words):
                self._saved_revision = index.revision
            if (vectors := index.vectors) is not None and vectors.graph is not None and saved is not None:
                size = len(vectors.graph)
                if size - saved > unsaved_share * size and self._cached(lambda: namespace.cache.save_graph(vectors)):
                    self._saved_graph_size = size

    def restate(self, ids: Sequence[str]) -> None:
        """Tell the index that these messages or extracts, with their facts, were moved, archived or restored."""
        database = self._namespace.database
        stored: list[Message | Extract] = [
            *messages.by_ids(database, ids),
            *extracts.by_ids(database, ids),
            *extracts.by_sources(database, ids),
        ]
        self._namespace.index.restate(list(map(State.of, stored)))

    def sync_stored(self, index: SearchIndex) -> None:
        """Make `index` hold exactly the stored messages and extracts."""
        database = self._namespace.database
        states = [State(message_key(row[0]), *row[1:]) for row in messages.states(database)]
        states += [State(*row) for row in extracts.states(database)]
        keys = np.array([state.key for state in states], np.int64)
        held = index.catalog.live_keys(notes=False)
        if len(stale := held[~np.isin(held, keys)]):
            index.remove(stale)
            self.holds_erased_text = True
        missing = keys[~np.isin(keys, held)].tolist()
        for at in range(0, len(missing), _RECORDS_AT_ONCE):
            index.add(self._namespace._records_by_key(missing[at : at + _RECORDS_AT_ONCE]).values())
        index.restate(states)

    def sync_notes(self, index: SearchIndex) -> None:
        held, notes = set(index.catalog.live_keys(notes=True).tolist()), self._namespace._snapshot.by_key
        index.add(note for key, note in notes.items() if key not in held)
        index.remove(list(held - notes.keys()))

    def _embed(
        self, count: int, vectors_of: Callable[[Iterable[str]], Iterable[Array]], first: Callable[[str], bool] = bool
    ) -> int:
        index, cache = self._namespace.index, self._namespace.cache
        waiting = index.unembedded(count, first)
        records = self._namespace._records_by_key(passage.key for passage in waiting) if waiting else {}
        texts = {one.digest: indexed_text(records[one.key], one.span) for one in waiting if one.key in records}
        if (found := list(vectors_of(texts.values()))) and (vectors := index.vectors) is not None:
            batch = np.array(list(texts), np.int64), quantised(np.array(found))
            index.add_vectors(*batch)
            with cache.vector_lock:
                if not self.holds_erased_text:
                    self._cached(lambda: cache.append_vectors(vectors, *batch))
        return len(waiting)

    def _release_codes(self, most_held: int) -> None:
        """Have a large store read its vectors from the file, once it holds more than this many that may be there."""
        index = self._namespace.index
        if (vectors := index.vectors) is None or (len(vectors) <= HELD_UP_TO and vectors.codes.reader is None):
            return
        if vectors.codes.held - self._unreleased > most_held:
            with suppress(OSError), self._namespace.cache.vector_lock:
                codes = self._namespace.cache.codes_on_disk(vectors)
                with index.lock:
                    vectors.codes = codes
            self._unreleased = vectors.codes.held

    def _save_words(self) -> None:
        namespace = self._namespace
        namespace.index.mark = snapshot.new_mark(namespace.database)
        namespace.cache.save_words(namespace.index)

    def _load_saved(self, embedder: Embedder, pause: Callable[[], None]) -> None:
        """Load the vectors, and in a later step the graph. Until then an exact scan answers, which starts sooner."""
        namespace = self._namespace
        if namespace.index.vectors is not None:
            pause()
        with self._lock:
            if (vectors := namespace.index.vectors) is None:
                self._attach(embedder)
            elif self._saved_graph_size is None:
                with namespace.cache.vector_lock:
                    graph = namespace.cache.load_graph(vectors)
                with namespace.index.lock:
                    vectors.adopt(graph)
                self._saved_graph_size = len(vectors.graph or ())

    def _has_small_backlog(self, most: int) -> bool:
        return 0 < self._namespace.index.backlog() <= most

    def _attach(self, embedder: Embedder) -> None:
        if self._namespace.index.vectors is None:
            self._load_vectors(embedder.identity, embedder.dimension)

    def _reload_if_overwritten(self) -> bool:
        """Load the vectors anew, checking each, if they are read from a file that another program has written to."""
        vectors = self._namespace.index.vectors
        if vectors is None or vectors.codes.reader is None or not vectors.codes.reader.is_overwritten:
            return False
        self._load_vectors(vectors.model, vectors.dimension)
        return True

    def _load_vectors(self, model: str, dimension: int) -> None:
        namespace = self._namespace
        with namespace.cache.vector_lock:  # an erasure rewrites these files
            vectors = namespace.cache.load_vectors(model, dimension)
        namespace.index.attach(vectors)
        self._unreleased, self._saved_graph_size = 0, None

    def _cached(self, write: Callable[[], None]) -> bool:
        """Write a cache file. A failure costs time at the next start, and nothing else."""
        try:
            write()
        except (OSError, sqlite3.Error) as error:
            cause = f"could not write: {disk.cause(error)}"
            self._namespace.report("cache", [Problem(str(self._namespace.cache.folder), cause)])
            return False
        self._namespace.report("cache", [])
        return True
