"""One piece of work that fails, or comes in the middle of another."""

import threading
from contextlib import contextmanager

import pytest

from memd.api import conversation, records
from memd.config import Model, Paths, Settings
from memd.engine.app import App
from memd.engine.forget.forget import forget
from memd.engine.ingest import fact_extraction
from memd.engine.ingest.transcripts import ingest
from memd.engine.notes.remember import remember
from memd.engine.prompt.auto_recall import auto_recall
from memd.engine.prompt.session_events import session_end
from memd.engine.recall.recall import recall
from memd.engine.upkeep import housekeeping, schedule
from memd.store import backups


@pytest.fixture
def memory(tmp_path):
    paths = Paths(tmp_path / "data", tmp_path / "cache", tmp_path / "brain", ())
    made = App(Settings(model=Model("none", "none")), paths, lambda: 1.8e9)
    yield made
    for space in made.open_spaces():
        space.database.close()


def test_a_bug_in_one_job_of_upkeep_stops_no_other(memory, monkeypatch):
    def fail(*_):
        raise KeyError("xylophone")

    remember(memory, records.Remember(text="Walruses eat clams.", namespace="ada"))
    monkeypatch.setattr(housekeeping, "write_usage_back", fail)
    with pytest.raises(KeyError):
        schedule.upkeep(memory)
    assert backups.exist(memory.space("ada").database)
    assert [problem.cause for problem in memory.own.problems["upkeep"]] == ["writing usage back failed: KeyError"]


def test_a_session_that_ends_during_a_purge_saves_no_purged_text(memory):
    note = remember(memory, records.Remember(text="The vault opens to xylophone."))
    auto_recall(memory, conversation.AutoRecall(session="talk", prompt="Why does the xylophone code fail?"))
    lock = memory.own.writing

    @contextmanager
    def behind_a_purge():
        memory.own.writing = lock
        forget(memory, records.Forget(id=note.id, purge=True))
        with lock:
            yield

    memory.own.writing = behind_a_purge()
    session_end(memory, conversation.OfSession(session="talk"))
    assert memory.own.notes == {}
    assert [file for file in memory.paths.brain.rglob("*.json") if "xylophone" in file.read_text()] == []


def test_a_recall_does_not_wait_out_a_long_write_to_read_new_facts(memory, tmp_path, monkeypatch):
    (file := tmp_path / "talk.jsonl").write_text('{"text": "We decided to use Redis for the cache."}\n')
    ingest(memory, records.Ingest(paths=(str(file),)))
    monkeypatch.setattr(fact_extraction, "_PATIENCE", 0)
    hits = []
    caller = threading.Thread(target=lambda: hits.extend(recall(memory, records.Recall(query="Redis")).hits))
    with memory.own.writing:
        caller.start()
        caller.join(60)
        assert [hit.kind for hit in hits] == ["message"]
    assert recall(memory, records.Recall(query="Redis", kind="fact")).hits
