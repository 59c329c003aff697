import json
import os
import shutil
import tomllib

import pytest

from memd.cli.setup import jsonc
from memd.config import MULTILINGUAL_MODEL, Model
from tests.support.github import GitHub
from tests.support.home import BIN
from tests.support.transcripts import Claude

GEMINI = """{
    // my theme
    "ui": {"theme": "dark"}, /* keep */
    "hooks": {
        "BeforeAgent": [
            {"hooks": [{"type": "command", "command": "notify-send hi"}]} // mine
        ]
    }
}
"""
CODEX = '# my model\nmodel = "o9"  # fast\n\n[mcp_servers.other]\ncommand = "other"\n'
CLAUDE = '{"permissions": {"allow": ["Bash(ls)"]}, "hooks": {}}'


@pytest.fixture
def user(home):
    """Someone with three agents, whose Claude Code settings are a link into their dotfiles."""
    home.env["MEMD_MODEL_EMBEDDING"] = "none"
    home.write(".gemini/settings.json", GEMINI)
    home.write(".codex/config.toml", CODEX)
    home.write("dotfiles/claude.json", CLAUDE).chmod(0o640)
    (home.path / ".claude").mkdir()
    (home.path / ".claude/settings.json").symlink_to(home.path / "dotfiles/claude.json")
    return home


@pytest.fixture
def github():
    with GitHub() as server:
        yield server


def settings(home):
    """Every file but memd's own and the backups."""
    files = (file for file in home.path.rglob("*") if file.is_file() and ".memd-backup" not in file.name)
    return {
        file: (file.read_bytes(), file.is_symlink(), file.stat().st_mode)
        for file in files
        if home.memd_home not in file.parents
    }


def findings(home, cwd=None):
    done = home.run("memd", "doctor", "--json", cwd=cwd)
    report = json.loads(done.stdout)
    assert done.returncode == (not report["ok"])
    return {finding["check"]: finding for finding in report["findings"]}


def test_setting_up_twice_and_uninstalling_keeps_everything_else(user):
    before = settings(user)
    first = user.run("memd", "setup", "--yes")
    assert first.returncode == 0 and "/hooks" in first.stdout
    after = settings(user)
    gemini = (user.path / ".gemini/settings.json").read_text()
    assert all(kept in gemini for kept in ("// my theme", "/* keep */", "// mine", "notify-send hi", "memd-mcp"))
    assert [len(groups) for groups in jsonc.loads(gemini)["hooks"].values()] == [2, 1, 1, 1, 1]
    codex = (user.path / ".codex/config.toml").read_text()
    assert codex.startswith(CODEX) and tomllib.loads(codex)["mcp_servers"]["memd"]["env"]["MEMD_HOME"] == str(
        user.memd_home
    )
    assert after[user.path / ".claude/settings.json"][1:] == before[user.path / ".claude/settings.json"][1:]
    assert (user.path / ".gemini/settings.json.memd-backup").read_text() == GEMINI
    assert len(user.call("status")["transcripts"]) == 4

    assert "Nothing to change" in user.run("memd", "setup", "--yes").stdout
    assert settings(user) == after

    note = user.remember("Keep this.")
    assert user.run("memd", "uninstall", "--yes").returncode == 0
    assert {file: state for file, state in settings(user).items() if user.brain not in file.parents} == before
    assert "Keep this." in user.run("memd", "show", note).stdout
    assert user.call("status")["transcripts"] == []


def test_uninstall_keeps_what_the_user_added_after_setup(user):
    user.run("memd", "setup", "--yes")
    gemini, codex = user.path / ".gemini/settings.json", user.path / ".codex/config.toml"
    gemini.write_text(gemini.read_text().replace('"dark"', '"light"'))
    codex.write_text(codex.read_text() + '\n[projects."/src"]\ntrust_level = "trusted"\n')
    user.run("memd", "uninstall", "gemini", "codex", "--yes")
    assert gemini.read_text() == GEMINI.replace('"dark"', '"light"')
    assert codex.read_text().split() == f'{CODEX}[projects."/src"]\ntrust_level = "trusted"'.split()
    assert "memd-hook" in (user.path / ".claude/settings.json").read_text()
    assert json.loads(user.run("memd", "status", "--json").stdout)["transcripts"] == [
        str(user.path / ".claude/projects")
    ]


