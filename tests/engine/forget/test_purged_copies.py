"""A purge, and the copies that sync tools leave beside a note."""

from pathlib import Path

import pytest

from memd_client import RemoteError
from tests.support.home import eventually
from tests.support.upkeep import listed

SECRET = "The vault opens to xylophone."
COPIES = ["{} 2.md", "{} 2 (1).md", "{}.sync-conflict-20260214-090000-ABCDEFG.md", "{} (conflicted copy).md"]


def note_with_secret(home, author):
    home.start(model=False)
    if author == "memd":
        home.remember(SECRET)
    else:
        home.write(".brain/plan.md", f"{SECRET}\n")
        home.call("settle")
    (note,) = listed(home).values()
    return note["id"], Path(note["path"])


def copy(file, name, more=""):
    made = file.with_name(name.format(file.stem))
    made.write_text(file.read_text() + more)
    return made


@pytest.mark.parametrize("state", ["live", "archived", "edited"])
@pytest.mark.parametrize("author", ["memd", "user"])
def test_copies_that_add_nothing_go_with_their_note(home, author, state):
    note_id, file = note_with_secret(home, author)
    for name in COPIES[2:] if state == "edited" else COPIES:
        copy(file, name)
    if state == "archived":
        home.call("forget", id=note_id)
    elif state == "edited":
        home.call("update", id=note_id, text="The vault has a new code.")
    assert home.call("forget", id=note_id, purge=True) == {"action": "purged", "count": 1, "id": note_id}
    home.call("settle")
    assert listed(home) == {} and home.files_holding("xylophone") == []


@pytest.mark.parametrize("author", ["memd", "user"])
def test_copies_with_words_of_their_own_stay_and_are_named(home, author):
    note_id, file = note_with_secret(home, author)
    edited = [copy(file, name, f"Ada has spare key {number}.\n") for number, name in enumerate(COPIES)]
    (unrelated := file.with_name(f"{file.stem} 3.md")).write_text("Walruses eat clams.\n")
    before = {kept: kept.read_text() for kept in (*edited, unrelated)}
    done = home.run("memd", "forget", "--purge", note_id)
    assert done.returncode == 0 and not file.exists()
    assert {kept: kept.read_text() for kept in before} == before
    assert [kept for kept in before if f"Kept {kept}:" in done.stderr] == edited


def test_copies_are_told_apart_by_their_private_passages_too(home):
    file = home.write(".brain/plan.md", "The code is <private>xylophone</private>.\n")
    same, other = copy(file, COPIES[2]), file.with_name("plan (conflicted copy).md")
    other.write_text("The code is <private>marimba</private>.\n")
    (note_id,) = listed(home.start(model=False))
    assert home.call("forget", id=note_id, purge=True)["copies_kept"] == [str(other)]
    assert other.exists() and not same.exists()


def test_a_purge_that_is_finished_later_spares_the_same_copies(home):
    note_id, file = note_with_secret(home, "memd")
    same, edited = copy(file, COPIES[2]), copy(file, COPIES[0], "Ada has the spare key.\n")
    erasures = home.write(".brain/_erased.json", "not JSON")
    with pytest.raises(RemoteError, match=f"unfinished.*{edited.name}"):
        home.call("forget", id=note_id, purge=True)
    home.stop()
    erasures.unlink()
    home.start()
    eventually(lambda: home.files_holding("xylophone") == [edited])
    assert not same.exists() and listed(home) == {}
