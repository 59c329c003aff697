"""The part of the briefing that hands the last work over."""

import re

from tests.engine.prompt.test_turn_recall import AGAIN, ANSWERED, ASKED, OTHER_WORK, agent, session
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
        for days in range(1, 13)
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