def test_nothing_changes_without_a_yes(user):
    before = settings(user)
    dry = user.run("memd", "setup", "--dry-run")
    assert dry.returncode == 0 and str(user.path / ".codex/sessions") in dry.stdout and "hooks on" in dry.stdout
    assert user.run("memd", "setup", stdin="n\n").returncode == 1
    assert settings(user) == before and not user.memd_home.exists()


@pytest.mark.parametrize("broken", ['{"hooks": ', "[]", '{"hooks": []}', '{"hooks": {"Stop": 5}}', '{"a": 1,}'])
def test_a_file_that_cannot_be_edited_is_left_alone_with_the_rest_of_its_agent(user, broken):
    hooks = user.write(".codex/hooks.json", broken)
    done = user.run("memd", "setup", "--yes")
    assert done.returncode == 1 and str(hooks) in done.stderr
    assert (hooks.read_text(), (user.path / ".codex/config.toml").read_text()) == (broken, CODEX)
    assert "memd-hook" in (user.path / ".gemini/settings.json").read_text()


def test_setup_says_so_when_there_is_no_agent(home):
    done = home.run("memd", "setup", "--yes", PATH=str(BIN))
    assert done.returncode == 1 and "no agent was found" in done.stderr


def test_history_is_read_after_setup(user):
    shutil.copytree(os.path.dirname(__file__) + "/../fixtures/codex", user.path / ".codex/sessions")
    user.run("memd", "setup", "codex", "--yes")
    user.call("settle")
    assert "Noted: the cache uses SQLite." in user.texts("SQLite")


def test_a_session_leaves_the_project_untouched(user):
    project = user.path / "src/app"
    user.write("src/app/main.py", "print(1)\n")
    for git in (
        ("init", "-q"),
        ("add", "."),
        ("-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "x"),
    ):
        assert user.run("git", *git, cwd=project).returncode == 0

    def tree():
        return {
            path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes())
            for path in [project, *project.rglob("*")]
        }

    before = tree()
    user.run("memd", "setup", "--yes", cwd=project)
    user.run("memd", "remember", "-p", ".", "The entry point main.py prints one.", cwd=project)
    assert "main.py" in user.hook("SessionStart", "s", project, source="startup")
    user.hook("UserPromptSubmit", "s", project, prompt="What does the entry point main.py print?")
    user.hook("Stop", "s", project, last_assistant_message="One.")
    user.hook("SessionEnd", "s", project)
    user.call("upkeep")
    assert tree() == before


def test_doctor_runs_the_installed_commands_and_names_one_that_is_gone(user):
    programs = user.path / "my bin"
    programs.mkdir()
    for name in ("memd", "memd-hook", "memd-mcp"):
        shutil.copy(BIN / name, programs)
    assert user.run(programs / "memd", "setup", "--yes").returncode == 0
    states = {check: finding["state"] for check, finding in findings(user).items()}
    assert {check for check, state in states.items() if state != "ok"} == {"model", "Codex hooks"}
    assert "failed" not in states.values()

    (programs / "memd-hook").unlink()
    (programs / "memd-mcp").write_text("#!/bin/sh\nexit 1\n")
    found = findings(user)
    assert found["Gemini CLI hooks"] == {
        "check": "Gemini CLI hooks",
        "state": "failed",
        "detail": f"{programs / 'memd-hook'} is missing",
        "fix": "`memd setup gemini`",
    }
    assert "does not answer" in found["Claude Code tools"]["detail"]
    user.run("memd", "setup", "--yes")
    assert findings(user)["Gemini CLI hooks"]["state"] == "ok"


