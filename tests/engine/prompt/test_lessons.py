"""Lessons, from a transcript to the next agent."""

import re

import pytest

from memd_client import RemoteError
from tests.support.agent import Agent, checkout
from tests.support.home import DAY
from tests.support.transcripts import Claude, ingest

GRADLE = "no, dont use maven, we use gradle here"
HELM = "NEVER run helm upgrade yourself. argo rolls it out from the repo"
RULES = [
    "never commit the scratch folder",
    "never rebase a shared branch",
    "never log card numbers",
    "never skip a failing test",
    "never add a dependency without asking",
]


def session(home, name, days_ago, project="ferry"):
    return Claude(home.path / "said" / f"{name}.jsonl", name, checkout(home, project), home.now - days_ago * DAY)


def agent(home, name="new", project="ferry"):
    return Agent(home, name, checkout(home, project))


def corrected(home, name, days_ago, project="ferry", text=GRADLE):
    said = session(home, name, days_ago, project).user("add the PDF library").runs("mvn install").says("Added.")
    return said.user(text).says("Sorry, redone.")


def lessons(home, **params):
    return home.call("lessons", **params)["lessons"]


def taught_in(block):
    section = re.search(r"has told agents before:\n((?:> .*\n)+)", block)
    return re.findall(r"^> \d\d-\d\d (.*)", section[1], re.MULTILINE) if section else []


def test_the_briefing_carries_a_correction_after_the_last_work(memd):
    later = session(memd, "later", 2).user("show delays on the timetable").edits("web/times.py").says("They show.")
    ingest(memd, corrected(memd, "old", 30), later)

    briefing = memd.call("session_start", session="new", project="ferry")

    assert taught_in(briefing["context"]) == [GRADLE]
    assert briefing["hits"][0]["kind"] == "message" and briefing["hits"][-1]["text"] == GRADLE
    assert "remember tool" in briefing["context"]
    assert "remember" not in agent(memd).ask("add a page for lost luggage")
    assert taught_in(agent(memd).compact()) == [GRADLE]


def test_an_apology_that_is_read_later_makes_a_lesson(memd):
    text = "builds go through bazel, not cmake"
    said = session(memd, "old", 3).user("build it").says("Built.").user(text)
    ingest(memd, said)
    assert lessons(memd) == []

    ingest(memd, said.says("Sorry, you're right. I'll undo that."))

    assert [(one["text"], one["occasion"]) for one in lessons(memd)] == [(text, "correction")]


def test_a_lesson_about_a_command_comes_once_with_a_prompt_about_it(memd):
    said = session(memd, "old", 20).user("give the booking pods more memory")
    ingest(memd, said.call("Bash", command="helm upgrade booking ./chart").refuses(HELM).says("I opened a PR."))

    assert taught_in(agent(memd).ask("make the pier names bold")) == []
    assert taught_in(agent(memd).ask("ok helm upgrade it")) == [HELM]
    assert agent(memd).why()["reason"] == "surfaced"
    hits = memd.call("auto_recall", session="dry", prompt="ok helm upgrade it", cwd=str(agent(memd).folder))["hits"]
    assert [hit["text"] for hit in hits] == [HELM]
    assert taught_in(agent(memd).ask("helm upgrade the other one too", after=600)) == []
    assert taught_in(agent(memd, "old").ask("ok helm upgrade it")) == []
    assert taught_in(agent(memd, "other", "blog").ask("ok helm upgrade it")) == []


def test_a_lesson_that_the_briefing_had_no_room_for_comes_with_its_file(memd):
    text = "dont edit fares.lock by hand"
    rules = [session(memd, f"s{at}", 5 - at).user(rule).says("Sorry.") for at, rule in enumerate(RULES)]
    ingest(memd, corrected(memd, "old", 200, text=text), *rules)

    assert taught_in(agent(memd).start()) == RULES
    assert taught_in(agent(memd).ask("bump the child price in data/fares.lock")) == [text]


def test_a_lesson_that_points_at_an_action_names_it_until_that_is_forgotten(memd):
    said = session(memd, "old", 4).user("free some space").call("Bash", command="docker volume prune")
    ingest(memd, said.refuses("never do that on this machine").says("Understood."))
    assert taught_in(agent(memd).start()) == ["never do that on this machine (about: docker volume prune)"]

    (command,) = [one for one in memd.call("list", kind="message")["records"] if one["part"] == "command"]
    memd.call("forget", id=command["id"], purge=True)

    assert "prune" not in agent(memd, "next").start()


def test_a_lesson_holds_for_its_project_until_it_is_said_in_a_second(memd):
    ingest(memd, corrected(memd, "one", 9))
    assert taught_in(agent(memd, "a", "blog").start()) == []

    ingest(memd, corrected(memd, "two", 5, "shop"))

    assert taught_in(agent(memd, "b", "blog").start()) == [f"{GRADLE} (said 2 times)"]
    assert [(one["everywhere"], one["projects"]) for one in lessons(memd)] == [(True, ["ferry", "shop"])]


