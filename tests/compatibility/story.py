"""An invented week of use that leaves a row in every table, and the questions that read it all back."""

import json
import os

from tests.support.agent import Agent, checkout
from tests.support.transcripts import Claude
from tests.support.upkeep import FACTS

BEGINS = 1_767_600_000.0  # 2026-01-05
PURGED = "quetzal"  # in a note and a session that were erased; the session's transcript still has it
TEAM = "harbour team"  # a namespace
_KINDS = ["note", "summary", "rule", "voice", "trait", "colleague", "topic", "message"]


def live(home):
    _summarised_notes(home)
    _notes(home)
    _sessions(home)
    if _has(home, "entities"):
        _knowledge(home)
    home.remember("The harbour team deploys on Tuesdays.", namespace=TEAM, tags=["deploy"])
    home.call("configure_auto_recall", max_results=5, min_interval=60)
    home.advance(days=1)
    home.call("upkeep")
    home.call("settle")
    home.call("export", path=str(home.path / "export.jsonl"))


def questions(home):
    """Each is a method and its parameters."""
    for namespace in ({}, {"namespace": TEAM}):
        for archived in (False, True):
            listing = {"kind": _KINDS, "archived": archived, "limit": 1000, **namespace}
            yield "list", listing
            for record in home.call("list", **listing)["records"]:
                yield "get", {"id": record["id"], "archived": archived, **namespace}
                if record["kind"] != "message":
                    yield "history", {"id": record["id"], **namespace}
    yield from ((method, {}) for method in ("sessions", "resolve", "configure_auto_recall", "get_persona"))
    yield "get_rules", {"project": "lighthouse"}
    yield "why", {"session": "live-1"}
    yield "memory", {"command": "view", "path": "/memories/habits.md"}
    if _has(home, "entities"):
        yield "list", {"kind": ["fact", "resource"]}
        yield "entities", {}
        yield "resource", {"name": "acme/lighthouse#7", "project": "lighthouse"}


def _has(home, method):
    """The story can still be lived by an earlier release."""
    return method in {described["name"] for described in home.call("describe")["methods"]}


def _knowledge(home):
    home.write("documents/manual.md", "# Manual\n\n## Stairs\n\nThe spiral staircase has 114 steps.\n")
    text = "We decided to use SQLite as our database. See acme/lighthouse#7 and acme/lighthouse#8."
    line = {"session": "store", "role": "user", "text": text, "time": home.now, "project": "lighthouse"}
    home.write("transcripts/store.jsonl", json.dumps(line) + "\n")
    home.call("settle")
    assert len(home.call("resources_to_fetch")["wanted"]) == 2
    copy = {"title": "The lamp flickers", "text": "It flickers at dusk.", "etag": '"1"'}
    home.call("store_resource", name="acme/lighthouse#7", outcome="fetched", **copy)
    home.call("store_resource", name="acme/lighthouse#8", outcome="failed", fault="not found")


def _summarised_notes(home):
    for fact in FACTS:
        home.remember(fact, project="billing")
    home.advance(days=8)
    assert home.call("summarize")["summary_id"]


def _notes(home):
    project = str(checkout(home, "lighthouse"))

    def keep(text, **params):
        home.advance(60)
        return home.remember(text, **params)

    lamp = keep("The lamp controller polls every 5 seconds.", project=project, tags=["lamp"], type="decision")
    for seconds in (10, 20):
        home.advance(60)
        home.call("update", id=lamp, text=f"The lamp controller polls every {seconds} seconds.")
    horn = keep("Foghorn schedules live in `config/horn.toml`.", project=project, related=[lamp], title="Foghorn")
    tides = keep("潮位表は毎朝更新する。Café hours are naïve local times. 🌊", tags=["tides"])
    home.call("observe_memory_usage", memory_ids=[lamp, tides], context_tags=["weather"])
    home.call("mark_unhelpful", id=horn, prompt="why is the foghorn so loud in the demo video?")
    home.call("contest", id=keep("Buoy data is kept in Parquet."), rival=keep("We keep nothing but CSV files."))
    keep("Releases are signed with minisign.", supersedes=[keep("GPG signs whatever we publish.")])
    keep("Answer in British English.", pinned=True)
    keep("The visitor wifi is down this month.", expires_in="30d")
    keep("Never push to main without a review.", kind="rule", title="Reviews", project=project)
    keep("Short sentences, no exclamation marks.", kind="voice")
    keep("Prefers tables to prose.", kind="trait")
    keep("Looks after the radio link.", kind="colleague", about="Ingrid")
    keep("Everything about the lamp.", kind="topic", title="lamp")
    home.call("memory", command="create", path="/memories/habits.md", file_text="Run the linter before a commit.\n")
    os.utime(home.brain / "memories/habits.md", (BEGINS, BEGINS))
    home.call("forget", id=keep("The old pier camera is a webcam on a stick."))
    home.call("forget", id=keep(f"The {PURGED} project is a secret."), purge=True)
    gone = keep("A note whose file was deleted by hand.")
    (home.path / home.call("get", id=gone)["path"]).unlink()
    home.call("settle")


def _sessions(home):
    talks = {
        "lens": ["Why does the lens motor stall at night?", "Cold grease. Switching to a synthetic one cured it."],
        "paint": ["Which paint did we pick for the railing?", "A zinc primer under white enamel."],
        "erased": [f"Tell me about {PURGED}.", f"There is little to say about {PURGED}."],
    }
    for session, texts in talks.items():
        home.advance(600)
        lines = (
            {"session": session, "role": role, "text": text, "time": home.now + at, "project": "lighthouse"}
            for at, (role, text) in enumerate(zip(("user", "assistant"), texts, strict=True))
        )
        home.write(f"transcripts/{session}.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
    talk = Claude(home.path / "transcripts/shutter.jsonl", "shutter", "lighthouse", home.now)
    talk.user("Make the shutter close at dawn.").runs("make test", "error: the shutter is stuck", error=True)
    talk.edits("shutter.py").runs("make test").runs("git commit -m 'Close at dawn'", "[main 1a2b3c4] Close at dawn")
    talk.call("TodoWrite", todos=[{"content": "Oil the hinge", "status": "pending"}]).result().says("It closes now.")
    talk.write({"type": "ai-title", "aiTitle": "The shutter at dawn", "sessionId": "shutter"})
    home.advance(600)
    home.call("settle")
    home.call("forget", session="paint")
    home.call("forget", session="erased", purge=True)
    agent = Agent(home, "live-1", home.path / "lighthouse")
    agent.start()
    agent.ask("How often does the lamp controller poll?")
    agent.reply("Every 20 seconds.")
    agent.end()
