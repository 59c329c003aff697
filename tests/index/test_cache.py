import random
import shutil
import signal

from tests.support.home import FIXTURES


def test_recall_is_the_same_after_the_caches_are_damaged_stale_or_deleted(home):
    def answers():
        return [set(home.ids(query, limit=3)) for query in ("message broker", "cache eviction", "walrus 7 clams")]

    def holed(data):
        middle = len(data) // 2
        return data[:middle] + random.Random(0).randbytes(64) + data[middle + 64 :]

    cache = home.use_sample_brain().memd_home / "cache"
    home.start().stop()
    stale = shutil.copytree(cache, home.path / "stale")
    home.write_session("s", *(f"Walrus {number} ate clams." for number in range(500)))
    home.start().call("ingest", paths=[str(FIXTURES / "claude-code")])
    home.call("settle")
    expected, state = answers(), home.call("status")["index"]
    assert state["in_graph"] > 500
    for damage in (holed, lambda data: data[: len(data) // 2]):
        home.stop()
        files = [file for file in cache.rglob("*") if file.is_file() and file.suffix != ".seal"]
        assert {file.suffix for file in files} == {".npz", ".i8", ".hnsw"}
        for file in files:
            file.write_bytes(damage(file.read_bytes()))
        home.start()
        assert (answers(), home.call("status")["index"]) == (expected, state)
    home.stop(signal.SIGKILL)
    shutil.copytree(stale, cache, dirs_exist_ok=True)
    home.start()
    shutil.rmtree(cache)
    assert answers() == expected
    assert home.stop() == 0
