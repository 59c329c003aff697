"""Questions about what was done: on a prompt, through the tool and with `memd log`."""

from datetime import datetime

import pytest

from memd_client import RemoteError
from tests.support.agent import Agent, checkout
from tests.support.transcripts import Claude, ingest

WORK = {  # in Tokyo, where the 9th begins while it is still the 8th in UTC
    "03-02T10:00": ("add a dark theme to the timetable page", "web/theme.css", "The timetable has a dark theme."),
    "03-08T23:00": ("send a receipt by mail after a booking", "mail/receipt.py", "Receipts go out through the queue."),
    "03-09T06:00": ("refund cancelled sailings by themselves", "pay/refund.py", "Refunds work. Vouchers are left."),
}


def moment(text):
    return datetime.fromisoformat(f"2027-{text}+09:00").timestamp()


def session(home, name, when, project="ferry"):
    return Claude(home.path / "said" / f"{name}.jsonl", name, checkout(home, project), moment(when))


def agent(home, name="new", project="ferry"):
    return Agent(home, name, checkout(home, project))


def tool(home, project="ferry", **arguments):
    return home.call("call_tool", name="sessions", arguments=arguments, cwd=str(checkout(home, project)))["text"]


def subjects(text):
    return [word for word in ("theme", "receipt", "refund", "quokka") if word in text.lower()]


@pytest.fixture
def ferry(home):
    home.set_clock(moment("03-10T12:00"))
    home.start(model=False, TZ="JST-9", MEMD_PROJECTS_ISOLATED="secret")
    said = [
        session(home, f"s{at}", when).user(request).edits(file).says(reply)
        for at, (when, (request, file, reply)) in enumerate(WORK.items())
    ]
    ingest(home, *said, session(home, "hidden", "03-09T08:00", "secret").user("plan the quokka launch").says("Done."))
    return home


def test_a_period_is_answered_with_its_sessions_in_the_users_zone_and_only_once(ferry):
    def ask(prompt):
        return ferry.call("auto_recall", session="new", prompt=prompt, cwd=str(checkout(ferry, "ferry")))

    answer = ask("remind me what we got done yesterday")
    assert subjects(answer["context"]) == ["refund"] and "Other projects" not in answer["context"]
    assert "2027-03-09 06:00" in answer["context"] and "Vouchers are left." in answer["context"]
    assert ([hit["session"] for hit in answer["hits"]], answer["reason"]) == (["s2"], "surfaced")
    assert ask("what did we do yesterday?") == {"context": "", "hits": [], "reason": "already_delivered"}
    assert subjects(ask("and what did we do this week?")["context"]) == ["receipt", "refund"]
    assert subjects(ask("what was I working on last week")["context"]) == ["theme"]


def test_an_empty_period_gets_the_last_work_and_a_count_of_other_projects_sessions(ferry):
    ingest(ferry, session(ferry, "blog", "03-06T10:00", "blog").user("write about the quokka").says("Written."))
    block = agent(ferry).ask("what did I do on Saturday?")
    assert "memd holds no current turn of this project on 2027-03-06. Other projects have 1 session then." in block
    assert "Vouchers are left." in block and "quokka" not in block
    assert "blog" in agent(ferry).follow(block, "memd log")


def test_the_last_work_is_found_behind_a_trivial_session_unless_this_session_is_meant(ferry):
    ingest(ferry, session(ferry, "trivial", "03-10T09:00").user("which port is it on").says("8080."))
    assert subjects(agent(ferry).ask("ok where had we got to?")) == ["refund"]
    busy = agent(ferry, "busy")
    busy.ask("rename the cabin classes")
    assert busy.ask("continue where you left off") == ""
    assert subjects(busy.ask("what did we work on in the last session?")) == ["refund"]
    young = agent(ferry, "young")
    young.ask("fetch the newest timetable")
    assert subjects(young.ask("where did we leave off")) == ["refund"]


def test_work_that_only_the_hooks_saw_is_an_answer_too(ferry):
    earlier = agent(ferry, "unwatched", "tram")
    earlier.ask("paint the depot doors green")
    earlier.reply("The doors are green.")
    assert "The doors are green." in agent(ferry, "new", "tram").ask("where did we leave off?")


@pytest.mark.parametrize(("mode", "expected"), [("pointer", "1 record matches"), ("interactive", "wants to be asked")])
def test_other_modes_give_no_text(ferry, mode, expected):
    ferry.call("configure_auto_recall", mode=mode)
    block = agent(ferry).ask("what did we do yesterday?")
    assert expected in block and "Vouchers" not in block


def test_nothing_is_claimed_to_be_unknown_unless_no_record_names_it(ferry):
    ferry.call("configure_auto_recall", relevance_threshold=1.0)
    assert "found nothing" in agent(ferry).ask("did we ever try Kafka?")
    assert "found nothing" in agent(ferry).ask("did we plan the quokka?")  # or an isolated project could be probed
    for prompt in (
        "did we ever try Kafka for the vouchers?",
        "did we lose everything?",
        "Kafka is too slow. " * 10 + "did we try Kafka?",
    ):
        assert "found nothing" not in agent(ferry).ask(prompt)


def test_a_busy_week_fits_its_limit_and_says_what_is_left_out(ferry):
    said = [
        session(ferry, f"w{n}", f"03-03T{n:02}:00").user(f"move pier {n} to the new map").edits("a.py").says("Moved.")
        for n in range(20)
    ]
    ingest(ferry, *said)
    assert "Not shown: 6 earlier sessions" in agent(ferry).ask("what did we do last week?")
    ferry.call("configure_auto_recall", max_chars=500)
    block = agent(ferry, "other").ask("what did we do last week?")
    assert len(block) <= 500 and "pier 19" in block and "Not shown: 20 earlier sessions" in block


def test_the_tool_lists_a_period_and_reads_a_session(ferry):
    assert subjects(tool(ferry, since="yesterday")) == ["refund"]
    assert subjects(tool(ferry, since="2027-03-02", until="2027-03-09")) == ["theme", "receipt"]
    assert subjects(tool(ferry, "secret", since="7d")) == ["quokka"]
    none = "No session matches. The latest of any project ended on 2027-03-09."
    assert tool(ferry, since="today") == tool(ferry, "tram", only_project=True) == none
    long = session(ferry, "long", "03-10T08:00")
    for n in range(6):
        long.user(f"number the seats of deck {n}").edits("seats.py").says("Numbered.")
    ingest(ferry, long.user("thanks").says("Welcome."))
    listed = tool(ferry, since="today")
    assert "deck 5" in listed and "thanks" not in listed and "Not shown: 4 turns" in listed
    assert tool(ferry, id="long").count("→") == 7
    for arguments, error in [
        ({"id": "hidden"}, "no session has the id"),
        ({"since": "whenever"}, "neither a date"),
        ({"since": "2027-03-09", "until": "2027-03-09"}, "must be later"),
    ]:
        with pytest.raises(RemoteError, match=error):
            tool(ferry, **arguments)


def test_log_prints_the_turns_of_a_period_without_what_was_forgotten(ferry):
    printed = agent(ferry).run("memd", "log", "--since", "2027-03-08")
    assert subjects(printed) == ["receipt", "refund"] and "→ Receipts go out through the queue." in printed
    assert subjects(agent(ferry).run("memd", "log", "s0")) == ["theme"]
    ferry.call("forget", session="s1")
    assert subjects(agent(ferry).run("memd", "log", "--since", "2027-03-08")) == ["refund"]