def test_doctor_names_a_bad_setting_and_hooks_that_are_switched_off(user):
    user.write(".claude/settings.json", '{"disableAllHooks": true}')
    user.run("memd", "setup", "claude-code", "--yes")
    assert "disableAllHooks" in findings(user)["Claude Code hooks"]["detail"]
    user.write("memd/config.toml", "[auto_recall]\nmode = 'loud'\n")
    assert "auto_recall.mode" in findings(user)["settings"]["detail"]


def test_config_is_checked_edited_in_place_and_applied(user):
    config = user.write("memd/config.toml", "# mine\n[auto_recall]\nmax_results = 2  # few\n")
    user.run("memd", "status")
    assert user.run("memd", "config", "set", "auto_recall.mode", "pointer").returncode == 0
    assert user.run("memd", "config", "set", "projects.isolated", "a, b").returncode == 0
    assert user.call("configure_auto_recall")["mode"] == "pointer"
    assert user.run("memd", "config", "get", "projects.isolated").stdout == '["a", "b"]\n'
    written = config.read_text()
    assert written.startswith("# mine\n[auto_recall]\nmax_results = 2  # few\n")

    assert "subtle" in user.run("memd", "config", "set", "auto_recall.mode", "loud").stderr
    assert "did you mean auto_recall.mode" in user.run("memd", "config", "set", "autorecall.mode", "silent").stderr
    assert config.read_text() == written
    user.run("memd", "config", "unset", "auto_recall.mode")
    assert user.run("memd", "config", "get", "auto_recall.mode").stdout == "subtle\n"


def test_new_files_are_private_whatever_the_umask(user):
    script = "umask 0; memd config set auto_recall.mode pointer && memd setup claude-code --yes"
    assert user.run("sh", "-c", script).returncode == 0
    for name in ("memd", "memd/config.toml", "memd/config.toml.memd-backup", "memd/setup.json", ".claude.json"):
        assert (user.path / name).stat().st_mode & 0o077 == 0, name
    assert (user.path / ".claude/settings.json.memd-backup").stat().st_mode & 0o777 == 0o640


def test_variables_that_no_longer_hold_leave_the_entries_and_the_users_own_stay(user):
    servers = user.write(".claude.json", '{"mcpServers": {"memd": {"env": {"MINE": "1"}}}}')
    user.run("memd", "setup", "claude-code", "--yes", XDG_CACHE_HOME=str(user.path / "my cache"))
    assert "my cache" in servers.read_text()
    user.run("memd", "setup", "claude-code", "--yes", XDG_DATA_HOME="relative")
    assert set(json.loads(servers.read_text())["mcpServers"]["memd"]["env"]) == {"MINE", "MEMD_HOME", "HF_HOME"}


def test_uninstall_does_not_bring_back_the_hooks_of_an_earlier_install(user):
    hooks = user.write(".codex/hooks.json", '{"hooks": {"Stop": [{"hooks": [{"command": "/old/memd-hook codex"}]}]}}')
    user.run("memd", "setup", "codex", "--yes")
    user.run("memd", "uninstall", "--yes")
    assert json.loads(hooks.read_text()) == {}


def test_uninstall_works_with_broken_settings_and_names_files_that_it_cannot_reach(user):
    user.run("memd", "setup", "gemini", "codex", "--yes", CODEX_HOME=str(user.path / "other codex"))
    user.write("memd/config.toml", "[broken")
    done = user.run("memd", "uninstall", "--yes")
    assert (user.path / ".gemini/settings.json").read_text() == GEMINI
    assert "memd/config.toml was left alone" in done.stderr and "other codex/hooks.json" in done.stderr


