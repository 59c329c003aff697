"""Nothing leaves recall unannounced."""

from tests.support.upkeep import listed, use_for

RUNBOOK, UNUSED = (
    "# Ferry outage\n\nSwitch the tickets to the Bergen replica.",
    "# Lighthouse keys\n\nThey hang by the door.",
)


def test_a_note_that_is_searched_for_stays_and_one_that_is_not_is_announced_before_and_after_it_goes(home):
    home.start(model=False)
    runbook, unused = home.remember(RUNBOOK), home.remember(UNUSED)
    for _ in range(4):
        home.advance(days=70)
        assert home.ids("ferry outage")[0] == runbook
    assert listed(home)[runbook]["strength"] < 0.05  # a search reinforces nothing
    assert [note["id"] for note in home.call("status")["fading"]["soon"]] == [unused]
    assert "about to fade from recall" in (briefing := home.hook("SessionStart", "a", home.path))
    assert briefing.count("Lighthouse keys") == 2 and briefing.count("Ferry outage") == 1

    use_for(home, 14)
    home.restart().call("upkeep")
    assert list(listed(home)) == [runbook]
    assert f"{unused}  Lighthouse keys" in home.run("memd", "status").stdout.partition("archived lately")[2]
    assert f"{unused} Lighthouse keys" in home.hook("SessionStart", "b", home.path).partition("archived lately")[2]
    assert f"memd restore {unused}" in home.run("memd", "recall", "lighthouse keys").stderr
    assert (
        f"memd restore {unused}"
        in home.call("call_tool", name="recall", arguments={"query": "lighthouse keys"})["text"]
    )
    assert "archived_match" not in home.call("recall", query="ferry outage")

    use_for(home, 15)
    assert "Lighthouse" not in home.hook("SessionStart", "c", home.path)


def test_reading_a_note_is_a_use_once_a_day(home):
    note = home.start(model=False).remember(RUNBOOK)
    home.advance(days=300)
    home.call("call_tool", name="get", arguments={"id": note})
    home.run("memd", "show", note)
    assert home.call("get", id=note)["use_count"] == 1 and home.call("status")["fading"]["soon"] == []
    home.advance(days=1)
    home.run("memd", "show", note)
    assert home.call("get", id=note)["use_count"] == 2


def test_a_lesson_outlives_its_session_and_still_goes_with_a_purge_of_it(home):
    lesson = "Never run the migrations against production from a laptop."
    for number, texts in enumerate(
        [["Tidy the changelog.", f"The harbourmaster called at noon. {lesson}"], ["Go on."]]
    ):
        lines = ({"text": text, "project": "ferry", "time": home.now - 9000 + 100 * number} for text in texts)
        home.write_session(f"s{number}", *lines)
    home.start(model=False, MEMD_UPKEEP_MAX_MESSAGES="2")
    for _ in range(2):
        home.call("upkeep")
        assert [message["text"] for message in listed(home, session="s0").values()] == [lesson]
        assert home.call("status")["fading"]["sessions_removed"] == 1
    assert lesson in home.restart().call("session_start", session="new", project="ferry")["context"]
    assert home.texts("harbourmaster") == []
    home.call("forget", session="s0", purge=True)
    assert home.call("lessons")["total"] == 0
