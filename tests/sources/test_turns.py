"""What a Claude Code session leaves on record: turns, outcomes, and who spoke."""

import json

import pytest

from tests.support.agent import checkout
from tests.support.transcripts import Claude, facts, ingest, messages, turns, words_of_the_user

PLAN = "# Night sailings\n\n1. Add a timetable row.\n2. Fares double after eleven."


@pytest.fixture
def memd(home):
    return home.start(model=False)


@pytest.fixture
def talk(memd):
    return Claude(memd.path / "logs/s1.jsonl", "s1")


def a_days_work(talk):
    talk.branch = "night-sailings"
    talk.user("Add night sailings to the timetable.").says("Let me look at the quayside schema.")
    talk.call("AskUserQuestion").result(
        'User has answered your questions: "Which pier?"="North, not "old" south". You can now continue.'
    )
    talk.call("ExitPlanMode", plan="# Draft").refuses("Keep the day fares as they are.")
    talk.call("ExitPlanMode", plan=PLAN).result("User has approved your plan.")
    talk.call("TaskCreate").result("Task #1 created successfully: Add the row")
    talk.call("TaskCreate").result("Task #2 created successfully: Price the late boats")
    talk.edits("timetable.py").runs("make check", "Exit code 2\nKeyError: 'pier' in /src/ferry/fares.py:12", True)
    talk.line(
        "attachment", attachment={"type": "queued_command", "prompt": "use the 24 hour clock", "commandMode": "prompt"}
    )
    talk.edits("fares.py").runs("make gen").runs("make check 2>&1 | tail -3", "ok")
    talk.call("Edit", file_path="/src/ferry/none.py").result(
        "<tool_use_error>File does not exist.</tool_use_error>", True
    )
    talk.call("Bash", command="make deploy").refuses("Only CI deploys.")
    talk.runs(
        "git commit -m 'Add night sailings' -m 'For the festival.'", "[night-sailings 1a2b3c4] Add night sailings"
    )
    talk.call("TaskUpdate", taskId="1", status="completed").result("Updated")
    talk.says("Night sailings are in the timetable.")
    talk.write({"type": "ai-title", "aiTitle": "Night sailings", "sessionId": "s1"})


def test_a_turn_holds_what_was_asked_and_all_that_came_of_it(memd, talk):
    a_days_work(talk)
    assert ingest(memd, talk)["problems"] == []
    [turn] = turns(memd)
    assert (turn["request"], turn["reply"]) == (
        "Add night sailings to the timetable.",
        "Night sailings are in the timetable.",
    )
    assert (turn["plan"], turn["branch"]) == (PLAN, "night-sailings")
    assert turn["files"] == ["/src/ferry/timetable.py", "/src/ferry/fares.py"]
    assert turn["commits"] == [{"hash": "1a2b3c4", "message": "Add night sailings\n\nFor the festival."}]
    assert [command["outcome"] for command in turn["commands"]] == ["failed", "passed", "passed", "refused", "passed"]
    failed = turn["commands"][0]
    assert (failed["command"], failed["error"]) == ("make check", "KeyError: 'pier' in /src/ferry/fares.py:12")
    assert failed["fix"] == {
        "passed": turn["commands"][2]["id"],
        "files": ["/src/ferry/fares.py"],
        "commands": ["make gen"],
    }
    assert words_of_the_user(memd)[1:] == [
        'North, not "old" south',
        "Keep the day fares as they are.",
        "use the 24 hour clock",
        "Only CI deploys.",
    ]
    assert [text for text in memd.texts("make deploy", limit=50) if "deploy" in text and "CI" not in text] == [
        "Refused: make deploy"
    ]
    [narration] = memd.call("recall", query="quayside schema", limit=1)["hits"]
    assert (narration["part"], narration["turn_id"]) == ("narration", turn["id"])
    [session] = memd.call("sessions")["sessions"]
    assert (session["title"], session["branch"], session["todos"]) == (
        "Night sailings",
        "night-sailings",
        ["Price the late boats"],
    )


def test_the_command_line_and_the_tool_give_a_turn_whole(memd, talk):
    a_days_work(talk)
    ingest(memd, talk)
    edit = next(message["id"] for message in messages(memd) if message["part"] == "edit")
    for text in (
        memd.run("memd", "show", edit).stdout,
        memd.call("call_tool", name="get", arguments={"id": edit})["text"],
    ):
        for piece in (
            "Add night sailings to",
            "Fares double",
            "KeyError",
            "refused: make deploy",
            "1a2b3c4",
            "are in the",
        ):
            assert piece in text
        assert "quayside" not in text


