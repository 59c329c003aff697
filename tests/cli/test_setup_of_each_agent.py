"""Setup, doctor and uninstall for every agent, on the files that each keeps."""

import json

import pytest

from memd.agents import AGENTS
from tests.support.transcripts import Claude

THEIRS = {
    ".json": '\ufeff{\r\n\t// mine\r\n\t"theme": "dark",\r\n\t"hooks": {"stop": [{"command": "say done"}]}\r\n}',
    ".toml": '# mine\nmodel = "m"   # the usual\n',
}


@pytest.fixture(autouse=True)
def in_scratch_home(home, monkeypatch):
    home.env["MEMD_MODEL_EMBEDDING"] = "none"
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "GROK_HOME", "QWEN_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("PI_CODING_AGENT_DIR", "CLINE_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(home.path))


def files_of(home):
    files = (file for file in home.path.rglob("*") if file.is_file() and ".memd-backup" not in file.name)
    return {file: file.read_bytes() for file in files if home.memd_home not in file.parents}


def doctor(home):
    findings = json.loads(home.run("memd", "doctor", "--json").stdout)["findings"]
    return {found["check"]: found["state"] for found in findings}


@pytest.mark.parametrize("theirs", [{}, THEIRS, {".json": '{"version": 1, "hooks": {}}'}], ids=["new", "used", "bare"])
def test_setup_satisfies_doctor_changes_nothing_the_second_time_and_is_undone_to_the_byte(home, theirs):
    for file in (file for agent in AGENTS.values() for file in agent.setup().files if file.suffix in theirs):
        home.write(file, theirs[file.suffix])
    before = files_of(home)
    assert home.run("memd", "setup", *AGENTS, "--yes").returncode == 0
    after, states = files_of(home), doctor(home)
    for agent in AGENTS.values():
        assert states.get(f"{agent.title} hooks") == (agent.hook and ("warning" if agent.check_approval else "ok"))
        assert states.get(f"{agent.title} tools") == (agent.mcp and "ok")
    assert states["store"] == "ok"
    assert "Nothing to change" in home.run("memd", "setup", *AGENTS, "--yes").stdout and files_of(home) == after
    assert home.run("memd", "uninstall", "--yes").returncode == 0
    assert files_of(home) == before


def test_each_agent_is_found_by_its_folder_and_a_file_that_is_not_ours_to_edit_is_named(home):
    for agent in AGENTS.values():
        agent.setup().folder.mkdir(parents=True, exist_ok=True)
    bad = [home.write(".cursor/mcp.json", "{oops"), home.write(".pi/agent/extensions/memd.js", "export default 1;")]
    done = home.run("memd", "setup", "--yes")
    assert done.returncode == 1 and all(str(file) in done.stderr for file in bad)
    assert [file.read_text() for file in bad] == ["{oops", "export default 1;"]
    wired = {name for name, agent in AGENTS.items() if all(file.exists() for file in agent.setup().files)}
    assert set(AGENTS) - wired == {"cursor", "pi"}


@pytest.mark.parametrize("edited", [False, True])
def test_trailing_commas_stay_where_the_agent_allows_them(home, edited):
    text = '{\n  "servers": {\n    "a": {"args": ["x,]",],}, // mine\n  },\n}\n'
    vscode = AGENTS["vscode"].setup().server.file
    files = [home.write(file, text) for file in (vscode, ".config/opencode/opencode.jsonc")]
    home.write(vscode.with_name("settings.json"), '{"editor.tabSize": 2,}')
    assert home.run("memd", "setup", "vscode", "opencode", "--yes").returncode == 0
    home.write(".config/opencode/opencode.json", "{}")  # which must not hide the entry in the other
    states = doctor(home)
    assert {states[f"{title} {part}"] for title in ("VS Code", "OpenCode") for part in ("hooks", "tools")} == {"ok"}
    for file in files:
        file.write_text(file.read_text() + "// later\n" * edited)
    assert home.run("memd", "uninstall", "--yes").returncode == 0
    assert [file.read_text() for file in files] == [text + "// later\n" * edited] * 2


def test_folders_that_setup_made_are_not_taken_for_installed_agents(home):
    AGENTS["vscode"].setup().folder.mkdir(parents=True)
    assert home.run("memd", "setup", "--yes").returncode == 0
    assert "Nothing to change" in home.run("memd", "setup", "--yes").stdout  # its hooks are in Copilot CLI's folder
    assert home.run("memd", "setup", "pi", "--yes").returncode == 0
    assert home.run("memd", "uninstall", "--yes").returncode == 0
    assert not (home.path / ".copilot").exists() and not (home.path / ".pi").exists()
    assert AGENTS["vscode"].setup().folder.is_dir()


def test_pi_and_its_fork_share_a_folder_and_leave_no_empty_extension(home):
    home.env["PI_CODING_AGENT_DIR"] = str(home.path / "both")
    assert home.run("memd", "setup", "pi", "omp", "--yes").returncode == 0
    assert "Nothing to change" in home.run("memd", "setup", "omp", "pi", "--yes").stdout
    next(home.memd_home.rglob("setup.json")).unlink()  # as on a machine that the settings were copied to
    assert home.run("memd", "uninstall", "--yes").returncode == 0
    assert not (home.path / "both/extensions/memd.js").exists()


def test_doctor_notices_an_extension_that_is_old_or_gone(home):
    assert home.run("memd", "setup", "pi", "--yes").returncode == 0
    module = home.path / ".pi/agent/extensions/memd.js"
    module.write_text(module.read_text().replace("agent_end", "turn_end"))
    assert doctor(home)["pi hooks"] == "warning"
    module.unlink()
    assert doctor(home)["pi hooks"] == "failed"


def test_the_first_run_says_what_it_found_and_shows_the_briefing_without_delivering_it(home):
    for name in ("harbour", "quarry"):
        (folder := home.path / name).mkdir()
        session = Claude(home.write(f".claude/projects/p/{name}.jsonl", ""), name, folder)
        session.user(f"Add a retry to the {name} uploader").says("The uploader now tries three times before giving up.")
        session.user("No, never use print for logging in this project.").says("I will use the logger.")
    shown = home.run("memd", "setup", "--yes", cwd=home.path / "harbour").stdout
    assert "Found 2 sessions in 2 projects, and 1 lesson." in shown and "Claude Code: 2 sessions" in shown
    assert "retry to the harbour uploader" in shown and "quarry uploader" not in shown
    assert home.call("status")["activity"]["characters"] == 0
