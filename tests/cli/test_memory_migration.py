import json
import os
import tomllib

import pytest

from memd.agents.claude_code import slug_of


@pytest.fixture
def user(home):
    """Claude Code has memories of the project `shop`, and has been used in a second clone of it and in `blog`."""
    home.env["MEMD_MODEL_EMBEDDING"] = "none"
    home.memories = {}
    for name, remote in (("shop", "shop"), ("shop-clone", "shop"), ("blog", "blog")):
        folder = home.write(
            f"src/{name}/.git/config", f'[remote "origin"]\nurl = git@example.com:me/{remote}.git\n'
        ).parents[1]
        line = {
            "type": "user",
            "uuid": name,
            "sessionId": name,
            "cwd": f"{folder}/docs",
            "message": {"content": "Hello"},
        }
        home.write(f".claude/projects/{slug_of(f'{folder}/docs')}/{name}.jsonl", json.dumps(line) + "\n")
        home.memories[name] = home.path / ".claude/projects" / slug_of(str(folder)) / "memory"
    home.write(home.memories["shop"] / "MEMORY.md", "- [Role](role.md) — a data engineer\n")
    home.write(home.memories["shop"] / "role.md", "---\nname: Role\ntype: user\n---\nThe user is a data engineer.\n")
    home.write(
        home.memories["shop"] / "terse.md",
        "---\ndescription: no recaps\nmetadata:\n  type: feedback\n---\nSkip recaps.\n",
    )
    home.write(home.memories["shop"] / "freeze.md", "---\ntype: project\n---\nThe checkout is frozen in December.\n")
    home.write(home.memories["blog"] / "role.md", "---\ntype: user\n---\nThe user also writes essays.\n")
    return home


def files(home):
    return {file["path"]: file["text"] for file in home.call("memory_files")["files"]}


def claude_settings(home):
    return json.loads((home.path / ".claude/settings.json").read_text())


def switch(home, backend, agent="claude-code", **env):
    return home.run("memd", "setup", agent, "--memory-backend", backend, "--yes", **env)


def test_memory_is_imported_once_and_handed_back_to_every_folder(user):
    assert switch(user, "memd").returncode == 0
    assert set(files(user)) == {
        "/memories/user/role.md",
        "/memories/user/role-2.md",
        "/memories/feedback/terse.md",
        "/memories/projects/example.com_me_shop/freeze.md",
    }
    assert claude_settings(user)["autoMemoryEnabled"] is False
    assert (
        json.loads((user.path / ".claude.json").read_text())["mcpServers"]["memd"]["env"]["MEMD_MCP_MEMORY_TOOL"]
        == "true"
    )
    (hit,) = user.call("recall", query="checkout frozen", kind="note")["hits"]
    assert hit["project"] == "shop"

    freeze = "/memories/projects/example.com_me_shop/freeze.md"
    user.call("memory", command="str_replace", path=freeze, old_str="December", new_str="November")
    user.call("memory", command="create", path="/memories/projects/elsewhere/x.md", file_text="No folder has this.")
    assert (
        "Nothing to change" in switch(user, "memd").stdout
        and "Nothing to change" in user.run("memd", "setup", "claude-code").stdout
    )
    assert "November" in files(user)[freeze] and len(files(user)) == 5

    os.utime(user.memories["shop"] / "freeze.md", (1, 1))
    back = switch(user, "native")
    assert back.returncode == 0 and "/memories/projects/elsewhere/x.md" in back.stderr
    assert "autoMemoryEnabled" not in claude_settings(user) and len(files(user)) == 5
    for name in ("shop", "shop-clone"):
        assert "November" in (user.memories[name] / "freeze.md").read_text()
        assert "- [terse](terse.md) — no recaps\n" in (user.memories[name] / "MEMORY.md").read_text()
    blog = {file.name: file.read_text() for file in user.memories["blog"].glob("*.md")}
    assert "freeze.md" not in blog and "essays" in "".join(blog.values()) and "data engineer" in "".join(blog.values())


