"""One piece of work that fails, or comes in the middle of another."""

import errno
import threading

import pytest

from memd.api import conversation, daemon, methods, records
from memd.config import Paths, current_settings
from memd.engine.app import App
from memd.engine.handlers import call
from memd.engine.ingest import fact_extraction
from memd.engine.upkeep import housekeeping, schedule
from memd.store import backups, counters
from tests.support.engine import viewer


@pytest.fixture
def app(tmp_path, monkeypatch):
    for model in ("EMBEDDING", "RERANKER"):
        monkeypatch.setenv(f"MEMD_MODEL_{model}", "none")
    paths = Paths(tmp_path / "data", tmp_path / "cache", tmp_path / "brain", ())
    made = App(current_settings(), paths, lambda: 1.8e9)
    yield made
    for namespace in made.open_namespaces():
        namespace.database.close()


def test_a_bug_in_one_job_of_upkeep_stops_no_other(app, monkeypatch):
    def fail(*_):
        raise KeyError("xylophone")

    call(app, methods.REMEMBER, records.Remember(text="Walruses eat clams.", namespace="ada"))
    monkeypatch.setattr(housekeeping, "write_usage_back", fail)
    with pytest.raises(KeyError):
        schedule.upkeep(app)
    with app.lease("ada") as namespace:
        assert backups.exist(namespace.database)
    assert [problem.cause for problem in app.own.problems["upkeep"]] == ["writing usage back failed: KeyError"]


def test_a_session_that_ends_during_a_purge_saves_no_purged_text(app):
    note = call(app, methods.REMEMBER, records.Remember(text="The vault opens to xylophone."))
    call(app, methods.AUTO_RECALL, conversation.AutoRecall(session="talk", prompt="Why does the xylophone code fail?"))

    def behind_a_purge(**options):
        del app.own.write
        call(app, methods.FORGET, records.Forget(id=note.id, purge=True))
        return app.own.write(**options)

    app.own.write = behind_a_purge
    call(app, methods.SESSION_END, conversation.OfSession(session="talk"))
    assert viewer(app).notes() == []
    assert [file for file in app.paths.brain.rglob("*.json") if "xylophone" in file.read_text()] == []


def test_a_recall_does_not_wait_out_a_long_write_to_read_new_facts(app, tmp_path, monkeypatch):
    (file := tmp_path / "talk.jsonl").write_text('{"text": "We decided to use Redis for the cache."}\n')
    call(app, methods.INGEST, records.Ingest(paths=(str(file),)))
    monkeypatch.setattr(fact_extraction, "_PATIENCE", 0)
    hits = []
    caller = threading.Thread(target=lambda: hits.extend(call(app, methods.RECALL, records.Recall(query="Redis")).hits))
    with app.own.write():
        caller.start()
        caller.join(60)
        assert [hit.kind for hit in hits] == ["message"]
    assert call(app, methods.RECALL, records.Recall(query="Redis", kind="fact")).hits


def test_a_deferred_write_that_always_fails_is_reported_and_holds_up_no_other(app):
    def fail(_):
        raise KeyError("xylophone")

    walrus = records.Remember(text="Walruses eat clams.")
    first = call(app, methods.REMEMBER, walrus)
    app.own.defer(fail)
    app.own.defer(lambda write: write.execute("INSERT INTO no_such_table VALUES (1)"))
    app.own.usage.count("prompts")
    assert call(app, methods.REMEMBER, walrus).id == first.id
    assert (app.own.has_deferred(), counters.load(app.own.database)["prompts"]) == (False, 1)
    (problem,) = call(app, methods.STATUS, daemon.Status()).problems
    assert "dropped" in problem.cause and "xylophone" not in problem.cause


def test_a_deferred_write_waits_out_a_storage_fault(app):
    faults = [OSError(errno.ENOSPC, "full")]

    def write_once_there_is_room(write):
        if faults:
            raise faults.pop()
        counters.save(write, "prompts", 7)

    app.own.defer(write_once_there_is_room)
    with pytest.raises(OSError):
        app.own.flush()
    app.own.flush()
    assert counters.load(app.own.database)["prompts"] == 7


def test_what_a_failed_write_has_changed_is_published(app):
    note = call(app, methods.REMEMBER, records.Remember(text="Walruses eat clams."))
    with pytest.raises(KeyError), app.own.write() as writer:
        writer.edit_note(viewer(app).note(note.id), {"tags": ["sea"]})
        assert viewer(app).note(note.id).tags == ()
        raise KeyError
    assert viewer(app).note(note.id).tags == ("sea",)
