"""Erasing one string everywhere."""

import json
import shutil

import pytest

from memd_client import RemoteError
from tests.support.home import eventually

SECRET = "Plover-Tin9'Gate"


@pytest.fixture
def memd(home):
    home.write("memd/config.toml", '[sources]\ntranscripts = ["~/said"]\ndocuments = ["~/docs"]\n')
    home.write("docs/gate.md", f"# Gate {SECRET}\n\nThe side gate opens with {SECRET} at night.\n")
    say(home, "one", f"We decided to use {SECRET} for the boathouse.")
    home.write(".brain/yard/plover-tin9-gate.md", f"---\ntags: [locks]\n---\nThe yard takes {SECRET.upper()}.\r\n")
    return home.start(model=False)


def say(home, session, text):
    return home.write(f"said/{session}.jsonl", json.dumps({"session": session, "role": "user", "text": text}) + "\n")


def test_a_string_goes_from_everything_and_the_rest_stays(memd):
    (plain,) = memd.ids("yard", kind="note")
    note = memd.remember(f"The old shed lock is {SECRET} now.", tags=[SECRET, "shed"])
    memd.call("update", id=note, text=f"The shed lock is {SECRET} until May.")
    memd.call("forget", id=memd.remember(f"{SECRET} was on the whiteboard."))
    memd.hook("UserPromptSubmit", "live", memd.path, prompt=f"is {SECRET} still the code of the shed?")
    memd.hook("SessionEnd", "live", memd.path)
    memd.call("upkeep")
    plan = memd.call("erase_text", text=SECRET, dry_run=True)
    assert {note, plain} <= set(plan["ids"]) and memd.files_holding(SECRET)

    answer = memd.call("erase_text", text=SECRET)

    assert memd.files_holding("plover") == memd.files_holding("tin9") == []
    assert "left" not in answer and "plover" not in json.dumps([plan, answer]).lower()
    assert [place["path"] for place in answer["untouched"]] == [
        f"{memd.path}/said/one.jsonl",
        f"{memd.path}/docs/gate.md",
    ]
    assert memd.ids("yard", kind="note") == [plain]
    assert (memd.brain / "yard/erased.md").read_bytes().endswith(b"The yard takes ERASED.\r\n")
    assert memd.texts("shed", kind="note") == ["The shed lock is ERASED until May."]
    assert memd.texts("whiteboard", archived=True) == ["ERASED was on the whiteboard."]
    assert memd.texts("boathouse", kind="message") == ["We decided to use ERASED for the boathouse."]
    assert memd.call("status")["problems"] == []


def test_it_stays_out_when_its_sources_are_read_again_or_it_is_said_again(memd):
    memd.call("erase_text", text=SECRET)
    memd.stop()
    for file in memd.memd_home.glob("memd.db*"):
        file.unlink()
    say(memd, "two", f"Is {SECRET.lower()} for the jetty too?")
    memd.start()
    memd.remember(f"The slipway has {SECRET}.")
    memd.hook("UserPromptSubmit", "live", memd.path, prompt=f"does {SECRET} open the slipway?")
    memd.call("settle")
    assert memd.texts("jetty", kind="message") == ["Is ERASED for the jetty too?"]
    assert memd.texts("side gate", kind="document") == ["The side gate opens with ERASED at night."]
    assert memd.files_holding("plover") == []


def test_it_is_erased_from_a_database_that_was_put_back_and_a_folder_that_returns(memd):
    memd.stop()
    shutil.copy(memd.memd_home / "memd.db", memd.path / "old.db")
    memd.brain.rename(memd.path / "disk")
    memd.start()
    assert memd.call("erase_text", text=SECRET)["left"][0]["path"] == str(memd.brain)
    (memd.path / "disk").rename(memd.brain)
    memd.call("settle")
    eventually(lambda: not memd.files_holding("plover"))
    memd.stop()
    shutil.copy(memd.path / "old.db", memd.memd_home / "memd.db")
    memd.start()
    assert memd.files_holding(SECRET) == []


def test_short_common_and_structural_strings_are_refused(memd):
    memd.remember("Oars are in the loft.", project="rowing-club")
    reasons = {"Tin9": "fewer than 6", "the problem": "everyday", "strength": "format", "rowing-club": "project"}
    for text, reason in reasons.items():
        with pytest.raises(RemoteError, match=reason):
            memd.call("erase_text", text=text)


def test_the_command_shows_first_asks_and_names_what_is_left(memd):
    memd.write(".brain/scan.pdf", SECRET)
    declined = memd.run("memd", "erase", SECRET, stdin="n\n")
    assert declined.returncode and "messages: 1" in declined.stderr
    assert "--yes" in memd.run("memd", "erase", stdin=SECRET).stderr
    assert len(memd.files_holding(SECRET)) > 1
    done = memd.run("memd", "erase", "--yes", stdin=f"{SECRET}\n")
    assert f"Left in {memd.brain}/scan.pdf" in done.stderr and "one.jsonl" in done.stderr
    assert memd.files_holding(SECRET) == [memd.brain / "scan.pdf"]
