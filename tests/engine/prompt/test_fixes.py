"""What fixed an error the last time: on a failed command, and on an error that is pasted into a prompt."""

import re

import pytest

from tests.support.agent import Agent, checkout
from tests.support.home import DAY
from tests.support.transcripts import Claude, ingest

LOCKED = "sqlite3.OperationalError: attempt to write a readonly database"
EXPLAINED = "The fixture was copied without its write bit, so I set the mode when copying."


@pytest.fixture
def memd(home):
    return home.start(model=False)


def session(home, name="old", days_ago=5, project="ferry"):
    folder = checkout(home, project)
    return Claude(home.path / "said" / f"{name}.jsonl", name, folder, home.now - days_ago * DAY).user("load the tides")


def fails(home, command, output, name="new", project="ferry", **fields):
    folder, given = checkout(home, project), {"command": command}
    return home.hook("PostToolUseFailure", name, folder, tool_input=given, error=f"Exit code 1\n{output}", **fields)


def lines(block):
    return re.findall("^> (.*)", block, re.MULTILINE)


@pytest.fixture
def fixed(memd):
    old = session(memd).runs("make seed", f"seeding\n{LOCKED}", error=True).runs("ls -l db").runs("git status")
    ingest(memd, old.edits("db/seed.py").runs("chmod u+w db/tides.db").runs("make seed").says(EXPLAINED))
    return memd


def test_a_failed_command_gets_what_fixed_it(fixed):
    assert lines(fails(fixed, "make seed 2>&1", f"seeding 14 harbours\n{LOCKED}")) == [
        "Failed: make seed",
        f"With: {LOCKED}",
        "Edited: db/seed.py",
        "Ran: chmod u+w db/tides.db",
        "Passed: the same command",
        f"Agent: {EXPLAINED}",
    ]


def test_a_fix_comes_once_until_the_session_is_compacted(fixed):
    agent = Agent(fixed, "new", checkout(fixed, "ferry"))
    assert fails(fixed, "make seed", LOCKED, agent_id="helper")  # which uses up nothing of its parent's
    assert fails(fixed, "make seed", LOCKED)
    assert fails(fixed, "make seed", LOCKED) == "" and "chmod" not in agent.ask(LOCKED)
    agent.compact()
    assert fails(fixed, "make seed", LOCKED)


def test_a_pasted_error_gets_it_too(fixed):
    agent = Agent(fixed, "new", checkout(fixed, "ferry"))
    block = agent.ask(f"any idea?\n\n$ python -m ferry.seed\nworker 7 | {LOCKED}\nshutting down")
    assert "Ran: chmod u+w db/tides.db" in lines(block) and block.count(EXPLAINED) == 1
    assert agent.why()["reason"] == "surfaced"
    assert fails(fixed, "make seed", LOCKED) == ""


@pytest.mark.parametrize(
    ("agent", "event", "failed", "passed"),
    [
        ("codex", "PostToolUse", f"seeding\n{LOCKED}\n", "seeded"),
        (
            "gemini",
            "AfterTool",
            {"llmContent": f"<untrusted_context>\nOutput: {LOCKED}\nExit Code: 2\n</untrusted_context>"},
            {"llmContent": f"<untrusted_context>\nOutput: {LOCKED}\n</untrusted_context>"},
        ),
    ],
)
def test_the_other_agents_get_it(fixed, agent, event, failed, passed):
    def ran(command, response):
        folder = checkout(fixed, "ferry")
        return fixed.hook(event, "new", folder, agent, tool_input={"command": command}, tool_response=response)

    assert ran("make seed", passed) == "" and ran("tail seed.log", failed) == ""
    assert "chmod" in ran("make seed", failed)


def test_a_fix_stays_in_its_project_and_goes_when_it_is_forgotten(fixed):
    assert fails(fixed, "make seed", LOCKED, project="bakery") == ""
    asked = {"session": "s", "project": "ferry", "command": "make seed", "output": LOCKED, "dry_run": True}
    fixed.call("forget", id=fixed.call("command_failed", **asked)["id"])
    assert fails(fixed, "make seed", LOCKED) == ""


def test_a_fix_that_was_taken_back_is_not_given(fixed):
    asked = {"session": "s", "project": "ferry", "command": "make seed", "output": LOCKED, "dry_run": True}
    fixed.call("mark_outdated", id=fixed.call("command_failed", **asked)["id"])
    assert fails(fixed, "make seed", LOCKED) == ""
    later = session(fixed, "later", 2).runs("make seed", LOCKED, error=True).edits("db/skip.py").runs("make seed")
    ingest(fixed, later.says("The seed step is skipped now."))
    assert "skip.py" in fixed.call("command_failed", **asked)["context"]
    ingest(fixed, later.user("no, that is wrong, revert it").edits("db/skip.py").says("Reverted."))
    assert fails(fixed, "make seed", LOCKED) == ""


