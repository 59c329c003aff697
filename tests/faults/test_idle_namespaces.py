import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from memd.config import Model, Paths, Settings
from memd.engine.app import App
from memd.engine.upkeep.store_monitor import close_idle_namespaces
from memd.state.registry import IDLE_AFTER, MOST_OPEN
from tests.support.home import eventually
from tests.support.sample_brain import listed

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")


def open_namespaces(home):
    found = set()
    for descriptor in Path(f"/proc/{home.process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            if "namespaces" in (file := descriptor.readlink()).parts:
                found.add(file.parent.name)
    return found


@on_linux
def test_namespaces_are_closed_when_many_or_idle_and_lose_nothing(home):
    def use(name):
        note_id = home.call("remember", text=f"Walrus of {name}.", namespace=name)["id"]
        home.call("observe_memory_usage", memory_ids=[note_id], namespace=name)  # which is saved only later
        return note_id

    home.start(model=False)
    names = [f"user{number}" for number in range(MOST_OPEN + 12)]
    with ThreadPoolExecutor(4) as pool:
        notes = dict(zip(names, pool.map(use, names), strict=True))
    eventually(lambda: len(open_namespaces(home)) == MOST_OPEN)
    home.advance(IDLE_AFTER)
    home.call("upkeep")  # which opens each, and must not keep it open
    eventually(lambda: not open_namespaces(home))
    home.call("settle")  # likewise
    assert len(open_namespaces(home)) <= 1  # a background job may be visiting one
    for name, note_id in notes.items():
        assert home.ids("walrus", namespace=name) == [note_id]
        assert listed(home, namespace=name)[note_id]["use_count"] == 1
    assert "level=error" not in home.log()


def test_a_namespace_stays_open_for_as_long_as_a_caller_holds_it(tmp_path):
    now = 1e9
    paths = Paths(tmp_path / "data", tmp_path / "cache", tmp_path / "brain", ())
    app = App(Settings(model=Model("none", "none")), paths, lambda: now)
    with app.lease("ada", create=True) as held:
        now += 2 * IDLE_AFTER
        close_idle_namespaces(app)
        held.usage.count("prompts")
        held.flush()
        held.usage.count("prompts")
    close_idle_namespaces(app)
    assert list(app.open_namespaces()) == [app.own]
    with app.lease("ada") as again:
        assert again.usage.counters["prompts"] == 2
    for namespace in app.open_namespaces():
        namespace.database.close()
