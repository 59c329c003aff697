import json
from pathlib import Path

import pytest

from tests.support.upkeep import listed, refused


@pytest.fixture
def memd(home):
    return home.start(model=False)


def edit_by_hand(home, note_id, old, new):
    file = Path(home.call("get", id=note_id)["path"])
    head, _, tail = file.read_text().rpartition(old)
    file.write_text(head + new + tail)


def texts(home, note_id):
    return [version["text"] for version in home.call("history", id=note_id)["versions"]]


def test_the_last_twenty_versions_are_kept_whoever_made_them(memd):
    note_id = memd.remember("Draft 0.")
    for number in range(1, 25):
        if number % 2:
            edit_by_hand(memd, note_id, f"Draft {number - 1}.", f"Draft {number}.")
        else:
            memd.call("update", id=note_id, text=f"Draft {number}.")
    memd.call("update", id=note_id, pinned=True)
    assert texts(memd.restart(), note_id) == [f"Draft {number}." for number in range(24, 3, -1)]
    assert memd.call("get", id=note_id)["title"] == "Draft 24."
    assert "-Draft 23.\n  +Draft 24." in memd.run("memd", "history", note_id).stdout

    refused(memd, "not_found", "revert", id=note_id, number=4)
    assert memd.call("revert", id=note_id, number=5)["text"] == "Draft 4."
    assert memd.run("memd", "revert", note_id).returncode == 0
    assert texts(memd, note_id)[:3] == ["Draft 24.", "Draft 4.", "Draft 24."]


def test_an_edit_fails_if_the_text_changed_meanwhile(memd):
    note_id = memd.remember("Deploy on Tuesday.")
    version = memd.call("get", id=note_id)["version"]
    edit_by_hand(memd, note_id, "Tuesday", "Friday")
    refused(memd, "conflict", "update", id=note_id, text="Deploy on Monday.", if_version=version)
    refused(memd, "conflict", "revert", id=note_id, if_version=version)
    note = memd.call("get", id=note_id)
    assert note["text"] == "Deploy on Friday."
    assert memd.call("update", id=note_id, text="Never deploy.", if_version=note["version"])["text"] == "Never deploy."

    editor = memd.write("editor", f'#!/bin/sh\nmemd edit {note_id} Someone was faster.\necho "My words." > "$1"\n')
    editor.chmod(0o700)
    done = memd.run("memd", "edit", note_id, EDITOR=str(editor))
    assert (done.returncode, "My words." in done.stdout) == (1, True)
    assert texts(memd, note_id)[0] == "Someone was faster."


def test_an_edit_never_overwrites_a_private_passage_that_memd_did_not_keep(memd):
    file = memd.write(".brain/door.md", "The door code is <private>4711</private> for now.\n")
    memd.call("settle")
    (note_id,) = listed(memd)
    refused(memd, "conflict", "update", id=note_id, text="The door is open.")
    memd.call("update", id=note_id, tags=["office"])
    assert "<private>4711</private>" in file.read_text()


def test_a_deleted_file_comes_back_from_its_versions_with_its_fields(memd):
    note_id = memd.remember("Sign every commit.", kind="rule", title="Signing", tags=["git"], project="shop")
    before = memd.call("update", id=note_id, text="Sign every commit and tag.")
    Path(before["path"]).unlink()
    assert texts(memd, note_id) == ["Sign every commit and tag.", "Sign every commit."]
    memd.call("restore", id=note_id)
    assert memd.restart().call("get", id=note_id) == before


def test_brains_list_of_pins_follows_every_change_of_a_pin(home):
    def pins():
        listed = json.loads((home.brain / "pinned.json").read_text())["pins"]
        return {pin["id"]: pin["scope"] for pin in listed if pin["token_estimate"]}

    home.start(model=False)
    born, later = home.remember("Indent with tabs.", pinned=True), home.remember("Ship on Mondays.", project="shop")
    assert pins() == {born: "global"}
    home.call("update", id=later, pinned=True)
    home.call("update", id=born, pinned=False)
    assert pins() == {later: "project:shop"}
    home.call("forget", id=later)
    assert pins() == {}
    home.call("restore", id=later)
    assert pins() == {later: "project:shop"}

    damaged = home.write(".brain/pinned.json", "{half")
    assert home.call("update", id=born, pinned=True)["pinned"] and damaged.read_text() == "{half"
