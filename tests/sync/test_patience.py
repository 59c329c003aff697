import time

from memd.config import Model, Paths, Settings
from memd.engine.app import App
from memd.state.reconcile import QUIET_BEFORE_MENDING, reconcile_notes


def test_work_that_nobody_asked_for_writes_nothing_until_the_folder_is_quiet(home, monkeypatch):
    paths = Paths(home.path / "data", home.path / "cache", home.use_sample_brain().brain, ())
    space = App(Settings(model=Model("none", "none")), paths, time.time).own
    index = home.brain / "index.json"
    index.write_text(f'<<<<<<< HEAD\n{index.read_text()}=======\n{{"memories": {{}}}}\n>>>>>>> theirs\n')
    written, known = index.stat().st_ctime_ns, set(space.notes)
    for seconds, mended in ((0.5, False), (QUIET_BEFORE_MENDING + 0.5, True)):
        monkeypatch.setattr(time, "time_ns", lambda seconds=seconds: written + int(seconds * 1e9))
        reconcile_notes(space, time.time(), patient=True)
        assert ("<<<<<<<" not in index.read_text(), set(space.notes)) == (mended, known)
    space.database.close()
