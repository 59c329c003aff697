"""The agents' own memory as a source: read in place, and given to the agents that don't load it."""

import pytest

from memd.agents.claude_code import slug_of
from tests.support.agent import checkout
from tests.support.home import eventually
from tests.support.transcripts import Claude, Codex, ingest

FREEZE = "The timetable export is frozen every December, because the printers take it then."
ASKED = "why is the timetable export frozen in December?"
FOLDERS = {"claude-code": ".claude/projects", "codex": ".codex/sessions", "gemini": ".gemini/tmp"}


@pytest.fixture
def user(home):
    home.ferry = checkout(home, "ferry")
    for folder in FOLDERS.values():
        (home.path / folder).mkdir(parents=True)
    home.env["MEMD_SOURCES_TRANSCRIPTS"] = ",".join(str(home.path / folder) for folder in FOLDERS.values())
    home.claude = home.path / ".claude/projects" / slug_of(str(home.ferry))
    Claude(home.claude / "old.jsonl", "old", home.ferry).user("hello")
    return home


def memorise(home, agent, text=FREEZE):
    if agent == "claude-code":
        home.write(home.claude / "memory/MEMORY.md", "# Memory\n\n- [Freeze](freeze.md) — the December freeze\n")
        return home.write(home.claude / "memory/freeze.md", f"---\nname: Freeze\ntype: project\n---\n{text}\n")
    if agent == "gemini":
        home.write(".gemini/tmp/ferry/.project_root", str(home.ferry))
    return home.write(".gemini/tmp/ferry/memory/MEMORY.md" if agent == "gemini" else ".codex/memories/MEMORY.md", text)


def read(home):
    return [record["text"] for record in home.call("list", kind="document")["records"]]


def ask(home, agent):
    home.hook("SessionStart", agent, home.ferry, agent, source="startup")
    return home.hook("BeforeAgent" if agent == "gemini" else "UserPromptSubmit", agent, home.ferry, agent, prompt=ASKED)


@pytest.mark.parametrize("owner", FOLDERS)
def test_an_agents_memory_reaches_the_others_and_not_itself(user, owner):
    file = memorise(user, owner)
    before = (file.read_bytes(), file.stat().st_mtime_ns, sorted(file.parent.iterdir()))
    user.start()
    assert read(user) == [FREEZE]
    assert {agent for agent in FOLDERS if FREEZE in ask(user, agent)} == FOLDERS.keys() - {owner}
    why = user.call("why", session=owner, cwd=str(user.ferry))["prompts"][0]["considered"]
    assert "own memory" in why[0]["outcome"]
    assert (file.read_bytes(), file.stat().st_mtime_ns, sorted(file.parent.iterdir())) == before


def test_the_transcript_names_the_agent_of_a_session_whose_start_was_missed(user):
    memorise(user, "codex")
    ingest(user.start(), Codex(user.path / "late.jsonl", "late", user.ferry).header().user("hello"))
    assert FREEZE not in user.hook("UserPromptSubmit", "late", user.ferry, "codex", prompt=ASKED)


def test_changes_are_followed(user):
    user.start(model=False)
    file = memorise(user, "claude-code")
    eventually(lambda: read(user) == [FREEZE])
    file.unlink()
    eventually(lambda: read(user) == [])


def test_a_memory_belongs_to_its_project_or_is_not_read(user):
    memorise(user, "claude-code")
    user.write(".claude/projects/-no-such-folder/memory/stray.md", "The bakery closes on Mondays.")
    (user.claude / "old.jsonl").unlink()
    Claude(user.claude.with_name("below") / "s.jsonl", "s", user.ferry / "docs").user("hello")
    records = user.start(model=False).call("list", kind="document")["records"]
    assert [(record["text"], record["project"]) for record in records] == [(FREEZE, "ferry")]


@pytest.mark.parametrize(
    ("setting", "kept"),
    [
        ({"MEMD_PROJECTS_ISOLATED": "ferry"}, [FREEZE]),
        ({"MEMD_PROJECTS_EXCLUDED": "ferry"}, []),
        ({"MEMD_SOURCES_AGENT_MEMORY": "false"}, []),
    ],
)
def test_settings_keep_memory_apart(user, setting, kept):
    memorise(user, "claude-code"), memorise(user, "codex", "Codex knows of the December freeze in ferry.")
    user.start(model=False, **setting)
    assert [one["text"] for one in user.call("list", kind="document", project="ferry")["records"]] == kept
    assert user.texts("December freeze", cwd=str(checkout(user, "bakery"))) == []


def test_a_memory_that_its_agent_has_turned_off_is_not_read(user):
    memorise(user, "claude-code"), memorise(user, "codex")
    assert len(read(user.start(model=False))) == 2
    user.write(".claude/settings.json", '{"autoMemoryEnabled": false}')
    user.write(".codex/config.toml", "[features]\nmemories = false\n")
    user.call("settle")
    assert read(user) == []
