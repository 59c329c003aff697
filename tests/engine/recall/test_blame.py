"""The turns that changed a file, in a real repository."""

import pytest

from memd_client import RemoteError
from tests.support.agent import Agent
from tests.support.repository import WHY, Repository, ferry_repository
from tests.support.transcripts import ingest


@pytest.fixture
def repo(home):
    return ferry_repository(home)


def test_a_file_has_its_turns_with_their_reasons_and_commits(repo):
    changes = repo.blame()["changes"]
    assert [(one["session"], one.get("subject"), one.get("inferred")) for one in changes] == [
        ("open", None, None),
        ("metres", "Use metres", True),
        ("slow", "Pace the import", None),
    ]
    assert (changes[2]["outcome"], changes[2]["commit"]) == (WHY, repo.git("rev-parse", "HEAD~").strip())


def test_a_line_has_the_turns_behind_its_commit(repo):
    assert [repo.sessions(line=line) for line in (2, 3, 4)] == [["slow"], ["metres"], ["open"]]
    by_hand = repo.blame(line=1)
    assert "by Ada" in by_hand["notice"] and "No recorded turn is tied to that" in by_hand["notice"]
    printed = repo.home.run("memd", "blame", "load.py:2", cwd=repo.folder / "tides").stdout
    assert WHY in printed and "Pace the import" in printed and "metres" not in printed


def test_a_rename_and_a_rewritten_hash_lose_nothing(repo):
    repo.git("checkout", "-q", "tides")
    repo.git("rebase", "-q", "--force-rebase", "--signoff", "--root")
    repo.git("mv", "tides/load.py", "tides/fëed me.py")
    repo.commit("Rename", repo.home.now)
    [change] = repo.blame("tides/fëed me.py", line=2)["changes"]
    assert (change["session"], change.get("inferred")) == ("slow", None)


def test_edits_count_from_any_checkout_but_not_of_a_namesake(repo):
    repo.git("worktree", "add", "-q", "../ferry-fix")
    repo.home.write("ferry/old/tides/load.py", "")
    other = Repository(repo.home, "tram")
    ingest(
        repo.home,
        repo.session("worktree", 0.5, repo.home.path / "ferry-fix").user("retry").edits("tides/load.py"),
        repo.session("namesake", 0.4).user("keep the old one").edits("old/tides/load.py"),
        repo.session("elsewhere", 0.3)
        .user("there too")
        .call("Edit", file_path=f"{other.folder}/tides/load.py")
        .result(),
        repo.session("refused", 0.2).user("undo").call("Edit", file_path=f"{repo.folder}/tides/load.py").refuses(),
    )
    ingest(repo.home, repo.session("laptop", 0.1, "/gone/ferry").user("cache").edits("tides/load.py"), project="ferry")
    assert repo.sessions() == ["laptop", "worktree", "open", "metres", "slow"]
    with pytest.raises(RemoteError, match=r"could be old/tides/load\.py, tides/load\.py"):
        repo.blame("load.py")


@pytest.mark.parametrize(
    ("path", "line", "error"),
    [("tides", None, "is a folder"), ("no.py", None, "has no file"), ("tides/load.py", 9, "has only 4 lines")],
)
def test_bad_input_is_named(repo, path, line, error):
    with pytest.raises(RemoteError, match=error):
        repo.blame(path, line=line)


def test_the_tool_stays_in_its_project(repo):
    def tool(folder, path):
        return repo.home.call("call_tool", name="blame", arguments={"path": path}, cwd=str(folder))["text"]

    assert f"> Agent: {WHY}" in tool(repo.folder, "load.py")
    with pytest.raises(RemoteError, match="outside the project"):
        tool(Repository(repo.home, "secret").folder, f"{repo.folder}/tides/load.py")


def test_a_prompt_that_asks_why_gets_the_turn_that_explains_the_file_before_later_ones(repo):
    chores = repo.session("chores", 0.5)
    for n in range(5):
        chores.user(f"rename variable {n}").edits("tides/load.py").says("Renamed.")
    ingest(repo.home, chores)
    agent = Agent(repo.home, "new", repo.folder)
    assert WHY in agent.ask("how come load.py looks so odd?")
    assert "a file that they changed" in agent.why()["gate"]
    assert WHY not in agent.ask("and why is load.py written that way?")


def test_an_outdated_turn_is_labelled_and_no_prompt_gets_it(repo):
    repo.home.call("mark_outdated", id=repo.blame(line=2)["changes"][0]["id"])
    assert "· outdated" in repo.home.run("memd", "blame", "tides/load.py:2", cwd=repo.folder).stdout
    for prompt in ("how come load.py looks so odd?", "what did we do in the past 30 days?"):
        block = Agent(repo.home, prompt, repo.folder).ask(prompt)
        assert "metres" in block and WHY not in block


def test_an_edit_that_was_only_agreed_to_comes_with_its_proposal(repo):
    said = repo.session("clocks", 2).user("times are an hour out").says("The feed is in UTC. Shall I convert it?")
    said.user("ok, go ahead").edits("tides/zone.py").says("Done.")
    ingest(repo.home, said.user("make the title bold").edits("tides/title.py").says("Done."))
    assert (
        "Before that: times are an hour out → The feed is in UTC."
        in repo.home.run("memd", "blame", "zone.py", cwd=repo.folder).stdout
    )
    assert "proposal" not in repo.blame("title.py")["changes"][0]
    assert "The feed is in UTC." in Agent(repo.home, "new", repo.folder).ask("why is there a zone.py?")
