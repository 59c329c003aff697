import os

import numpy as np
import pytest

from memd.index.arrays import best
from memd.index.cache import IndexCache
from memd.index.hnsw import Graph
from memd.index.projection import Projection
from memd.index.vectors import EXACT_UP_TO, Vectors, quantised

SIZE, DIMENSION = 2 * EXACT_UP_TO, 128


def clustered(count, seed):
    centres, random = np.random.default_rng(0).normal(size=(60, DIMENSION)), np.random.default_rng(seed)
    points = centres[random.integers(60, size=count)] + random.normal(size=(count, DIMENSION))
    return (points / np.linalg.norm(points, axis=1, keepdims=True)).astype(np.float32)


@pytest.fixture(scope="module")
def vectors():
    made = Vectors("model", DIMENSION)
    made.add(np.arange(SIZE) * 7, quantised(clustered(SIZE, 1)))
    made.link(np.arange(SIZE - 500))  # the newest aren't in the graph yet
    return made


def share_found(vectors, wanted):
    slots, found = np.flatnonzero(wanted), []
    for query in clustered(50, 2):
        exact = slots[np.argsort(-(vectors.unit(slots) @ query))[:10]]
        nearest = vectors.nearest(query, wanted, 10)
        assert wanted[nearest].all()
        found.append(np.isin(exact, nearest).mean())
    return np.mean(found)


@pytest.mark.parametrize("share_in_scope", [1.0, 0.7, 0.4, 0.01])
def test_search_agrees_with_an_exact_scan_however_much_is_removed_or_out_of_scope(vectors, share_in_scope):
    assert share_found(vectors, np.random.default_rng(3).random(SIZE) < share_in_scope) >= 0.98


def test_a_saved_graph_is_used_only_while_it_is_sound(vectors, tmp_path):
    cache, everything = IndexCache(tmp_path), np.ones(SIZE, bool)
    cache.save_graph(vectors)
    loaded = cache.load_vectors("model", DIMENSION)
    loaded.adopt(cache.load_graph(loaded))
    assert len(loaded.graph) == len(vectors.graph)
    assert share_found(loaded, everything) >= 0.98
    with (tmp_path / "vectors/graph.hnsw").open("r+b") as file:
        file.seek(10_000)
        file.write(np.random.default_rng(4).bytes(4096))
    loaded = cache.load_vectors("model", DIMENSION)
    loaded.adopt(cache.load_graph(loaded))
    assert loaded.graph is None
    assert share_found(loaded, everything) >= 0.98


@pytest.mark.parametrize("vector", [np.ones(4), np.zeros(8), np.full(8, np.nan)])
def test_the_graph_refuses_vectors_that_would_corrupt_it(vector):
    with pytest.raises(ValueError, match="finite, non-zero"):
        Graph(Projection.fitted(np.eye(8), 8)).add(np.array([1]), vector[np.newaxis])


def test_a_large_store_reads_its_vectors_from_the_file_whatever_becomes_of_it(vectors, tmp_path, monkeypatch):
    monkeypatch.setattr("memd.index.vectors.HELD_UP_TO", 100)
    cache, slots = IndexCache(tmp_path), np.random.default_rng(5).integers(SIZE, size=900)
    cache.replace_vectors(vectors)
    loaded = cache.load_vectors("model", DIMENSION)
    assert loaded.codes.held == 0 and (loaded.unit(slots) == vectors.unit(slots)).all()

    new = quantised(clustered(2, 6))
    loaded.add(np.array([1, 2]), new)
    cache.append_vectors(loaded, np.array([2]), new[1:])
    loaded.codes = cache.codes_on_disk(loaded)
    assert loaded.codes.held == 1 and (loaded.codes.take(loaded.slots_of([1, 2])) == new).all()

    kept = loaded.only(np.array([1, 2, 70]))
    (file,) = (tmp_path / "vectors").glob("*.i8")
    os.truncate(file, file.stat().st_size // 2)
    cache.discard_vectors()
    assert (kept.unit(kept.slots_of([70])) == vectors.unit(np.array([10]))).all()
    assert kept.codes.take(kept.slots_of([1, 2])).any(axis=1).tolist() == [True, False]


def test_a_blank_vector_has_no_cosine_is_near_to_nothing_and_awaits_no_link():
    points = clustered(6, 1)
    points[::2] = 0
    made = Vectors("model", DIMENSION)
    made.add(np.arange(6), quantised(points))
    cosines = made.cosines(points[1], np.arange(6))
    assert np.isnan(cosines).tolist() == made.linked.values.tolist() == [True, False] * 3
    assert sorted(made.nearest(points[1], np.ones(6, bool), 5)) == [1, 3, 5]
    assert best(cosines, 1).tolist() == [1]