def test_reading_line_by_line_gives_what_reading_at_once_does(memd, talk):
    a_days_work(talk)
    talk.slash("review").says("Looks sound.").user("Now the fares.").call("Bash", command="sleep 99")
    talk.user("[Request interrupted by user]")
    growing = memd.write("growing.jsonl", "")
    for line in talk.file.read_text().splitlines(keepends=True):
        with growing.open("a") as file:
            file.write(line)
        memd.call("ingest", paths=[str(growing)])
    ingest(memd, talk, namespace="at once")
    assert messages(memd) == messages(memd, namespace="at once")
    assert memd.call("sessions") == memd.call("sessions", namespace="at once")
    assert memd.texts("KeyError", limit=1) == memd.restart().texts("KeyError", limit=1, namespace="at once")


def test_a_result_may_be_written_before_its_call(memd, talk):
    talk.user("Check the tides.").runs("make tides", "Exit code 1\nerror: no moon", True)
    prompt, call, result = talk.file.read_text().splitlines(keepends=True)
    talk.file.write_text(prompt + result + call)
    ingest(memd, talk)
    assert turns(memd)[0]["commands"][0]["error"] == "error: no moon"


def test_slash_commands_and_interruptions_land_in_the_right_turn(memd, talk):
    talk.user("Widen the gangway icon.").says("It is 40 pixels now.")
    talk.user("<command-name>/cost</command-name>").user("<local-command-stdout>$1</local-command-stdout>")
    talk.slash("triage").user("Triage every open ticket…", isMeta=True).says("Ticket 12 is a duplicate.")
    talk.user("Run the slow suite.").says("Let me start it.").call("Bash", command="make slow")
    talk.user([{"type": "text", "text": "[Request interrupted by user]"}]).user("Never mind.")
    ingest(memd, talk)
    found = turns(memd)
    assert [(turn["request"], turn.get("reply"), "interrupted" in turn) for turn in found] == [
        ("Widen the gangway icon.", "It is 40 pixels now.", False),
        ("/triage", "Ticket 12 is a duplicate.", False),
        ("Run the slow suite.", None, True),
        ("Never mind.", None, False),
    ]
    assert found[2]["commands"][0]["outcome"] == "interrupted"


def test_only_what_the_person_typed_is_theirs_or_becomes_a_fact(memd, talk):
    rule = "We decided to use Oracle for the bookings."
    editor = "<ide_opened_file>a.py</ide_opened_file><ide_selection>" + rule + "</ide_selection>"
    talk.user(f"{editor}What does <teammate-message> mean?").says("It wraps a helper's words.")
    talk.user(f'<teammate-message teammate_id="x">\n{rule}\n</teammate-message>')
    talk.user(f"<task-notification>{rule}</task-notification>").user(rule, origin={"kind": "coordinator"})
    talk.line("attachment", attachment={"type": "queued_command", "prompt": rule, "commandMode": "task-notification"})
    talk.user(f"Base directory for this skill: /x\n\n{rule}").user(rule, isSidechain=True)
    talk.user(f"This session is being continued from a previous conversation.\n\n{rule}", isCompactSummary=True)
    ingest(memd, talk)
    assert (words_of_the_user(memd), facts(memd)) == (["What does <teammate-message> mean?"], [])
    others = {(message["role"], message["part"]) for message in messages(memd) if message["text"] == rule}
    assert others == {("agent", "task"), ("assistant", "summary")}
    [session] = memd.call("sessions")["sessions"]
    assert memd.call("get", id=session["summaries"][0])["text"] == rule


@pytest.mark.parametrize("subagent_first", [True, False])
def test_a_subagents_work_belongs_to_the_turn_that_started_it(memd, talk, subagent_first):
    talk.user("First job.").says("Done.").user("Have a helper repaint the hull.")
    helper = Claude(memd.path / "logs/s1/subagents/agent-1.jsonl", "s1", time=talk.time)
    helper.call("Edit", side=True, file_path="/src/ferry/hull.css").result("ok", isSidechain=True)
    talk.says("The hull is blue.")
    helper.says("I repainted it, after a long and careful look at every line of the style sheet.", isSidechain=True)
    for transcript in (helper, talk) if subagent_first else (talk, helper):
        ingest(memd, transcript)
    assert [(turn["reply"], turn.get("files")) for turn in turns(memd)] == [
        ("Done.", None),
        ("The hull is blue.", ["/src/ferry/hull.css"]),
    ]


