from collections import Counter

from tests.support.upkeep import listed, use_for


def write_sessions(home, count, length):
    for session in range(count):
        start = home.now - (count - session) * 3600
        lines = ({"text": f"Step {at} of job{session}.", "time": start + at, "id": f"m{at}"} for at in range(length))
        home.write_session(f"s{session}", *({"session": f"s{session}", **line} for line in lines))


def sizes(home):
    return Counter(message["session"] for message in listed(home, kind="message").values())


def test_the_store_stays_under_its_bound_and_removed_sessions_leave_a_digest(home):
    write_sessions(home, 6, 10)
    home.start(model=False, MEMD_UPKEEP_MAX_MESSAGES="35")
    home.call("observe_memory_usage", memory_ids=home.ids("job0", limit=1))
    home.call("upkeep")
    kept = {"s0": 10, "s1": 1, "s2": 1, "s3": 1, "s4": 10, "s5": 10}
    assert sizes(home) == kept
    (digest,) = listed(home, session="s1").values()
    assert digest["role"] == "digest"
    assert digest["text"].startswith("Began: Step 0 of job1.")
    assert home.ids("job1")[0] == digest["id"]

    copy = home.write("copy.jsonl", (home.brain / "sessions" / "s1.jsonl").read_bytes())
    assert home.restart().call("ingest", paths=[str(copy)])["messages"] == 0
    home.call("upkeep")
    assert sizes(home) == kept

    home.write_session("resumed", {"session": "s1", "text": "One more step.", "time": home.now})
    home.call("settle")
    assert sizes(home)["s1"] == 2


def test_digests_are_bounded_too(home):
    write_sessions(home, 30, 2)
    home.start(model=False, MEMD_UPKEEP_MAX_MESSAGES="20").call("upkeep")
    assert sizes(home).total() <= 20
    assert sizes(home)["s29"] == 2


def test_an_age_limit_counts_days_of_use(home):
    write_sessions(home, 2, 3)
    home.start(model=False, MEMD_UPKEEP_MESSAGE_DAYS="3")
    home.advance(days=100)
    home.call("upkeep")
    assert sizes(home) == {"s0": 3, "s1": 3}
    use_for(home, 3)
    home.call("upkeep")
    assert sizes(home) == {"s0": 1, "s1": 3}


def test_a_finished_session_gets_a_digest_without_what_is_forgotten_or_of_another_project(home):
    said = [("shop", "Why is checkout slow?"), ("bank", "The vault is in Zurich."), ("shop", "An index fixed it.")]
    home.write_session(
        "s", *({"session": "s", "project": project, "text": text, "time": home.now} for project, text in said)
    )
    home.start(model=False, MEMD_PROJECTS_ISOLATED="bank")

    def digest():
        home.call("upkeep")
        return home.call("sessions")["sessions"][0].get("digest")

    assert digest() is None
    home.advance(3600)
    assert digest() == "Began: Why is checkout slow?\nEnded: An index fixed it."
    home.call("forget", id=home.ids("index fixed")[0])
    assert digest() == "Began: Why is checkout slow?"
