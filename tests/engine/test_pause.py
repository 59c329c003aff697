"""`memd pause`: nothing said meanwhile is recorded, then or later, and nothing is injected."""

import json
import os
from datetime import UTC, datetime

import pytest

from tests.support.transcripts import Claude, ingest, messages
from tests.support.upkeep import refused

NOTE, QUESTION, SECRET = "Walruses eat clams.", "Do walruses eat clams?", "quillwort"


@pytest.fixture
def memd(home):
    home.set_clock(int(home.now))
    home.start(model=False, MEMD_SOURCES_TRANSCRIPTS=str(home.path / "watched")).remember(NOTE)
    return home


def session(home, name, folder="watched"):
    return Claude(home.write(f"{folder}/{name}.jsonl", ""), name, home.path, time=home.now - 100)


def said(home):
    home.call("settle")
    return {message["text"] for message in messages(home)}


def test_what_is_said_meanwhile_stays_out_across_a_restart_and_a_later_reading(memd):
    watched, elsewhere = session(memd, "a").user("Before the pause."), session(memd, "b", "elsewhere")
    assert "until `memd resume`" in memd.run("memd", "pause").stdout
    watched.time = elsewhere.time = memd.now
    watched.user(f"About {SECRET}.").runs(f"grep {SECRET} a", "no such file", error=True)
    elsewhere.user(f"More on {SECRET}.")
    memd.advance(100)
    os.utime(memd.write_session("untimed", f"Untimed {SECRET}."), (memd.now, memd.now))
    assert "paused" in memd.restart().run("memd", "status").stdout

    memd.advance(100)
    assert memd.call("resume") == {"paused": False} and not memd.call("status")["paused"]
    watched.time = memd.now
    watched.says(f"My late answer on {SECRET}.").write({"type": "ai-title", "sessionId": "a", "aiTitle": SECRET})
    watched.user("After the pause.").says("Noted.")
    untimed = memd.write_session("untimed", f"Untimed {SECRET}.", "Untimed, afterwards.")
    os.utime(untimed, (memd.now + 1, memd.now + 1))
    ingest(memd, elsewhere)
    memd.call("ingest", paths=[str(memd.write("copy.jsonl", watched.file.read_bytes()))])

    assert said(memd) == {"Before the pause.", "After the pause.", "Noted.", "Untimed, afterwards."}
    assert memd.files_holding(SECRET) == [untimed]


def test_a_line_that_an_agent_dates_earlier_stays_out_and_an_old_history_is_still_read(memd):
    known = session(memd, "a").user("Before the pause.")
    memd.call("pause")
    known.user(f"Dated by its session: {SECRET}.")
    session(memd, "old").user("An old session that has just been copied here.")
    assert said(memd) == {"Before the pause.", "An old session that has just been copied here."}


def test_hooks_are_silent_and_keep_nothing_until_the_time_is_up(memd):
    memd.hook("UserPromptSubmit", "s", memd.path, prompt="Rename the helper.")
    assert memd.call("pause", duration="90m") == {"paused": True, "paused_until": memd.now + 5400}
    assert memd.hook("SessionStart", "s", memd.path) == ""
    assert memd.hook("UserPromptSubmit", "s", memd.path, prompt=f"{QUESTION} {SECRET}") == ""
    refused(memd, "paused", "call_tool", name="remember", arguments={"text": SECRET})
    memd.advance(5400)
    memd.hook("Stop", "s", memd.path, last_assistant_message=f"On {SECRET}: yes.")
    memd.hook("SessionEnd", "s", memd.path)
    assert NOTE in memd.hook("UserPromptSubmit", "s", memd.path, prompt=QUESTION)
    memd.stop()
    assert memd.files_holding(SECRET) == []


def test_a_bad_duration_is_named_and_pauses_nothing(memd):
    done = memd.run("memd", "pause", "soon")
    assert done.returncode and "not a time span" in done.stderr
    assert json.loads(memd.run("memd", "resume", "--json").stdout) == {"paused": False}


def test_what_aider_wrote_in_a_pause_stays_out_when_it_is_read_after_the_pause(memd):
    start = "# aider chat started at 2020-01-02 03:04:05\n\n#### Before the pause.  \n\nNoted.\n"
    history = memd.write("ferry/.aider.chat.history.md", start)
    memd.call("ingest", paths=[str(history)])
    memd.advance(100)
    memd.call("pause", duration="10m")
    history.write_text(f"{start}\n#### About {SECRET}.  \n\nSure.\n")
    os.utime(history, (memd.now + 60, memd.now + 60))
    memd.advance(700)
    memd.call("ingest", paths=[str(history)])
    assert said(memd) == {"Before the pause.", "Noted."}


def test_a_cursor_chat_that_begins_in_the_first_minute_of_a_pause_stays_out(memd):
    memd.advance(90 - memd.now % 60)
    memd.call("pause")
    for name, time in ((SECRET, memd.now), ("earlier", memd.now - 60)):
        stamp = datetime.fromtimestamp(time, UTC).strftime("%A, %b %d, %Y, %I:%M %p (UTC)")
        text = f"<timestamp>{stamp}</timestamp>\n<user_query>\nAbout {name}.\n</user_query>"
        line = {"role": "user", "message": {"content": [{"type": "text", "text": text}]}}
        file = memd.write(f".cursor/projects/p/agent-transcripts/{name}/{name}.jsonl", json.dumps(line) + "\n")
        memd.call("ingest", paths=[str(file)])
    assert said(memd) == {"About earlier."}