def test_what_was_rewound_is_marked_and_its_facts_go(memd, talk):
    talk.user("The bookings need a database.").says("Which one?")
    fork_point = talk.last
    talk.user("Let's go with MongoDB for the bookings.").says("Done.").user("Add an index.").says("Added.")
    ingest(memd, talk)
    assert len(facts(memd)) == 1
    talk.last = fork_point
    talk.user("Let's go with PostgreSQL for the bookings.").says("Done.")
    ingest(memd, talk)
    assert facts(memd) == ["Let's go with PostgreSQL for the bookings."]
    assert ["rewound" in turn for turn in turns(memd)] == [False, True, True, False]
    assert memd.call("recall", query="MongoDB", limit=1)["hits"][0]["rewound"]


def test_a_title_is_the_users_else_the_agents_else_the_first_real_request(memd, talk):
    def title():
        ingest(memd, talk)
        return memd.call("sessions")["sessions"][0]["title"]

    talk.user("hi").says("Hello.").user("Work out the winter fares.")
    assert title() == "Work out the winter fares."
    talk.write({"type": "summary", "summary": "Fares in winter", "leafUuid": talk.last})
    assert title() == "Fares in winter"
    talk.write({"type": "custom-title", "customTitle": "Mine", "sessionId": "s1"})
    talk.write({"type": "ai-title", "aiTitle": "Winter fares", "sessionId": "s1"})
    assert title() == "Mine"


def test_a_purge_takes_the_title_to_dos_and_summaries_that_may_quote_it(memd, talk):
    def quote():
        talk.user(
            "This session is being continued from a previous conversation.\nThe xylophone.", isCompactSummary=True
        )
        talk.write({"type": "ai-title", "aiTitle": "The xylophone", "sessionId": "s1"})
        talk.call("TodoWrite", todos=[{"content": "Hide the xylophone", "status": "pending"}]).result("ok")
        ingest(memd, talk)

    talk.user("The safe opens to xylophone.").says("Noted.")
    quote()
    memd.call("forget", id=messages(memd)[0]["id"], purge=True)
    quote()
    assert memd.files_holding("xylophone") == []


def test_an_export_carries_turns_and_session_details(memd, make_home, talk):
    a_days_work(talk)
    ingest(memd, talk)
    memd.call("export", path=str(file := memd.path / "out.jsonl"))
    other = make_home().start(model=False)
    assert other.call("import", path=str(file))["problems"] == []
    assert (turns(other), other.call("sessions")) == (turns(memd), memd.call("sessions"))


def test_session_files_and_chats_between_people_make_turns(memd):
    said = [("user", "Why is it late?"), ("assistant", "Let me see."), ("action", "Ran: ls"), ("assistant", "Fog.")]
    said += [("ann", "Lunch?"), ("bo", "At noon.")]
    memd.write_session("chat", *({"role": role, "text": text} for role, text in said))
    memd.call("settle")
    assert [(turn["request"], turn.get("reply")) for turn in turns(memd)] == [
        ("Why is it late?", "Fog."),
        ("Lunch?", None),
        ("At noon.", None),
    ]


@pytest.mark.parametrize("place", ["ferry-night", "ferry.worktrees/night", "worktrees/ferry/night", "ferry-night/web"])
def test_a_session_in_a_worktree_that_is_gone_belongs_to_its_repository(memd, place):
    main = checkout(memd, "ferry")
    talk = Claude(memd.path / "s.jsonl", "s", memd.path / place)
    talk.branch = "night"
    ingest(memd, talk.user("Why do night boats wait?"))
    assert memd.call("sessions", project=str(main))["total"] == 1


def test_a_deleted_project_with_a_like_name_is_no_worktree(home):
    memd, main = home.start(model=False, MEMD_PROJECTS_ISOLATED="ferry-payroll"), checkout(home, "ferry")
    on_main, isolated = (
        Claude(memd.path / f"{name}.jsonl", name, memd.path / name) for name in ("ferry-docs", "ferry-payroll")
    )
    isolated.branch = "rates"
    ingest(memd, on_main.user("Fix a typo."), isolated.user("Raise the rates."))
    assert memd.call("sessions", project=str(main))["total"] == 0


def test_a_transcript_that_gives_little_or_nothing_is_named(memd, talk):
    talk.write({"type": "mode", "sessionId": "s1"})
    changed = Claude(memd.path / "logs/s2.jsonl", "s2").user("Still understood.")
    for _ in range(3):
        changed.line("utterance", "Said in a new way.")
    ingest(memd, talk, changed)
    for output in (done.stdout + done.stderr for done in (memd.run("memd", "status"), memd.run("memd", "doctor"))):
        assert str(talk.file) in output and "no message was found in its 1 line" in output
        assert str(changed.file) in output and "3 of its 4 lines are of a shape" in output
    assert ingest(memd, talk.user("Here now."))["problems"] == []


