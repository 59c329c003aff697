"""Days are the user's own."""

from datetime import datetime

import pytest

from tests.support.agent import Agent, checkout


def moment(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(("zone", "now"), [("PST8", "2027-03-01T18:30-08:00"), ("JST-9", "2027-03-01T06:30+09:00")])
def test_a_note_is_dated_today_wherever_it_is_shown(home, zone, now):
    home.set_clock(moment(now))
    note = home.start(model=False, TZ=zone).remember("Walruses eat clams.", pinned=True)
    assert note.startswith("mem_20270301_")
    assert "2027-03-01" in home.run("memd", "list").stdout
    assert "2027-03-01" in home.call("call_tool", name="get", arguments={"id": note})["text"]
    assert "2027-03-01" in Agent(home, "s", checkout(home, "shop")).start()


def test_yesterday_ends_at_the_users_midnight(home):
    home.set_clock(moment("2027-03-03T18:30-08:00"))
    said = {"2027-03-02T09:00-08:00": "We decided to use Redis.", "2027-03-03T09:00-08:00": "We decided to use Kafka."}
    home.write_session("talk", *({"time": time, "text": text} for time, text in said.items()))
    listing = home.start(model=False, TZ="PST8").call("recall", query="list all decisions we made yesterday")["listing"]
    assert [fact["text"] for fact in listing["facts"]] == ["We decided to use Redis."]
    assert "from 2027-03-02 to 2027-03-02" in listing["subject"]
