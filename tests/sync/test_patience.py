import time

from memd.config import Model, Paths, Settings
from memd.engine.app import App
from memd.state.namespace import QUIET_BEFORE_REPAIR
from tests.support.engine import viewer


def test_work_that_nobody_asked_for_writes_nothing_until_the_folder_is_quiet(home, monkeypatch):
    paths = Paths(home.path / "data", home.path / "cache", home.use_sample_brain().brain, ())
    app = App(Settings(model=Model("none", "none")), paths, time.time)
    namespace = app.own
    index = home.brain / "index.json"
    index.write_text(f'<<<<<<< HEAD\n{index.read_text()}=======\n{{"memories": {{}}}}\n>>>>>>> theirs\n')
    written, known = index.stat().st_ctime_ns, {note.id for note in viewer(app).notes()}
    for seconds, mended in ((0.5, False), (QUIET_BEFORE_REPAIR + 0.5, True)):
        monkeypatch.setattr(time, "time_ns", lambda seconds=seconds: written + int(seconds * 1e9))
        namespace.rescan(patient=True)
        assert ("<<<<<<<" not in index.read_text(), {note.id for note in viewer(app).notes()}) == (mended, known)
    namespace.database.close()
