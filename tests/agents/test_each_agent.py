"""One session in each real agent, with every agent set up, so that those which run others' hooks show it."""

import pytest

from memd.agents import AGENTS
from tests.agents.model_server import REPLY
from tests.agents.offline import COMMANDS, recall_call, shell_call
from tests.support.transcripts import Claude, ingest

COMMAND, ERROR, FIX = "tidectl load", "the harbour register is locked by another loader", "tidectl unlock --stale"
PROMPT, RECALLED, LOOKED_UP = "Which port does the staging database use?", "listens on port 6543", "is kept in Tromso"
BRIEFING = "To search earlier sessions"


@pytest.mark.parametrize("agent", COMMANDS)
def test_an_agent_gets_everything_once_and_its_session_comes_back_as_a_turn(agents, agent):
    home = agents.home
    home.env["PATH"] = f"{home.path / 'tools'}:{home.env['PATH']}"
    home.write("tools/tidectl", f"#!/bin/sh\necho 'error: {ERROR}' >&2\nexit 3\n").chmod(0o755)
    assert home.run("memd", "setup", *AGENTS, "--yes").returncode == 0
    old = Claude(home.path / "old.jsonl", "old", agents.project).user("load the tides")
    ingest(home, old.runs(COMMAND, f"error: {ERROR}", error=True).runs(FIX).runs(COMMAND).says("Loaded."))
    home.remember(f"# Staging\n\nThe staging database {RECALLED}.")
    home.remember(f"# Backups\n\nThe offsite backup archive {LOOKED_UP}.")

    calls = shell_call(agent, COMMAND), recall_call(agent, "offsite backup archive")
    first, after_failure, after_recall, *_ = agents.ask(agent, PROMPT, *calls)

    assert first.count(BRIEFING) == 1 and first.count(RECALLED) == (agent != "grok")  # which gets it with a result
    assert FIX not in first and LOOKED_UP not in after_failure and LOOKED_UP in after_recall
    assert [after_failure.count(text) for text in (BRIEFING, RECALLED, FIX)] == [1, 1, 1]
    (prompt,) = home.call("why", limit=5)["prompts"]
    again = home.call("auto_recall", session=prompt["session"], prompt="Where is the offsite backup archive kept?")
    assert again["reason"] == "already_delivered"

    home.call("settle")
    (session,) = (one for one in home.call("sessions", turns=5)["sessions"] if one["session"] != "old")
    assert (session["session"], session["agent"], session["project"]) == (prompt["session"], agent, "harbour")
    assert [(turn["request"], turn["outcome"]) for turn in session["turns"]] == [(PROMPT, REPLY)]
    said = [one for one in home.call("list", kind="message")["records"] if one["session"] == session["session"]]
    assert {one["text"] for one in said} == {PROMPT, f"Ran: {COMMAND}\nIt failed: error: {ERROR}", REPLY}
    assert home.call("status")["problems"] == []


def test_pi_and_its_fork_are_told_apart_where_they_share_one_extension(agents):
    home, shared = agents.home, agents.home.path / ".omp/agent"
    home.env |= {"MEMD_MODEL_EMBEDDING": "none", "PI_CODING_AGENT_DIR": str(shared)}
    (home.path / ".pi/agent/models.json").rename(shared / "models.json")
    assert home.run("memd", "setup", "pi", "omp", "--yes").returncode == 0
    home.remember(f"# Backups\n\nThe offsite backup archive {LOOKED_UP}.")
    for agent in ("pi", "omp"):
        first, after_recall, *_ = agents.ask(agent, PROMPT, recall_call(agent, "offsite backup archive"))
        assert first.count(BRIEFING) == 1 and LOOKED_UP in after_recall
        # A tool's result is credited only to a session of the agent that called it.
        session, asked = home.call("why", limit=1)["prompts"][0]["session"], "Where is the offsite backup archive kept?"
        assert home.call("auto_recall", session=session, prompt=asked)["reason"] == "already_delivered"
