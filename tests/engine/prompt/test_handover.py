"""The part of the briefing that hands the last work over."""

import re

import pytest

from tests.engine.prompt.test_turn_recall import AGAIN, ANSWERED, ASKED, OTHER_WORK, agent, session
from tests.support.agent import checkout
from tests.support.transcripts import ingest


def test_the_last_real_work_is_handed_over_with_its_branch_files_and_what_is_left(memd):
    work = session(memd, "work", 1.2)
    work.branch = "season-tickets"
    work.user("fetch origin").says("Nothing new.")
    work.user("we need season tickets, with a renewal reminder and a photo upload").says(
        "Shall I start with the model?"
    )
    work.user("go on").edits("tickets/season.py")
    work.call("TodoWrite", todos=[{"content": "Photo upload", "status": "pending"}]).result()
    work.says("The season ticket model and the reminder are in.")
    work.user("run the tests").runs("pytest tickets", "Exit code 1\nKeyError: 'expiry'", error=True).says("One fails.")
    trivia = session(memd, "trivia", 1).user("how do I list hidden files").says("`ls -a`")
    ingest(memd, work, trivia)
    briefing = agent(memd).start()
    assert 'with claude-code, on the branch "season-tickets"' in briefing
    assert re.findall("^> (.*)", briefing, re.MULTILINE) == [
        "User: we need season tickets, with a renewal reminder and a photo upload",
        "User: go on",
        "Agent: The season ticket model and the reminder are in.",
        "Edited: tickets/season.py",
        "The last command failed: pytest tickets KeyError: 'expiry'",
        "Still to do: Photo upload",
    ]


def test_the_work_before_gets_a_line_each_and_the_whole_stays_short(memd):
    long = " ".join(f"Berth {number} was measured again." for number in range(200))
    sessions = [
        session(memd, f"s{days}", days)
        .user(f"Survey pier {days} for the new ramps. {long}")
        .edits("piers.py")
        .says(long)
        for days in range(45, 0, -1)
    ]
    ingest(memd, *sessions)
    briefing = memd.call("session_start", session="new", project="ferry")
    piers = [int(number) for number in re.findall(r"Survey pier (\d+)", briefing["context"])]
    assert piers == list(range(1, len(piers) + 1)) and len(piers) >= 4
    assert [hit["session"] for hit in briefing["hits"]] == [f"s{days}" for days in piers]
    assert len(briefing["context"]) < 1500


def test_what_the_briefing_gave_is_not_given_again(memd):
    request, file, reply = OTHER_WORK[0]
    earlier = session(memd, "earlier", 3).user(request).edits(file).says(reply)
    ingest(memd, earlier, session(memd, "tides", 1).user(ASKED).edits("tides/load.py").says(ANSWERED))
    briefed = agent(memd)
    assert ANSWERED in briefed.start()
    assert briefed.ask(AGAIN) == ""
    assert briefed.why()["reason"] == "already_delivered"
    assert ANSWERED in agent(memd, "never briefed").ask(AGAIN)


def work(home, days_ago=5):
    return session(home, "work", days_ago).user(ASKED).edits("tides/load.py").says(ANSWERED)


def quoted(home):
    return re.findall("^> (.*)", agent(home).start(), re.MULTILINE)


def test_no_amount_of_trivia_or_general_talk_displaces_the_work(memd):
    said = work(memd)
    for number in range(25):
        said.user(f"what is {number} squared?").says(f"{number**2}")
    sums = [session(memd, f"sum{n}", 4 - n / 10).user(f"what is {n} cubed?").says(f"{n**3}") for n in range(10)]
    lesson = session(memd, "talk", 1).user("what is the difference between a catamaran and a trimaran, in detail?")
    ingest(memd, said, *sums, lesson.says("One has two hulls, and the other has three. " * 30))
    lines = quoted(memd)
    assert lines[:3] == [f"User: {ASKED}", f"Agent: {ANSWERED}", "Edited: tides/load.py"]
    assert len(lines) == 4 and "catamaran" in lines[3]


def test_a_short_request_of_its_own_is_not_paired_with_the_one_before(memd):
    ingest(memd, work(memd).user("now the navbar").edits("web/nav.html").says("It is sticky."))
    lines = quoted(memd)
    assert lines[:3] == ["User: now the navbar", "Agent: It is sticky.", "Edited: web/nav.html"]
    assert "tide table import" in lines[3]


def test_what_is_left_is_found_at_the_end_of_a_long_reply(memd):
    reply = " ".join(f"Berth {number} was measured." for number in range(200)) + " Still remaining: the north pier."
    ingest(memd, session(memd, "work", 1).user("measure all the berths").edits("berths.csv").says(reply))
    assert "Still remaining: the north pier." in quoted(memd)[1]


@pytest.mark.parametrize("forgotten", [{"session": "hooked"}, {"project": "ferry"}])
def test_work_that_only_the_hooks_saw_is_handed_over_until_it_is_forgotten(memd, forgotten):
    ingest(memd, work(memd))
    hooked, request = agent(memd, "hooked"), "write the redundancy letter for the night purser"
    hooked.ask(request), hooked.reply("The letter is drafted."), hooked.ask("thanks"), hooked.reply("Any time!")
    assert quoted(memd)[:2] == [f"User: {request}", "Agent: The letter is drafted."]
    memd.call("forget", **forgotten)
    assert "letter" not in agent(memd.restart(), "later").start()


def test_a_forgotten_request_takes_its_turn_and_the_to_dos_out_of_sight(memd):
    said = session(memd, "work", 1).user(OTHER_WORK[0][0]).edits("web/theme.css").says("Done.").user(ASKED)
    said.call("TodoWrite", todos=[{"content": "Check the harbours", "status": "pending"}]).result()
    ingest(memd, said.edits("tides/load.py").says(ANSWERED))
    briefing = agent(memd, "before").start()
    assert "Check the harbours" in briefing
    memd.call("forget", id=re.search(r"\((msg_\w+)\)", briefing)[1])
    assert "harbours" not in agent(memd).start() + agent(memd).ask(AGAIN)


@pytest.mark.parametrize("setting", ["MEMD_PROJECTS_ISOLATED", "MEMD_PROJECTS_EXCLUDED"])
def test_what_is_said_after_a_move_into_a_project_set_apart_stays_out(home, setting):
    home.start(model=False, **{setting: "payroll"})
    said = work(home)
    said.cwd = str(checkout(home, "payroll"))
    said.user("raise the purser's salary").call(
        "TodoWrite", todos=[{"content": "Tell the purser", "status": "pending"}]
    )
    ingest(home, said.result().edits("salaries.csv").says("The purser's salary is raised."))
    given = agent(home).start() + agent(home).ask(AGAIN) + agent(home, "b").ask("was the purser's salary raised?")
    assert ANSWERED in given and "purser" not in given and "salaries" not in given
    recorded = any("purser" in text for text in home.texts("purser salary", project="payroll"))
    assert recorded is (setting == "MEMD_PROJECTS_ISOLATED")


def test_a_line_in_the_briefing_does_not_keep_the_pointer_from_a_turn(memd):
    long = f"{ANSWERED} " + "Each harbour was checked. " * 20
    older = session(memd, "tides", 3).user(ASKED).edits("tides/load.py").says(long)
    ingest(memd, older, session(memd, "theme", 1).user(OTHER_WORK[0][0]).edits("web/theme.css").says("Done."))
    memd.call("configure_auto_recall", mode="pointer")
    assert "tide table import" in agent(memd).start()
    assert '"the tide table import drops rows' in agent(memd).ask(AGAIN)
