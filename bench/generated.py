"""The huge store: the large one, topped up with texts and vectors that are generated from its own.

Each new text is a filler message's words in another order, and its vector is that message's with noise. So word
counts and the vectors' clusters are like real ones, and nothing has to be embedded.
"""

import json
import random
import shutil
from contextlib import contextmanager
from itertools import compress, cycle, islice

import numpy as np

from bench import filler, model, stores
from bench.daemon import Daemon
from bench.stores import LARGE, PROJECT
from memd.core.index_keys import passage_digest
from memd.core.text.sanitize import clean
from memd.index.cache import IndexCache
from memd.index.vectors import quantised

HUGE = 1_000_000
_PER_FILE, _PER_SESSION = 10_000, 50
_NOISE = 0.8  # in length, beside a unit vector: a cosine of 0.78 with its parent


@contextmanager
def huge_store(work, transcripts):
    """A settled daemon. The first run builds the graph, which takes ten minutes."""
    folder, made = stores.folder_of(work, HUGE), work / "generated"
    if not (made / "complete").exists():
        with stores.filled(work, transcripts, LARGE) as large:
            pass
        generate(work, large.cache, folder / "memd" / "cache", made)
    with Daemon(folder, MEMD_UPKEEP_MAX_MESSAGES="0") as daemon:
        stores.fill(daemon, work, transcripts, LARGE)
        daemon.ingest([made], PROJECT)
        daemon.settle()
        yield daemon


def write_shuffled(path, lines, first, order):
    """A session file of new messages, numbered from `first`. Returns their texts."""
    texts = [clean(" ".join(order.sample(words := line["text"].split(), len(words)))) for line in lines]
    with path.open("w") as file:
        for at, (line, text) in enumerate(zip(lines, texts, strict=True), first):
            session = f"generated-{at // _PER_SESSION}"
            print(json.dumps(line | {"session": session, "id": str(at), "text": text}), file=file)
    return texts


def generate(work, large_cache, huge_cache, made):
    for folder in (huge_cache, made):
        shutil.rmtree(folder, ignore_errors=True)
    made.mkdir()
    shutil.copytree(large_cache / "vectors", huge_cache / "vectors")
    cache, embedder = IndexCache(huge_cache), model.embedder()
    vectors = cache.load_vectors(embedder.identity, embedder.dimension)
    vectors.adopt(cache.load_graph(vectors))
    lines = filler.lines(work / "filler", LARGE)
    slots = vectors.slots_of([passage_digest(line["text"]) for line in lines])
    parents = cycle(list(compress(lines, (slots >= 0) & vectors.readable.values[slots])))
    order, noise = random.Random(0), np.random.default_rng(0)
    for first in range(LARGE, HUGE, _PER_FILE):
        batch = list(islice(parents, _PER_FILE))
        texts = write_shuffled(made / f"{first}.jsonl", batch, first, order)
        near = vectors.unit(vectors.slots_of([passage_digest(line["text"]) for line in batch]))
        near += noise.normal(0, _NOISE / embedder.dimension**0.5, near.shape)
        added = np.array(list(map(passage_digest, texts)), np.int64), quantised(near)
        vectors.add(*added)
        cache.append_vectors(vectors, *added)
    for slots in np.array_split(np.flatnonzero(~vectors.linked.values), 100):
        vectors.link(slots)
    cache.save_graph(vectors)
    (made / "complete").touch()
