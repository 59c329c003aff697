"""The index's background work: read for facts, embed, link into the graph, rebuild and save, in short steps."""

import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from memd import disk
from memd.core.index_keys import indexed_text
from memd.core.model import Problem
from memd.engine.app import App
from memd.engine.ingest import fact_extraction
from memd.engine.priority import lower_priority
from memd.index.arrays import Array
from memd.index.search_index import SearchIndex
from memd.index.transformer import Embedder
from memd.index.vectors import quantised
from memd.state.namespace import Namespace
from memd.store import snapshot

_STEP = 32  # passages
_LINK_STEP = 128
_DEAD_SHARE = 0.25
# One text alone leaves a core idle between the model's layers.
_TWO_AT_ONCE = ThreadPoolExecutor(2, "embedding", lower_priority)


def step(memory: App, space: Namespace) -> bool:
    """Do a little of what is waiting. False means that nothing was."""
    if space.holds_erased_text:
        rebuild(space)
        return True
    read = fact_extraction.step(memory, space)
    embedder = memory.embedder.loaded
    if embedder is None:
        return read
    if space.index.vectors is None or space.saved_graph_size is None:
        _load_saved(memory, space, embedder)
        return True
    with space.embedding:
        unlinked = space.index.unlinked(_LINK_STEP)
        link = partial(_link, memory, space, unlinked)
        embedded = embed(memory, space, embedder, _STEP, politely=True, meanwhile=link)
    return bool(read or embedded or unlinked)


def _link(memory: App, space: Namespace, slots: list[int]) -> None:
    for slot in slots:
        if space.embedding_awaited.is_set():
            break
        memory.foreground.step_aside()
        space.index.link(slot)


def catch_up(memory: App, space: Namespace, most: int, patience: float) -> None:
    """Embed a small backlog at once, so that what was just written can be found by its meaning."""
    embedder = memory.embedder.get()
    # Looked at first, since the background holds the lock nearly all the time while it has much to do.
    if embedder is None or (space.index.vectors is not None and not _has_small_backlog(space, most)):
        return
    space.embedding_awaited.set()
    acquired = space.embedding.acquire(timeout=patience)
    space.embedding_awaited.clear()
    if acquired:
        try:
            _attach(space, embedder)
            if _has_small_backlog(space, most):
                embed(memory, space, embedder, most, politely=False)
        finally:
            space.embedding.release()


def embed(
    memory: App,
    space: Namespace,
    embedder: Embedder,
    count: int,
    *,
    politely: bool,
    meanwhile: Callable[[], None] = lambda: None,
) -> int:
    """The caller holds `space.embedding`. `meanwhile` runs on this thread while the pool works."""
    _attach(space, embedder)
    waiting = space.index.unembedded(count)
    records = space.records_by_key(passage.key for passage in waiting) if waiting else {}
    texts = {found.digest: indexed_text(records[found.key], found.span) for found in waiting if found.key in records}

    def vector_of(text: str) -> Array:
        if politely and not space.embedding_awaited.is_set():
            memory.foreground.step_aside()
        return embedder.embed(text)

    # In the pool, a caller would queue behind another namespace's work, which pauses for that very caller.
    pooled = politely and memory.settings.model.threads > 1
    coming = _TWO_AT_ONCE.map(vector_of, texts.values()) if pooled else map(vector_of, texts.values())
    meanwhile()
    if (found := list(coming)) and (vectors := space.index.vectors) is not None:
        batch = np.array(list(texts), np.int64), quantised(np.array(found))
        space.index.add_vectors(*batch)
        with space.cache.vector_lock:
            if not space.holds_erased_text:
                _cached(space, lambda: space.cache.append_vectors(vectors, *batch))
    return len(waiting)


def compact(space: Namespace) -> None:
    """Rebuild, once enough has been removed or edited to make that worth its cost."""
    tally, vectors = space.index.tally(), space.index.vectors
    unused = len(vectors) - int(space.index.live_slots().sum()) if vectors else 0
    if max(tally.dead_passages, unused) > max(200, _DEAD_SHARE * tally.passages):
        rebuild(space)


def rebuild(space: Namespace) -> None:
    """Make the index anew from the records, keeping the vectors still in use. The old one serves meanwhile."""
    with space.embedding:
        fresh = SearchIndex()
        space.sync_stored(fresh)
        with space.writing:
            space.holds_erased_text = False
            space.sync_stored(fresh)  # what came or went since the first pass
            space.sync_notes(fresh)
            if (old := space.index.vectors) is not None:
                fresh.attach(kept := old.only(fresh.live_digests()))
                _cached(space, lambda: space.cache.replace_vectors(kept))
            space.index, space.saved_revision, space.saved_graph_size = fresh, None, None


def save(space: Namespace, *, unsaved_share: float = 0.0) -> None:
    """Write the snapshots that a restart would otherwise have to make again."""
    with space.embedding, space.writing:
        index = space.index
        if stale := index.revision != space.saved_revision or not snapshot.is_current(space.database, index.mark):
            space.sync_stored(index)  # the next start takes the snapshot's word for it
        if space.holds_erased_text:
            return
        if stale and _cached(space, lambda: _save_words(space)):
            space.saved_revision = index.revision
        if (vectors := index.vectors) is not None and vectors.graph is not None and space.saved_graph_size is not None:
            size = len(vectors.graph)
            due = size - space.saved_graph_size > unsaved_share * size
            if due and _cached(space, lambda: space.cache.save_graph(vectors)):
                space.saved_graph_size = size


def _save_words(space: Namespace) -> None:
    space.index.mark = snapshot.new_mark(space.database)
    space.cache.save_words(space.index)


def _load_saved(memory: App, space: Namespace, embedder: Embedder) -> None:
    """The vectors, and in a later step the graph: until then an exact scan answers, which is sooner after a start."""
    if space.index.vectors is not None:
        memory.foreground.step_aside()
    with space.embedding:
        if (vectors := space.index.vectors) is None:
            _attach(space, embedder)
        elif space.saved_graph_size is None:
            with space.cache.vector_lock:
                graph = space.cache.load_graph(vectors)
            with space.index.lock:
                vectors.adopt(graph)
            space.saved_graph_size = len(vectors.graph or ())


def _has_small_backlog(space: Namespace, most: int) -> bool:
    return 0 < space.index.backlog() <= most


def _attach(space: Namespace, embedder: Embedder) -> None:
    if space.index.vectors is None:
        with space.cache.vector_lock:  # an erasure rewrites these files
            vectors = space.cache.load_vectors(embedder.identity, embedder.dimension)
        space.index.attach(vectors)


def _cached(space: Namespace, write: Callable[[], None]) -> bool:
    """A cache that can't be written costs time at the next start, and nothing else."""
    try:
        write()
    except (OSError, sqlite3.Error) as error:
        space.problems["cache"] = [Problem(str(space.cache.folder), f"could not write: {disk.cause(error)}")]
        return False
    space.problems.pop("cache", None)
    return True
