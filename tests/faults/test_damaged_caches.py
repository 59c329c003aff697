import os

from tests.support.home import eventually
from tests.support.sample_brain import problems


def truncate(file):
    os.truncate(file, file.stat().st_size // 2)


def flip_a_bit(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 0x10
    file.write_bytes(content)


def empty(file):
    os.truncate(file, 0)


def put_a_folder(file):
    file.unlink()
    (file / "inside").mkdir(parents=True)


def test_the_same_records_come_back_whichever_cache_file_is_damaged(home):
    def state():
        queries = ("message broker", "cache eviction", "walrus 7")
        return [set(home.ids(query, limit=3)) for query in queries], home.call("status")["index"], problems(home)

    home.use_sample_brain().write_session("s", *(f"Walrus {number}" for number in range(500)))
    home.start()
    expected, cache = state(), home.memd_home / "cache"
    assert expected[1]["in_graph"] > 500
    home.stop()
    (vectors,) = cache.glob("vectors/*.i8")
    # A file and its seal are damaged apart, and so are the vectors and the graph that copies them.
    rounds = (
        [cache / "words.npz", vectors],
        [cache / "words.npz.seal", cache / "vectors/graph.hnsw"],
        [cache / "vectors/graph.hnsw.seal"],
        [cache / "vectors/projection.npz"],
        [cache / "vectors/projection.npz.seal"],
    )
    for damage in (truncate, flip_a_bit, empty, put_a_folder):
        for files in rounds:
            assert {file for file in cache.rglob("*") if file.is_file()} == {file for some in rounds for file in some}
            for file in files:
                damage(file)
            home.start()
            assert state() == expected, (damage.__name__, files)
            assert home.stop() == 0
    assert "level=error" not in home.log()


def test_a_purge_gets_past_folders_in_the_place_of_cache_files(home):
    note_id = home.start(model=False).remember("The vault opens to xylophone.")
    for name in ("words.npz/inside", "vectors/model-384.i8/inside", "vectors/graph.hnsw/inside"):
        home.write(f"memd/cache/{name}", "xylophone")
    home.call("forget", id=note_id, purge=True)
    assert home.files_holding("xylophone") == []
    eventually(lambda: problems(home) == [])
