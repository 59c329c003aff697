"""The real agents, installed by npm into this folder, each under a scratch HOME and pointed at the mock model."""

import os
import shutil
from pathlib import Path

import pytest

from tests.agents import offline
from tests.agents.model_server import REPLY, ModelServer

PROGRAMS = Path(__file__).parent / "node_modules" / ".bin"


class Agents:
    def __init__(self, home, model):
        self.home, self.model = home, model
        self.project = home.path / "src" / "harbour"
        self.project.mkdir(parents=True)
        (home.path / "tmp").mkdir()
        del home.env["MEMD_HOME"]  # the default places, as a user has them
        home.socket = home.path / ".local/state/memd/memd.sock"
        home.env["PATH"] = os.pathsep.join([os.path.dirname(shutil.which("node")), home.env["PATH"]])
        home.env["TMPDIR"] = str(home.path / "tmp")
        for path, text in offline.settings(model.url).items():
            home.write(path, text)
        assert home.run("git", "init", "-q", cwd=self.project).returncode == 0

    def run(self, program, *arguments):
        path = os.pathsep.join([self.home.env["PATH"], str(PROGRAMS)])  # Oh-My-Pi needs Bun
        variables = offline.environment(self.model.url) | {"PATH": path, "PWD": str(self.project)}
        return self.home.run(PROGRAMS / program, *arguments, cwd=self.project, **variables)

    def ask(self, agent, prompt, *calls):
        """Run one headless session, in which the model makes these calls. Returns the requests that reached it."""
        self.model.take_requests()
        self.model.calls = list(calls)
        done = self.run(*offline.COMMANDS[agent], prompt)
        assert (done.returncode, REPLY in done.stdout) == (0, True), done.stdout + done.stderr
        return self.model.take_requests()


@pytest.fixture
def agents(home):
    assert PROGRAMS.is_dir(), "run `make test-integrations`, which installs the agents"
    with ModelServer() as model:
        yield Agents(home, model)
        model.shutdown()
