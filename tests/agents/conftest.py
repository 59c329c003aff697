"""The real agents, installed by npm into this folder, each under a scratch HOME and pointed at the mock model."""

import json
import os
import shutil
from pathlib import Path

import pytest

from tests.agents.model_server import REPLY, ModelServer

PROGRAMS = Path(__file__).parent / "node_modules" / ".bin"
_COMMANDS = {
    "claude-code": ("claude", "--allowedTools", "mcp__memd", "Bash(echo:*)", "-p"),
    # The hooks are this test's own, and nobody is here to approve them.
    "codex": ("codex", "exec", "--dangerously-bypass-hook-trust"),
    "gemini": ("gemini", "-m", "gemini-2.5-flash", "--allowed-tools", "run_shell_command(echo)", "-p"),
}


class Agents:
    def __init__(self, home, model):
        self.home, self.model = home, model
        self.project = home.path / "src" / "harbour"
        self.project.mkdir(parents=True)
        (home.path / "tmp").mkdir()
        del home.env["MEMD_HOME"]  # the default places, as a user has them
        home.socket = home.path / ".local/state/memd/memd.sock"
        home.env |= {
            "PATH": os.pathsep.join([home.env["PATH"], os.path.dirname(shutil.which("node"))]),
            "TMPDIR": str(home.path / "tmp"),
            "ANTHROPIC_BASE_URL": model.url,
            "GOOGLE_GEMINI_BASE_URL": model.url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            **dict.fromkeys(("ANTHROPIC_API_KEY", "GEMINI_API_KEY", "MOCK_KEY"), "dummy"),
            **dict.fromkeys(("DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING", "DISABLE_AUTOUPDATER"), "1"),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        home.write(".claude/settings.json", "{}\n")
        home.write(
            ".codex/config.toml",
            'model = "mock-model"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false\n'
            "analytics = { enabled = false }\nfeatures = { plugins = false, apps = false, daemon_auto_start = false }\n"
            f'\n[model_providers.mock]\nname = "mock"\nbase_url = "{model.url}/v1"\n'
            'env_key = "MOCK_KEY"\nwire_api = "responses"\n',
        )
        gemini = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False},
        }
        home.write(".gemini/settings.json", json.dumps(gemini, indent=2))
        assert home.run("git", "init", "-q", cwd=self.project).returncode == 0

    def ask(self, agent, prompt, call=None):
        """Run one headless session. Returns the requests that reached the model."""
        self.model.take_requests()
        self.model.next_call = call
        program, *arguments = _COMMANDS[agent]
        done = self.home.run(PROGRAMS / program, *arguments, prompt, cwd=self.project)
        assert (done.returncode, REPLY in done.stdout) == (0, True), done.stdout + done.stderr
        return self.model.take_requests()


@pytest.fixture
def agents(home):
    assert PROGRAMS.is_dir(), "run `make test-integrations`, which installs the agents"
    with ModelServer() as model:
        yield Agents(home, model)
        model.shutdown()
