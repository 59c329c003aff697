"""Turns that a later one takes back, turns marked as outdated, and files that have changed since."""

import os
import re
import subprocess

import pytest

from memd_client import RemoteError
from tests.engine.prompt.test_turn_recall import AGAIN, ANSWERED, ASKED, agent, session
from tests.support.home import DAY
from tests.support.transcripts import Claude, ingest

CHOSE = "Let's draw the route maps with Leaflet."
BUILT = "The route maps now use Leaflet. To add a route map, call drawRoute in web/maps.js with the two harbours."
ASK = "add a route map for the night crossing"


def headings(block):
    return re.findall(r"^\[(\w+) · [\d-]+(?: · (.*))?\]$", block, re.MULTILINE)


@pytest.fixture
def maps(memd):
    ingest(memd, session(memd, "chose", 20).user(CHOSE).edits("web/maps.js").says(BUILT))
    return memd


@pytest.mark.parametrize(
    "words", ["leaflet is too slow on phones. scrap it, go with deck.gl", "use deck.gl instead of Leaflet"]
)
def test_a_reversed_choice_comes_behind_the_turn_that_replaced_it(maps, words):
    ingest(maps, session(maps, "later", 5).user(words).edits("web/maps.js").says("Leaflet is out; deck.gl draws now."))
    block = agent(maps).ask(ASK)
    (later, _), (_, remark) = headings(block)
    assert remark == f"replaced by {later}" and block.index("deck.gl draws") < block.index(CHOSE)


def test_an_unclear_reversal_gives_both_in_order(maps):
    ingest(maps, session(maps, "later", 5).user("we might drop leaflet some day").says("There are other libraries."))
    block = agent(maps).ask(ASK)
    (_, remark), (later, _) = headings(block)
    assert remark == f"may not hold: see {later}" and block.index(BUILT) < block.index("might drop")


@pytest.mark.parametrize(
    "words",
    [
        "don't remove leaflet, just upgrade it",
        "remove the zoom buttons from leaflet",
        "remove the leaflet debug overlay",
    ],
)
def test_later_work_on_the_same_thing_replaces_nothing(maps, words):
    ingest(maps, session(maps, "later", 5).user(words).edits("web/maps.js").says("Done, Leaflet is updated."))
    block = agent(maps).ask(ASK)
    assert BUILT in block and not any(remark for _, remark in headings(block))


def test_a_reversal_in_another_project_counts_for_nothing(maps):
    other = Claude(maps.path / "said/other.jsonl", "other", maps.path / "bakery", maps.now - DAY)
    ingest(maps, other.user("that is wrong, we dropped leaflet").says("Noted."))
    assert "dropped" not in (block := agent(maps).ask(ASK)) and BUILT in block


def test_a_fix_that_failed_leads_to_the_last_attempt(memd):
    said = session(memd, "tides", 9).user(ASKED).says("I escaped the apostrophe, so the tide table import is fixed.")
    said.user("that didnt work").says("I doubled the quotes.").user("same error").says("The csv module cured it.")
    ingest(memd, said.user("now the footer").says("The footer is blue."))
    block = agent(memd).ask(AGAIN)
    assert block.index("csv module cured it") < block.index("replaced by") and "footer" not in block


def test_a_question_whose_answer_was_corrected_gets_the_correction(maps):
    said = session(maps, "asked", 3).user("which map library is it").says("Leaflet, as far as I recall.")
    ingest(maps, said.user("thats outdated, its deck.gl these days").says("Noted."))
    assert "deck.gl" in agent(maps).ask("which map library is it")


def test_an_echo_does_not_outrank_the_reversal_before_it(maps):
    reversing = session(maps, "later", 9).user("replace leaflet with deck.gl").edits("web/maps.js")
    echo = session(maps, "echo", 2).user("how do I add a route map for a crossing?").says("Draw it with Leaflet.")
    ingest(maps, reversing.says("Leaflet is out."), echo)
    maps.call("forget", session="chose")
    block = agent(maps).ask(ASK)
    assert block.index("deck.gl") < block.index("may not hold") < block.index("Draw it with Leaflet")