@pytest.mark.parametrize(
    "row",
    ['{"type": "user", "message": {"content": "tor', '{"type": "user", "message": {"content": 7}}', "[1]", "huge"],
)
def test_a_torn_huge_or_unknown_row_costs_that_row_alone(memd, talk, row):
    talk.user("Check the tides.").call("Bash", command="make tides")
    with talk.file.open("a") as file:
        file.write((json.dumps({"type": "user", "x": [0] * 1_000_001}) if row == "huge" else row) + "\n")
    talk.result("Exit code 1\nerror: no moon", True).says("There is no moon.")
    assert ingest(memd, talk)["bad_lines"] == 1
    [turn] = turns(memd)
    assert (turn["reply"], turn["commands"][0]["error"]) == ("There is no moon.", "error: no moon")


def test_every_word_of_a_huge_paste_is_found_though_only_its_ends_are_embedded(home):
    log = "".join(
        f"line {number} of the harbour log says nothing new{' but kraken' * (number == 9000)}\n"
        for number in range(18_000)
    )
    ingest(home.start(), Claude(home.path / "s.jsonl", "s").user(log))
    assert "kraken" in home.texts("kraken")[0]
    index = home.call("status")["index"]
    assert index["passages"] > 1000 and index["pending"] == index["in_graph"] == 0


@pytest.mark.parametrize("prompt", ["<private>My own affair.</private>", [{"type": "image", "source": {}}]])
def test_the_reply_to_a_prompt_that_leaves_no_words_is_not_the_last_turns(memd, talk, prompt):
    ingest(memd, talk.user("Paint the hull.").says("Painted.").user(prompt).says("That is a gull."))
    assert [(turn.get("request"), turn["reply"]) for turn in turns(memd)] == [
        ("Paint the hull.", "Painted."),
        (None, "That is a gull."),
    ]


def test_interrupting_a_slash_command_leaves_the_turn_before_it_alone(memd, talk):
    ingest(memd, talk.user("Paint the hull.").says("Painted.").slash("review").user("[Request interrupted by user]"))
    assert [(turn.get("reply"), "interrupted" in turn) for turn in turns(memd)] == [("Painted.", False), (None, True)]


def test_the_persons_words_are_told_from_the_programs_around_a_tool(memd, talk):
    marked_up = "<project_context>A ferry line.</project_context>\nList the piers."
    talk.user(marked_up).user("<environment_context>zsh</environment_context>")
    talk.call("AskUserQuestion").refuses(
        "The user wants to clarify these questions.\n    Start by asking them.\n\n    Questions asked:\n"
        '- "Which coast?"\n  Answer: North\n- "Which year?"\n  (No answer provided)'
    )
    talk.call("AskUserQuestion").result('The user answered: "Which year?"="This one". Read the answers carefully.')
    talk.call("Bash", command="ls piers").result("a", also=[{"type": "text", "text": "and sort them"}])
    talk.call("ExitPlanMode").result(also=[{"type": "text", "text": "[Request interrupted by user]"}])
    talk.call("Bash", command="rm x").refuses("Keep it.\n\n<system-reminder>Be brief.</system-reminder>")
    talk.runs(long := "rm " + "old " * 200, f"Permission to use Bash with command {long} has been denied.", error=True)
    ingest(memd, talk)
    assert words_of_the_user(memd) == [marked_up, "North", "This one", "and sort them", "Keep it."]
    assert [command["outcome"] for command in turns(memd)[0]["commands"]] == ["passed", "refused", "refused"]


def test_a_commit_keeps_nothing_private_or_purged(memd, talk):
    talk.user("Commit.").runs("# <private>\ngit commit -qm 'Hide the quetzal'\n# </private>")
    ingest(memd, talk.runs("git commit -m 'Tune the xylophone'", "[main 1a2b3c4] Tune the xylophone"))
    memd.call("forget", id=turns(memd)[0]["commands"][-1]["id"], purge=True)
    # A copy with another hash stands for a commit that an earlier release never stored.
    ingest(memd, memd.write("logs/copy.jsonl", talk.file.read_text().replace("1a2b3c4", "5d6e7f8")))
    assert [message["text"] for message in messages(memd)] == ["Commit.", "Ran: #"]


def test_a_purged_project_does_not_come_back_as_anothers_worktree(memd):
    talk = Claude(memd.path / "s.jsonl", "s", memd.path / "ferry-fix", time=1_700_000_000)
    talk.branch = "fix"
    ingest(memd, talk.user("Plan the surprise party."))
    memd.call("forget", project=talk.cwd, purge=True)
    checkout(memd, "ferry")
    ingest(memd, talk.says("Hire a band."))  # as old as the rest, but not read before
    assert messages(memd) == []
