"""Work on many notes is done once, and not once for each. These count calls, since times would vary."""

import json
import time
from collections import Counter

import pytest

from memd.api import methods
from memd.api.records import Forget, Remember
from memd.api.upkeep import Restore
from memd.config import Model, Paths, Settings
from memd.engine.app import App
from memd.engine.handlers import call
from memd.sources.brain import json_files
from memd.sources.brain.folder import BrainFolder


@pytest.fixture
def app(tmp_path):
    paths = Paths(tmp_path / "data", tmp_path / "cache", tmp_path / "brain", ())
    made = App(Settings(model=Model("none", "none")), paths, time.time)
    for number in range(12):
        call(made, methods.REMEMBER, Remember(text=f"Pier {number} has a bollard.", project="ferry"))
    yield made
    made.own.database.close()


def test_a_whole_project_costs_one_write_of_each_index(app, monkeypatch):
    writes, swapping = Counter(), json_files.swapping
    monkeypatch.setattr(json_files, "swapping", lambda path, *rest: writes.update([path]) or swapping(path, *rest))
    for method, params, left in (
        (methods.FORGET, Forget(project="ferry"), 0),
        (methods.RESTORE, Restore(project="ferry"), 12),
        (methods.FORGET, Forget(project="ferry", purge=True), 0),
    ):
        writes.clear()
        call(app, method, params)
        assert set(writes.values()) == {1}
        assert len(json.loads(app.own.brain.index.path.read_text())["memories"]) == left


def test_a_new_note_needs_no_survey_and_leaves_what_a_survey_would(app, monkeypatch):
    app.own.rescan()
    with monkeypatch.context() as patch:
        patch.delattr(BrainFolder, "survey")
        made = call(app, methods.REMEMBER, Remember(text='The café says "memories": {\n  }', tags=("tea",)))
        app.own.rescan()
    index = json.loads(text := app.own.brain.index.path.read_text())
    assert text == json.dumps(index, indent=2, ensure_ascii=False) + "\n"
    assert (index["memory_count"], list(index["memories"])[-1]) == (13, made.id)
    survey = BrainFolder(app.paths.brain).survey(app.own.locations)
    assert (survey.notes, survey.to_list) == (app.own._snapshot.by_id, set())
