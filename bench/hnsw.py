"""The graph against exact search, on the large store's own vectors and graph.

memd never deletes from its graph: it masks dead vectors until a rebuild. So churn is a mask here.
"""

from statistics import fmean, median

import numpy as np

from bench import model, stores, suites
from bench.measures import timed
from bench.report import SPEED_COLUMNS, at_least, ms, speed_row, table
from memd.config import Lanes
from memd.core.ranking.query import EMBEDDED_TOKENS
from memd.index.cache import IndexCache

_K = 10
_TIE = 1e-5  # a vector as near as the tenth is as good as the tenth


def measure(corpora, work):
    code, embedder = suites.code_corpus(corpora), model.embedder()
    with stores.filled(work, code.files, stores.LARGE) as daemon:
        pass  # it saves its graph as it stops
    cache = IndexCache(daemon.cache)
    vectors = cache.load_vectors(embedder.identity, embedder.dimension)
    vectors.adopt(cache.load_graph(vectors))
    if vectors.linked.values.mean() < 0.99:
        raise RuntimeError("the graph lacks vectors, so exact search would be compared with itself")
    texts = [query["query"] for query in (*code.queries, *code.unrelated)]
    texts += [note["related"][0] for _, notes, _ in suites.note_projects() for note in notes]
    queries = np.array([embedder.embed(text, EMBEDDED_TOKENS) for text in texts])
    cosines = np.nan_to_num(queries @ vectors.unit(np.arange(len(vectors))).T, nan=-1)  # a blank vector has none

    rows = []
    for name, alive in _masks(len(vectors)).items():
        tenths = np.array([np.partition(exact[alive], -_K)[-_K] for exact in cosines])
        good = alive & (cosines >= tenths[:, np.newaxis] - _TIE)
        recall, seconds = _recall(vectors, queries, alive, good, Lanes().meaning)
        source = f"{ms(seconds)} a query; {_recall(vectors, queries, alive, good, _K)[0]:.3f} if asked for only {_K}"
        rows.append(speed_row(f"recall@{_K}, {name}", recall, "{:.3f}", source, at_least(0.98)))
    remark = f"{len(texts)} prompts on {len(vectors):,} vectors, asking for {Lanes().meaning} as the daemon does."
    yield table("HNSW against exact search", SPEED_COLUMNS, rows, remark)


def _recall(vectors, queries, alive, good, asked):
    """The share of the exact ten that is found, and the median seconds."""
    runs = [timed(vectors.nearest, query, alive, asked) for query in queries]
    shares = [min(_K, np.count_nonzero(wanted[found])) / _K for wanted, (_, found) in zip(good, runs, strict=True)]
    return fmean(shares), median(seconds for seconds, _ in runs)


def _masks(size):
    """The earliest vectors dying takes whole subjects away, which is harder than a random share."""
    chance, position = np.random.default_rng(0).random(size), np.arange(size) / size
    masks = {"nothing dead": np.ones(size, bool)}
    for dead in (0.25, 0.75):
        masks[f"a random {dead:.0%} dead"] = chance >= dead
        masks[f"the first {dead:.0%} dead"] = position >= dead
    return masks
