"""A store that reads its vectors from their file, while it grows or another program changes that file."""

import os
import time

import pytest

from memd.api import methods
from memd.api.records import Remember
from memd.config import Model, Paths, Settings
from memd.engine.app import App
from memd.engine.handlers import call
from memd.engine.ingest import indexing


def settled_vectors(app):
    """Each passage's vector, once the background has nothing left to do."""
    while indexing.step(app, app.own):
        pass
    index = app.own.index
    codes = index.vectors.codes.take(index.slot.values)
    return dict(zip(index.catalog.digest.values.tolist(), map(bytes, codes), strict=True))


@pytest.fixture
def app(tmp_path, monkeypatch):
    for limit in ("index.vectors.HELD_UP_TO", "state.indexer.HELD_UP_TO", "state.indexer._HELD_WHEN_IDLE"):
        monkeypatch.setattr(f"memd.{limit}", 1)
    paths = Paths(tmp_path / "data", tmp_path / "cache", tmp_path / "brain", ())
    made = App(Settings(model=Model(reranker="none")), paths, time.time)
    made.embedder.get()
    for thing in ("bollard", "crane", "kiosk", "ladder", "lantern", "ramp", "slipway", "winch"):
        call(made, methods.REMEMBER, Remember(text=f"The {thing} needs paint.", project=thing))
    yield made
    made.own.database.close()


def cut_short(file):
    os.truncate(file, file.stat().st_size // 2)


def rotate(file):
    """As when another copy of the cache is written over it: every row is sound, and in another place."""
    data = file.read_bytes()
    file.write_bytes(data[len(data) // 2 :] + data[: len(data) // 2])
    os.utime(file, (1, 1))


@pytest.mark.parametrize("damage", [cut_short, rotate])
@pytest.mark.parametrize("then", ["nothing", "linking", "a rebuild", "a new note"])
def test_the_vectors_are_put_right_after_their_file_is_changed_in_place(app, tmp_path, monkeypatch, damage, then):
    expected = settled_vectors(app)
    assert app.own.index.vectors.codes.held == 0
    damage(*tmp_path.glob("cache/vectors/*.i8"))
    if then == "linking":
        monkeypatch.setattr("memd.index.search_index.GRAPH_FROM", 2)
    elif then == "a rebuild":
        app.own.indexer.rebuild()
    elif then == "a new note":
        call(app, methods.REMEMBER, Remember(text="Tickets are sold on board."))
    assert expected.items() <= settled_vectors(app).items()


def test_its_own_appends_are_not_taken_for_damage(app):
    settled_vectors(app)
    vectors = app.own.index.vectors
    call(app, methods.REMEMBER, Remember(text="Tickets are sold on board."))
    assert len(settled_vectors(app)) == 9 and app.own.index.vectors is vectors


def test_a_store_that_has_doubled_gets_a_new_graph_and_saves_it(app, monkeypatch):
    monkeypatch.setattr("memd.index.search_index.GRAPH_FROM", 2)
    populations = []
    for count in range(12):
        settled_vectors(app)
        app.own.indexer.save()
        saved = app.own.cache.load_graph(app.own.index.vectors)
        assert len(saved) == len(app.own.index.vectors.graph) == 8 + count
        populations.append(saved.projection.population)
        call(app, methods.REMEMBER, Remember(text=f"Berth {count} is free.", project=f"pier-{count}"))
    assert populations == [8] * 9 + [17] * 3