def test_the_mode_holds(fixed):
    fixed.call("configure_auto_recall", mode="silent")
    assert fails(fixed, "make seed", LOCKED) == ""
    fixed.call("configure_auto_recall", mode="pointer")
    block = fails(fixed, "make seed", LOCKED)
    assert "chmod" not in block and "chmod" in Agent(fixed, "new", fixed.path).follow(block, "memd show")


@pytest.mark.parametrize(
    ("failed", "error", "passed"),
    [
        ("tidectl sync --all", "unknown flag: --all", "tidectl sync --every-port"),
        ("python load.py", "sh: python: command not found", "python3 load.py"),
        ("alembic upgrade head", "ModuleNotFoundError: No module named 'ferry'", "uv run alembic upgrade head"),
        ("make docs", "make: *** No rule to make target 'docs'. Stop.", "cd site && make docs"),
    ],
)
def test_another_way_to_run_it_is_a_fix(memd, failed, error, passed):
    ingest(memd, session(memd).runs(failed, error, error=True).runs("pwd").runs(passed).says("Loaded."))
    assert lines(fails(memd, failed, error))[2:] == [f"Passed: {passed}"]


@pytest.mark.parametrize(
    ("reply", "counts"),
    [
        ("The kernel allowed too few open files. That is raised, and the loader runs.", True),
        ("I raised the limit on open files, but it still stops.", False),
        ("The timetable has its new colours.", False),
    ],
)
def test_without_another_run_the_reply_decides(memd, reply, counts):
    error = "OSError: [Errno 24] Too many open files"
    ingest(memd, session(memd).runs("./load", error, error=True).runs("sudo launchctl limit maxfiles 9000").says(reply))
    block = fails(memd, "./load", error)
    assert ("maxfiles" in block and "not run again" in block) if counts else block == ""


@pytest.mark.parametrize(
    ("command", "error"),
    [
        ("pytest -q", "FAILED tests/test_tides.py::test_spring_tide - assert 3 == 4"),
        ("cargo build", "error[E0425]: cannot find value `depth` in this scope"),
        ("go vet ./...", "tides/load.go:14:2: declared and not used: depth"),
        ("grep -rn neap tides", ""),
        ("cat tides/notes.md", "cat: tides/notes.md: No such file or directory"),
        ("make all", "make: *** [all] Error 2"),
    ],
)
def test_everyday_failures_get_nothing(memd, command, error):
    old = session(memd).runs(command, error, error=True).edits("tides/load.py").runs(command).says("It passes.")
    ingest(memd, old)
    assert fails(memd, command, error) == ""


def test_a_test_run_that_fails_for_want_of_a_service_is_no_everyday_failure(memd):
    error = "FAILED tests/test_db.py::test_load - Error: connect ECONNREFUSED 127.0.0.1:5432"
    ingest(memd, session(memd).runs("pytest", error, error=True).runs("docker compose up -d db").runs("pytest"))
    assert fails(memd, "pytest", error.replace("5432", "6379")) == ""
    assert "Ran: docker compose up -d db" in lines(fails(memd, "pytest", error))


@pytest.mark.parametrize(
    "then",
    [
        lambda old: old.runs("git status").runs("make seed"),
        lambda old: old.edits("db/seed.py").runs("make seed", LOCKED, error=True),
        lambda old: old.edits("db/seed.py").runs("make seed").runs("make seed", LOCKED, error=True),
        lambda old: old.edits("db/seed.py").runs("make seed | tail -3", LOCKED),
        lambda old: old.runs("make seed", "Error: no tide table", error=True).edits("db/seed.py").runs("make seed"),
    ],
    ids=["it passed by itself", "it never passed", "it came back", "a filter hid it", "the edit was for another error"],
)
def test_nothing_comes_where_nothing_fixed_it(memd, then):
    ingest(memd, then(session(memd).runs("make seed", LOCKED, error=True)).says("That is all for now."))
    assert fails(memd, "make seed", LOCKED) == ""


def test_a_session_is_not_told_of_its_own_fix(fixed):
    assert fails(fixed, "make seed", LOCKED, name="old") == ""


def test_a_failure_is_found_when_its_result_was_read_later_than_its_call(memd):
    ingest(memd, old := session(memd).call("Bash", command="make seed"))
    ingest(memd, old.result(LOCKED, error=True).edits("db/seed.py").runs("make seed"))
    assert "Edited: db/seed.py" in lines(fails(memd, "make seed", LOCKED))


@pytest.mark.parametrize("then", ["nothing", "outdated", "reverted"])
def test_a_fix_from_the_turn_after_the_failure_goes_with_that_turn(memd, then):
    old = session(memd).runs("make seed", LOCKED, error=True).says("Shall I change the mode?")
    old.user("yes").runs("chmod 777 db/tides.db").runs("make seed").says(EXPLAINED)
    ingest(memd, old.user("no, revert that").says("Reverted.") if then == "reverted" else old)
    if then == "outdated":
        memd.call("mark_outdated", id=memd.ids("chmod 777")[0])
    assert ("chmod 777" in fails(memd, "make seed", LOCKED)) is (then == "nothing")