def test_the_hook_for_resources_follows_its_setting(user, github):
    files = (".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json")
    user.env["MEMD_RESOURCES_API_URL"] = github.url

    def matchers():
        groups = (
            group
            for file in files
            for its in jsonc.loads((user.path / file).read_text())["hooks"].values()
            for group in its
        )
        return [group["matcher"] for group in groups if "matcher" in group]

    def turn(value):
        assert "memd setup" in user.run("memd", "config", "set", "resources.enabled", value).stdout
        return findings(user)["Claude Code hooks"]

    before = settings(user)
    user.run("memd", "setup", "--yes")
    without = settings(user)
    on_failure = ["^(Bash|PowerShell)$", "^(Bash)$", "^(run_shell_command)$"]
    assert matchers() == on_failure and turn("true")["detail"] == "no hook on PreToolUse"
    assert findings(user)["Gemini CLI hooks"]["detail"] == "the hook on AfterTool is for other tools"
    user.run("memd", "setup", "--yes")
    assert matchers() == [on_failure[0], "^(Bash|WebFetch)$", "^(Bash)$", "^(Bash)$", "^(run_shell_command|web_fetch)$"]
    assert findings(user)["Gemini CLI hooks"]["state"] == "ok" and "resources are off" in turn("false")["detail"]
    user.run("memd", "setup", "--yes")
    assert settings(user) == without

    user.run("memd", "setup", "--yes", MEMD_RESOURCES_ENABLED="true")
    assert len(matchers()) == 5
    user.run("memd", "uninstall", "--yes")
    assert settings(user) == before


def test_an_install_from_before_the_failure_hook_gets_it_from_setup(user):
    user.run("memd", "setup", "claude-code", "--yes")
    file = user.path / ".claude/settings.json"
    current = json.loads(file.read_text())
    assert not {"PreToolUse", "PostToolUse"} & current["hooks"].keys()  # nothing runs on a call that passes
    earlier = {event: groups for event, groups in current["hooks"].items() if event != "PostToolUseFailure"}
    file.write_text(json.dumps(current | {"hooks": earlier}))
    found = findings(user)["Claude Code hooks"]
    assert (found["detail"], found["fix"]) == ("no hook on PostToolUseFailure", "`memd setup claude-code`")
    user.run("memd", "setup", "claude-code", "--yes")
    assert json.loads(file.read_text()) == current


def test_doctor_knows_the_old_name_of_codexs_switch_for_hooks(user):
    user.run("memd", "setup", "codex", "--yes")
    config = (user.path / ".codex/config.toml").read_text()
    user.write(".codex/config.toml", f"{config}\n[features]\ncodex_hooks = false\n")
    assert findings(user)["Codex hooks"]["detail"] == "features.codex_hooks turns hooks off"
    user.write(".codex/config.toml", f"{config}\n[features]\ncodex_hooks = false\nhooks = true\n")
    assert findings(user)["Codex hooks"]["state"] != "failed"


def with_history(home, *prompts):
    """The default model, and a Claude Code session with these prompts."""
    del home.env["MEMD_MODEL_EMBEDDING"]
    home.env |= {"HF_HOME": str(home.path / "no models"), "HF_HUB_OFFLINE": "1"}
    transcript = Claude(home.path / ".claude/projects/ferry/s1.jsonl", "s1")
    for prompt in prompts:
        transcript.user(prompt)
        transcript.says("Das ist jetzt erledigt, und die Tests laufen.")


def chosen_model(home):
    return home.run("memd", "config", "get", "model.embedding").stdout.strip()


def test_the_multilingual_model_is_offered_and_taken_only_with_consent(user):
    with_history(user, *(f"Warum ist der Test {number} nicht grün?" for number in range(6)), "run the linter")
    assert MULTILINGUAL_MODEL in user.run("memd", "setup", "claude-code", "--yes").stdout
    assert "6 of 7" in findings(user)["language"]["detail"]
    for answer in "", "\n":
        assert user.run("memd", "setup", "claude-code", stdin=answer).returncode == 0
    assert chosen_model(user) == Model().embedding

    user.run("memd", "setup", "claude-code", stdin="y\ny\n")
    assert chosen_model(user) == user.call("status")["model"]["name"] == MULTILINGUAL_MODEL
    assert "language" not in findings(user)


def test_an_english_history_gets_no_offer(user):
    with_history(user, *(f"why is test {number} red?" for number in range(9)), "Warum ist das so?")
    assert "multilingual" not in user.run("memd", "setup", "--dry-run").stdout
