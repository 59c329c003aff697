"""Embedding never stalls a caller. These run in this process, where a test can stand in for slow background work."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from memd.api import methods
from memd.api.daemon import Settle
from memd.api.records import Ingest
from memd.config import Model, Settings, paths_for
from memd.engine.app import App
from memd.engine.handlers import call
from memd.engine.ingest import indexing
from tests.support.home import eventually

PATIENCE = 60


@pytest.fixture
def app():
    settings = Settings(model=Model(reranker="none"))
    made = App(settings, paths_for(settings), time.time)
    call(made, methods.SETTLE, Settle())
    yield made
    made.own.database.close()


def say(app, folder, count):
    file = folder / "said.jsonl"
    file.write_text("".join(f'{{"text": "Walrus number {number} eats clams."}}\n' for number in range(count)))
    call(app, methods.INGEST, Ingest(paths=[str(file)]))


@pytest.mark.parametrize("backlog", [0, 9])
def test_a_caller_with_nothing_to_gain_does_not_wait_for_the_background(app, tmp_path, backlog):
    say(app, tmp_path, backlog)
    with ThreadPoolExecutor() as pool, app.own.indexer._lock:
        pool.submit(app.own.indexer.catch_up, app.embedder.get(), 8, 2 * PATIENCE).result(PATIENCE)
    assert app.own.index.backlog() == backlog


def test_a_caller_that_waits_tells_the_background_and_then_embeds_what_is_left(app, tmp_path):
    say(app, tmp_path, 3)
    with ThreadPoolExecutor() as pool, app.own.indexer._lock:
        caller = pool.submit(app.own.indexer.catch_up, app.embedder.get(), 8, 2 * PATIENCE)
        eventually(app.own.indexer._awaited.is_set)
    caller.result()
    assert (app.own.index.backlog(), app.own.indexer._awaited.is_set()) == (0, False)


def test_a_caller_does_not_queue_behind_another_namespaces_embedding(app, tmp_path):
    say(app, tmp_path, 3)
    done = threading.Event()
    for _ in range(2):
        indexing._TWO_AT_ONCE.submit(done.wait)
    with ThreadPoolExecutor() as pool:
        try:
            pool.submit(app.own.indexer.catch_up, app.embedder.get(), 8, PATIENCE).result(PATIENCE)
        finally:
            done.set()
    assert app.own.index.backlog() == 0


def test_a_transcript_does_not_count_as_read_before_it_is_searchable(app, tmp_path):
    namespace = app.own
    with ThreadPoolExecutor() as pool, namespace.index.lock:
        reading = pool.submit(say, app, tmp_path, 3)
        eventually(lambda: namespace.database.read("SELECT 1 FROM messages"))
        with namespace.database.write():  # so the reader's commit is over
            assert not namespace.positions
    reading.result()
    assert (len(namespace.positions), namespace.index.tally().messages) == (1, 3)
