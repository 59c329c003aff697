"""After a purge no file holds its text, or the answer says which does."""

import json
from datetime import UTC, datetime

import pytest

from tests.support.home import eventually
from tests.support.repository import Repository

WORDS = "Marramgrass is the name of the bid."


@pytest.fixture
def memd(home):
    home.write("memd/config.toml", '[sources]\ntranscripts = ["~/said"]\ndocuments = ["~/docs"]\n')
    for folder in ("said", "docs", "quay"):
        (home.path / folder).mkdir()
    return home.start(model=False)


def say(home, session, *texts, ago=100):
    stamp = datetime.fromtimestamp(home.now - ago, UTC).isoformat()
    shared = {"type": "user", "sessionId": session, "timestamp": stamp, "cwd": str(home.path / "quay")}
    lines = ({**shared, "uuid": text[:5], "message": {"role": "user", "content": text}} for text in texts)
    file = home.write(f"said/{session}.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
    home.call("settle")
    return file


def put(home, path, text):
    file = home.write(path, text)
    home.call("settle")
    return file


def purge_best(home):
    return home.call("forget", id=home.ids("marramgrass")[0], purge=True)


def test_a_session_goes_also_where_its_fork_was_read_first(memd):
    say(memd, "fork", WORDS, "Carry on with the tender.")
    parent = say(memd, "parent", WORDS)
    answer = memd.call("forget", session="parent", purge=True)
    assert memd.files_holding("marramgrass") == []
    assert str(parent) in [place["path"] for place in answer["untouched"]]
    assert memd.texts("tender", kind="message") == ["Carry on with the tender."]


def test_a_note_goes_with_the_versions_of_its_earlier_name(memd):
    put(memd, ".brain/old.md", WORDS).unlink()
    put(memd, ".brain/new.md", f"{WORDS} It is due in June.")
    assert "left" not in purge_best(memd)
    assert memd.files_holding("marramgrass") == []


def test_a_documents_lines_stay_out_when_an_edit_moves_them(memd):
    put(memd, "docs/bid.md", f"# Bid\n{WORDS}\n")
    purge_best(memd)
    put(memd, "docs/bid.md", f"# Bid\nSee below.\n# Name\nChosen in March.\n{WORDS}\n")
    assert memd.files_holding("marramgrass") == []
    assert memd.texts("chosen in March") == ["Chosen in March."]


def test_a_damaged_file_and_a_stray_copy_are_named(memd):
    memd.hook("UserPromptSubmit", "live", memd.path, prompt=WORDS)
    memd.hook("SessionEnd", "live", memd.path)
    contexts = memd.brain / "contexts.json"
    eventually(contexts.exists)
    put(memd, ".brain/contexts.json", contexts.read_text()[:-4])
    stray = put(memd, ".brain/.trash/bid.txt", WORDS)
    shown = memd.run("memd", "forget", "--session", "live", "--purge").stderr
    assert f"Left in {contexts}" in shown and f"Left in {stray}" in shown


def test_a_copy_that_was_shared_is_named(memd):
    folder = str(Repository(memd).folder)
    note = memd.remember(WORDS, project=folder)
    path = memd.call("share", id=note, cwd=folder)["path"]
    assert [place["path"] for place in memd.call("forget", id=note, purge=True)["untouched"]] == [path]


def test_a_purge_is_finished_when_the_folder_returns(memd):
    put(memd, ".brain/bid.md", WORDS)
    (note,) = memd.ids("marramgrass")
    memd.brain.rename(memd.path / "disk")
    memd.brain.mkdir()
    assert memd.call("forget", id=note, purge=True)["left"][0]["path"] == str(memd.brain)
    memd.brain.rename(memd.path / "mount point")
    (memd.path / "disk").rename(memd.brain)
    memd.call("settle")
    assert memd.texts("marramgrass") == []
    eventually(lambda: not memd.files_holding("marramgrass"))


def test_a_purge_under_a_clock_that_is_ahead_does_not_stop_recording(memd):
    say(memd, "before", WORDS)
    memd.advance(days=30)
    memd.call("forget", project=str(memd.path / "quay"), purge=True)
    memd.advance(days=-30)
    say(memd, "after", "The crane comes on Monday.", ago=5)
    say(memd, "older", "Never read before the purge.", ago=500)
    assert [one["text"] for one in memd.call("list", kind="message")["records"]] == ["The crane comes on Monday."]
