"""Embedding never stalls a caller. These run in this process, where a test can stand in for slow background work."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from memd.api.base import Nothing
from memd.api.records import Ingest
from memd.config import Model, Settings, paths_for
from memd.engine.app import App
from memd.engine.health import settle
from memd.engine.ingest import indexing
from memd.engine.ingest.transcripts import ingest
from tests.support.home import eventually

PATIENCE = 60


@pytest.fixture
def memory():
    settings = Settings(model=Model(reranker="none"))
    made = App(settings, paths_for(settings), time.time)
    settle(made, Nothing())
    yield made
    made.own.database.close()


def say(memory, folder, count):
    file = folder / "said.jsonl"
    file.write_text("".join(f'{{"text": "Walrus number {number} eats clams."}}\n' for number in range(count)))
    ingest(memory, Ingest(paths=[str(file)]))


@pytest.mark.parametrize("backlog", [0, 9])
def test_a_caller_with_nothing_to_gain_does_not_wait_for_the_background(memory, tmp_path, backlog):
    say(memory, tmp_path, backlog)
    with ThreadPoolExecutor() as pool, memory.own.embedding:
        pool.submit(indexing.catch_up, memory, memory.own, 8, 2 * PATIENCE).result(PATIENCE)
    assert memory.own.index.backlog() == backlog


def test_a_caller_that_waits_tells_the_background_and_then_embeds_what_is_left(memory, tmp_path):
    say(memory, tmp_path, 3)
    with ThreadPoolExecutor() as pool, memory.own.embedding:
        caller = pool.submit(indexing.catch_up, memory, memory.own, 8, 2 * PATIENCE)
        eventually(memory.own.embedding_awaited.is_set)
    caller.result()
    assert (memory.own.index.backlog(), memory.own.embedding_awaited.is_set()) == (0, False)


def test_a_caller_does_not_queue_behind_another_namespaces_embedding(memory, tmp_path):
    say(memory, tmp_path, 3)
    done = threading.Event()
    for _ in range(2):
        indexing._TWO_AT_ONCE.submit(done.wait)
    with ThreadPoolExecutor() as pool:
        try:
            pool.submit(indexing.catch_up, memory, memory.own, 8, PATIENCE).result(PATIENCE)
        finally:
            done.set()
    assert memory.own.index.backlog() == 0


def test_a_transcript_does_not_count_as_read_before_it_is_searchable(memory, tmp_path):
    space = memory.own
    with ThreadPoolExecutor() as pool, space.index.lock:
        reading = pool.submit(say, memory, tmp_path, 3)
        eventually(lambda: space.database.read("SELECT 1 FROM messages"))
        with space.database.write():  # so the reader's commit is over
            assert not space.positions
    reading.result()
    assert (len(space.positions), space.index.tally().messages) == (1, 3)
