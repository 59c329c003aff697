"""What must hold for each agent's folder in `fixtures/`: recorded transcripts, and `expected.json`."""

import json
import shutil

import pytest

from memd.agents import AGENTS, TRANSCRIPT_FORMATS
from memd.sources.transcripts.containers import find_transcripts
from memd.sources.transcripts.position import Position
from memd.sources.transcripts.tail import read_new
from tests.support.databases import build_database
from tests.support.home import FIXTURES

pytestmark = pytest.mark.parametrize(
    "agent", [AGENTS[name] for name in TRANSCRIPT_FORMATS], ids=list(TRANSCRIPT_FORMATS)
)


def expected(agent):
    return json.loads((FIXTURES / agent.name / "expected.json").read_text())


def test_its_transcripts_are_recognised_and_read(agent, tmp_path):
    folder = shutil.copytree(FIXTURES / agent.name, tmp_path / agent.name)
    for script in folder.rglob("*.sql"):
        build_database(script.with_suffix(""), script).close()
    files = find_transcripts(folder, TRANSCRIPT_FORMATS.values())
    batches = [batch for file in files for batch in read_new(file, Position(), TRANSCRIPT_FORMATS)]
    assert {(batch.position.format, batch.position.fault) for batch in batches} == {(agent.name, "")}
    assert all(at.cwd for batch in batches for at in batch.position.sessions.values() or [batch.position.cursor])
    messages = [message for batch in batches for message in batch.recorded.messages.values()]
    assert {message.agent for message in messages} == {agent.name}
    said = [[message.role, message.text.strip()] for message in messages]
    assert [message for message in expected(agent)["messages"] if message not in said] == []