def test_a_failed_import_or_an_unreachable_daemon_turns_nothing_off(user):
    unreachable = switch(user, "memd", MEMD_LOG_LEVEL="broken")
    assert unreachable.returncode == 1 and "MEMD_LOG_LEVEL" in unreachable.stderr
    huge = user.write(user.memories["blog"] / "huge.md", "word " * 30_000)
    failed = switch(user, "memd")
    assert failed.returncode == 1 and str(huge) in failed.stderr
    assert not (user.path / ".claude/settings.json").exists() and not (user.path / ".claude.json").exists()


def test_uninstall_restores_the_setting_even_without_a_daemon(user):
    user.write(".claude/settings.json", '{"autoMemoryEnabled": true}')
    switch(user, "memd")
    user.run("memd", "stop")
    done = user.run("memd", "uninstall", "--yes", MEMD_LOG_LEVEL="broken")
    assert done.returncode == 0 and "were not copied" in done.stderr
    assert claude_settings(user) == {"autoMemoryEnabled": True}


def test_doctor_fails_when_a_project_turns_the_agents_memory_back_on(user):
    switch(user, "memd")
    assert user.run("memd", "doctor").returncode == 0
    local = user.write("src/blog/.claude/settings.local.json", '{"autoMemoryEnabled": true}')
    done = user.run("memd", "doctor")
    assert done.returncode == 1 and str(local) in done.stdout
    local.write_text('{"env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "0"}}')
    done = user.run("memd", "doctor", CLAUDE_CODE_DISABLE_AUTO_MEMORY="0")
    assert done.returncode == 1 and f"CLAUDE_CODE_DISABLE_AUTO_MEMORY in this shell, {local}" in done.stdout


def test_codex_gives_its_summary_and_gets_its_setting_back(user):
    config = user.write(".codex/config.toml", "[features]\nmemories = true\n")
    user.write(".codex/memories/memory_summary.md", "Prefers small commits.\n")
    assert switch(user, "memd", "codex").returncode == 0
    assert files(user) == {"/memories/user/codex-memory-summary.md": "Prefers small commits.\n"}
    assert tomllib.loads(config.read_text())["features"] == {"memories": False}
    switch(user, "native", "codex")
    assert tomllib.loads(config.read_text())["features"] == {"memories": True}
    assert "claude-code or codex" in switch(user, "memd", "gemini").stderr


def test_an_isolated_project_keeps_its_memories_and_an_excluded_one_is_not_imported(user):
    user.write("memd/config.toml", '[projects]\nisolated = ["shop"]\nexcluded = ["blog"]\n')
    user.write(user.memories["shop"] / "api/limits.md", "Ten calls a second.\n")
    assert str(user.memories["blog"]) in switch(user, "memd").stderr
    names = {"role.md", "terse.md", "freeze.md", "api/limits.md"}
    assert set(files(user)) == {f"/memories/projects/example.com_me_shop/{name}" for name in names}
    switch(user, "native")
    for project, expected in (("blog", {"role.md"}), ("shop", {*names, "MEMORY.md"})):
        folder = user.memories[project]
        assert {str(file.relative_to(folder)) for file in folder.rglob("*.md")} == expected


def test_each_folder_of_an_agent_is_imported_before_its_memory_is_turned_off(user):
    for name in ("work", "play"):
        user.write(f"{name}/memories/memory_summary.md", f"About {name}.\n")
        switch(user, "memd", "codex", CODEX_HOME=str(user.path / name))
    assert set(files(user).values()) == {"About work.\n", "About play.\n"}


def test_an_uninstall_that_stops_halfway_can_be_repeated(user):
    config = user.write(".codex/config.toml", "[features]\nmemories = true\n")
    switch(user, "memd", "codex")
    config.write_text(config.read_text() + "# edited\n")
    in_the_way = user.path / ".codex/config.toml.memd-backup-2"
    in_the_way.mkdir()
    assert user.run("memd", "uninstall", "--yes").returncode != 0
    in_the_way.rmdir()
    assert user.run("memd", "uninstall", "--yes").returncode == 0
    assert tomllib.loads(config.read_text())["features"] == {"memories": True}