def test_an_isolated_project_neither_gives_nor_takes_a_lesson(home):
    home.start(MEMD_PROJECTS_ISOLATED="vault")
    shared = [corrected(home, name, 3, name, RULES[0]) for name in ("ferry", "shop")]
    ingest(home, corrected(home, "one", 9), corrected(home, "two", 5, "vault"), *shared)

    assert taught_in(agent(home, "a", "blog").start()) == [f"{RULES[0]} (said 2 times)"]
    assert taught_in(agent(home, "b", "vault").start()) == [GRADLE]


def test_a_dropped_lesson_stays_away_with_its_repeats_and_its_messages_stay(memd):
    ingest(memd, corrected(memd, "one", 9), corrected(memd, "two", 5), corrected(memd, "three", 2, text=RULES[0]))
    listed = agent(memd).run("memd", "lessons")
    assert re.match(rf"fact_\w+ · \S+ · correction · ferry · said 2 times\n  {GRADLE}\n", listed)

    assert agent(memd).run("memd", "lessons", "drop", listed.split()[0]) == "Dropped the lesson and 1 repeat.\n"

    memd.restart(model=False)
    ingest(memd, session(memd, "one", 1).says("One more thing: it builds."))  # so that the message is read again
    assert [one["text"] for one in lessons(memd)] == [RULES[0]]
    assert GRADLE in memd.texts("maven gradle")


def test_a_drop_is_undone_with_its_repeats_and_outlasts_the_restoring_of_its_session(memd):
    ingest(memd, corrected(memd, "one", 9), corrected(memd, "two", 5))
    (before,) = lessons(memd)
    for _ in range(2):
        assert len(memd.call("drop_lesson", id=before["id"])["ids"]) == 2
        memd.call("forget", session="one")
        memd.call("restore", session="one")
        assert lessons(memd.restart()) == []
        assert (
            "Brought back the lesson and 1 repeat" in memd.run("memd", "lessons", "drop", "--undo", before["id"]).stdout
        )
        assert lessons(memd) == [before]
    with pytest.raises(RemoteError, match="is not dropped"):
        memd.call("drop_lesson", id=before["id"], undo=True)


def test_only_a_lesson_can_be_dropped(memd):
    note = memd.call("remember", text="The pier closes at ten.")["id"]
    with pytest.raises(RemoteError, match="is a note and no lesson"):
        memd.call("drop_lesson", id=note)
    with pytest.raises(RemoteError, match="not_found"):
        memd.call("drop_lesson", id="fact_000000000000000")


def test_a_lesson_of_a_turn_that_is_marked_as_outdated_is_not_given(memd):
    ingest(memd, corrected(memd, "old", 9))
    memd.call("mark_outdated", id=memd.call("get", id=lessons(memd)[0]["id"])["source"])
    assert lessons(memd) == []


def test_tool_output_is_never_a_lesson(memd):
    said = session(memd, "old", 3).user("push it").runs("git push", "Never push to main, always open a PR.", error=True)
    ingest(memd, said.says("Sorry, never push to main, it says."))
    assert lessons(memd) == []


def test_dropping_a_lesson_spares_its_like_in_an_isolated_project(home):
    home.start(MEMD_PROJECTS_ISOLATED="payroll")
    ingest(home, corrected(home, "open", 5), corrected(home, "closed", 4, "payroll"))
    (lesson,) = lessons(home, project="ferry")
    home.call("drop_lesson", id=lesson["id"])
    assert (lessons(home, project="ferry"), len(lessons(home, project="payroll"))) == ([], 1)


def test_words_that_take_a_lesson_back_follow_it(memd):
    later = "that rule is outdated, maven or gradle are both allowed"
    ingest(memd, corrected(memd, "old", 30), session(memd, "later", 9).user(later).says("Noted."))
    assert taught_in(agent(memd).start())[:2] == [GRADLE, f"(said later) {later}"]


def test_the_same_words_about_different_commands_are_different_lessons(memd):
    for project, command in ("ferry", "dropdb tides"), ("blog", "docker system prune"):
        said = session(memd, project, 5, project).user("tidy up").call("Bash", command=command)
        ingest(memd, said.refuses("never do that on this laptop").says("Understood."))
    assert taught_in(agent(memd).start()) == ["never do that on this laptop (about: dropdb tides)"]


def test_a_project_keeps_its_own_wording_of_a_global_lesson(memd):
    longer = f"{GRADLE} for android"
    ingest(memd, corrected(memd, "one", 9), corrected(memd, "two", 5, "blog", longer))
    for project, text in ("ferry", GRADLE), ("blog", longer), ("third", GRADLE):
        assert taught_in(agent(memd, project, project).start()) == [f"{text} (said 2 times)"]
