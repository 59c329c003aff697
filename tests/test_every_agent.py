"""What must hold for every agent, on its folder in `fixtures/`: recorded transcripts, and `expected.json`."""

import json

import pytest

from memd.agents import AGENTS, TRANSCRIPT_FORMATS
from memd.sources.transcripts.containers import find_transcripts
from memd.sources.transcripts.tail import Position, read_new
from memd_client.agents import translate
from tests.support.home import FIXTURES

pytestmark = pytest.mark.parametrize("agent", AGENTS.values(), ids=list(AGENTS))


def expected(agent):
    return json.loads((FIXTURES / agent.name / "expected.json").read_text())


def test_its_transcripts_are_recognised_and_read(agent):
    files = find_transcripts(FIXTURES / agent.name, TRANSCRIPT_FORMATS.values())
    batches = [batch for file in files for batch in read_new(file, Position(), TRANSCRIPT_FORMATS)]
    assert {(batch.position.format, batch.position.fault) for batch in batches} == {(agent.name, "")}
    assert all(batch.position.cursor.cwd for batch in batches)
    messages = [message for batch in batches for message in batch.recorded.messages.values()]
    assert {message.agent for message in messages} == {agent.name}
    said = [[message.role, message.text.strip()] for message in messages]
    assert [message for message in expected(agent)["messages"] if message not in said] == []


def test_each_hook_event_becomes_its_call(agent):
    cases = expected(agent)["hooks"]
    assert {case["payload"]["hook_event_name"] for case in cases} >= {
        *agent.hook.events,
        agent.hook.fetch_event,
        agent.hook.failure_event,
    }
    for case in cases:
        calls = translate(agent.name, {"session_id": "s", "cwd": "/src/app"} | case["payload"], 1.0)
        assert list(map(list, calls)) == ([case["call"]] if case["call"] else [])


def test_setup_satisfies_doctor_and_uninstall_undoes_it(agent, home):
    home.env |= {"MEMD_MODEL_EMBEDDING": "none"}
    assert home.run("memd", "setup", agent.name, "--yes").returncode == 0
    findings = json.loads(home.run("memd", "doctor", "--json").stdout)["findings"]
    assert {found["check"]: found["state"] for found in findings if found["check"].startswith(agent.title)} == {
        f"{agent.title} hooks": "warning" if agent.check_approval else "ok",
        f"{agent.title} tools": "ok",
    }
    assert home.run("memd", "uninstall", agent.name, "--yes").returncode == 0
    left = (file for file in home.path.rglob("*") if file.is_file() and home.memd_home not in file.parents)
    assert [file for file in left if b"memd" in file.read_bytes()] == []
