"""Another program rewrites index.json while memd does."""

import json
import os
import threading
import time

import pytest

from memd.sources.brain import atomic_swap
from memd.sources.brain.json_files import JsonFile
from tests.support.sample_brain import listed, markdown, problems


def write(file, content, in_place):
    """Returns whether the file was still there at the end."""
    target = file if in_place else file.with_name("index.json.tmp.0a0a0a0a")
    text = json.dumps(content, indent=2)
    with target.open("w") as opened:
        opened.write(text[:100])
        opened.flush()
        time.sleep(0.002)  # long enough to be caught halfway
        opened.write(text[100:])
        was_there = os.fstat(opened.fileno()).st_nlink > 0
    if not in_place:
        target.replace(file)
    return was_there


@pytest.mark.parametrize(("in_place", "can_exchange"), [(False, True), (True, True), (True, False)])
def test_a_write_between_memds_last_check_and_its_rename_is_kept(tmp_path, monkeypatch, in_place, can_exchange):
    file, exchange, raced = JsonFile(tmp_path / "index.json"), atomic_swap.exchange, []
    file.path.write_text('{"memories": {}}')

    def late(one, other):
        if not raced:
            raced.append(write(file.path, {"memories": {"theirs": {}}}, in_place))
        return can_exchange and exchange(one, other)

    monkeypatch.setattr(atomic_swap, "exchange", late)
    file.update(lambda index: index["memories"].update(ours={}))
    assert json.loads(file.path.read_text())["memories"].keys() == {"ours", "theirs"}
    assert list(tmp_path.iterdir()) == [file.path]


@pytest.mark.parametrize("in_place", [False, True])
def test_neither_side_loses_a_note_to_a_writer_that_takes_no_care(home, in_place):
    home.use_sample_brain().start(model=False)
    index, theirs, done = home.brain / "index.json", [], threading.Event()

    def memorize():
        while not done.wait(0.01):
            note_id = f"mem_20260101_{len(theirs):06x}"
            home.write(f".brain/family/{note_id}.md", markdown(f"Theirs {note_id}.", id=note_id))
            content = json.loads(index.read_text())
            content["memories"][note_id] = {"title": note_id, "path": f"family/{note_id}.md"}
            # A writer that stalls through memd's whole swap writes to a deleted file, which nobody can read.
            while not write(index, content, in_place):
                pass
            theirs.append(note_id)

    (other := threading.Thread(target=memorize)).start()
    try:
        ours = [home.call("remember", text=f"Ours, number {number * 7919}.")["id"] for number in range(20)]
        assert other.is_alive()
    finally:
        done.set()
        other.join()
    home.call("settle")
    assert {*ours, *theirs} <= listed(home).keys() == json.loads(index.read_text())["memories"].keys()
    assert problems(home) == []


def test_an_index_from_a_stale_copy_undoes_no_change(home):
    home.start(model=False)
    tagged, forgotten, purged = (home.remember(text) for text in ("Moss is soft.", "Ivy climbs.", "Quokkas hop."))
    stale = (index := home.brain / "index.json").read_text()
    home.call("update", id=tagged, tags=["garden"])
    home.call("forget", id=forgotten)
    home.call("forget", id=purged, purge=True)
    index.write_text(stale)
    home.call("settle")
    assert {key: entry["tags"] for key, entry in json.loads(index.read_text())["memories"].items()} == {
        tagged: ["garden"]
    }
    assert {key: note["tags"] for key, note in listed(home).items()} == {tagged: ["garden"]}
    assert home.files_holding("quokka") == []
