"""What the engine tells the dashboard: daily counts, the settings in force, and problems."""

from tests.support.transcripts import Claude, ingest

PROMPT = "When does the ferry to Skarvik leave the harbour?"


def causes(home):
    return " ".join(problem["cause"] for problem in home.call("status")["problems"])


def test_daily_counts_are_kept_by_project_and_go_with_its_purge(home):
    home.start(model=False, MEMD_PROJECTS_ISOLATED="vault")
    home.remember("The ferry to Skarvik leaves the harbour at noon.", project="ferry")
    block = home.call("auto_recall", session="a", project="ferry", prompt=PROMPT)["context"]
    home.advance(days=1)
    for project in ("ferry", "bus", "vault"):
        home.call("auto_recall", session=project, project=project, prompt="ok")

    def last_days(**params):
        return [(day["prompts"], day["fired"], day["tokens"]) for day in home.call("overview", **params)["days"][-2:]]

    revision = last_days() and home.call("revision")
    assert block and last_days(project="ferry") == [(1, 1, round(len(block) / 4)), (1, 0, 0)]
    assert home.call("revision") == revision
    home.restart()
    assert last_days()[1] == (2, 0, 0)
    home.call("forget", project="ferry", purge=True)
    assert last_days() == [(0, 0, 0), (1, 0, 0)]


def test_status_reports_a_changed_or_broken_config_file(home):
    home.start(model=False)
    home.write("memd/config.toml", '[projects]\nisolated = ["ferry"]\n')
    assert "until the daemon restarts" in causes(home) and "projects.isolated" in causes(home)
    assert home.call("settings")["sections"]["projects"]["isolated"] == []
    home.restart()
    assert "restarts" not in causes(home)
    home.write("memd/config.toml", "[projects")
    assert "can't start again" in causes(home)


def test_an_emptied_note_is_a_problem_until_its_text_is_back(home):
    home.start(model=False)
    note = home.remember("Moor at the north quay, because the south one dries out.", title="Mooring")
    [file] = home.brain.rglob("mooring*.md")
    file.write_text("")
    home.call("settle")
    assert f"`memd revert {note}`" in causes(home)
    home.call("revert", id=note)
    assert causes(home) == "" and "north quay" in home.call("get", id=note)["text"]


def test_reading_the_settings_is_no_change_for_open_pages_to_follow(home):
    revision = home.start(model=False).call("revision")
    home.call("configure_auto_recall")
    assert home.call("revision") == revision


def test_a_slash_command_that_was_answered_titles_its_session(home):
    said = Claude(home.path / "said/one.jsonl", "one").slash("triage").says("Ticket 12 is a duplicate.")
    ingest(home.start(model=False), said.user("yes, go ahead and close it").says("Closed."))
    assert home.call("turns", id="one")["title"] == "/triage"


def test_the_hand_over_names_a_last_commit_once(home):
    said = Claude(home.path / "said/one.jsonl", "one", time=home.now - 600)
    said.user("Round each fare up to the next ten cents.").edits("fares.py")
    said.runs('git commit -m "Round fares upward"', "[main 1a2b3c4] Round fares upward\n 1 file changed")
    ingest(home.start(model=False), said)
    assert home.call("overview", project="ferry")["handover"].count("Round fares upward") == 1