def test_a_turn_marked_as_outdated_is_not_given_until_the_mark_is_taken_back(maps):
    holder = agent(maps, "holder")
    ((turn, _),) = headings(holder.ask(ASK))
    reply = maps.call("recall", query="drawRoute")["hits"][0]["id"]
    assert "is marked as outdated" in holder.run("memd", "outdated", reply)
    assert holder.ask("ok").count("given earlier, is no longer current") == 1

    maps.restart()
    ingest(maps, maps.path / "said")
    assert "Leaflet" not in agent(maps, "a").start() + agent(maps, "a").ask(ASK)
    assert "Leaflet" not in agent(maps, "b").ask("what did we decide about route maps?")
    assert maps.call("recall", query="drawRoute")["hits"][0]["outdated"]
    maps.call("export", path=str(maps.path / "all.jsonl"))
    maps.call("import", path=str(maps.path / "all.jsonl"), namespace="copy")
    assert maps.call("get", id=reply, namespace="copy")["outdated"]

    arguments = {"id": turn, "undo": True}
    maps.call("call_tool", name="mark_outdated", arguments=arguments, cwd=str(holder.folder))
    assert BUILT in agent(maps, "c").ask(ASK)


def test_only_a_turn_that_the_caller_can_see_can_be_marked(home):
    home.start(model=False, MEMD_PROJECTS_ISOLATED="ferry")
    ingest(home, session(home, "chose", 20).user(CHOSE).says(BUILT))
    (hidden, *_), note = home.ids("Leaflet", project="ferry"), home.remember("Ferries leave hourly.")
    with pytest.raises(RemoteError, match=r"is a note.*supersedes"):
        home.call("mark_outdated", id=note)
    with pytest.raises(RemoteError, match="not_found"):
        home.call("call_tool", name="mark_outdated", arguments={"id": hidden}, cwd=str(home.path))


@pytest.mark.parametrize(("since", "alarm"), [("cloned", False), ("committed", True), ("edited", True)])
def test_git_says_whether_a_named_file_has_changed(memd, since, alarm):
    folder = memd.path / "ferry"

    def commit(text, days_ago):
        memd.write("ferry/tides/load.py", text)
        dated = ("--date", f"{int(memd.now - days_ago * DAY)} +0000")
        for command in ("init",), ("add", "."), ("commit", "-m", text, *dated):
            identity = ("-c", "user.name=t", "-c", "user.email=t@example.com")
            subprocess.run(["git", *identity, *command], cwd=folder, env=memd.env, check=True, capture_output=True)

    commit("the turn's own work, committed an hour later", 9 - 1 / 24)
    if since == "committed":
        commit("rewritten", 3)
    if since == "edited":
        memd.write("ferry/tides/load.py", "rewritten")
    os.utime(folder / "tides/load.py", (memd.now - 60,) * 2)
    said = Claude(memd.path / "said/tides.jsonl", "tides", folder, memd.now - 9 * DAY)
    ingest(memd, said.user(ASKED).edits("tides/load.py").says(ANSWERED))
    memd.call("session_start", session="other", cwd=str(folder))
    memd.call("settle")
    block = memd.call("auto_recall", session="s", prompt=AGAIN, cwd=str(folder))["context"]
    assert ANSWERED in block and ("tides/load.py has changed" in block) is alarm


@pytest.mark.parametrize(
    "words", ["undo the spelling change in the captain's handbook", "still on the maps: add a legend"]
)
def test_the_next_turn_on_other_files_replaces_nothing(memd, words):
    said = session(memd, "chose", 20).user(CHOSE).edits("web/maps.js").says(BUILT)
    ingest(memd, said.user(words).edits("docs/other.md").says("Done."))
    assert BUILT in (block := agent(memd).ask(ASK)) and "replaced by" not in block


def test_an_edited_file_that_is_gone_with_its_folder_is_named(maps):
    assert "Since then: web/maps.js is gone." in agent(maps).ask(ASK)
