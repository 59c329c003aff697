import json
import subprocess
from pathlib import Path

import pytest

from memd.sources.git_ignore import ignored_files
from memd.sources.vaults import Rules, read_layout
from memd_client import RemoteError

PICTURE = "UGljdHVyZQ" * 200
KILN = f"""---
aliases: [Dragon]
---
Bisque firing takes nine hours. #firing/bisque %%Quentin cracked the shelf%%

![dial](data:image/png;base64,{PICTURE})
See [[Clay merchant|the merchant]].
"""
VAULT = {
    "Electric kiln.md": KILN,
    "People/Clay merchant.md": "---\ntags: [supplier]\nsells: stoneware and porcelain\n---\n",
    "Journal/Monday.md": "---\npinned: true\n---\nThe pottery wheel wobbles and I feel gloomy. [[Dragon]]",
    "2026-03-04.md": "The pottery wheel wobbles and I am gloomy again.",
    "Forms/Firing.md": "Placeholder for a firing.",
    ".trash/Old.md": "Placeholder that was thrown away.",
    ".obsidian/daily-notes.json": '{"folder": "Journal/"}',
    ".obsidian/templates.json": '{"folder": "Forms"}',
}


@pytest.fixture(params=[".brain", ".brain/studio", "vault"])
def vault(home, request):
    for name, text in VAULT.items():
        home.write(f"{request.param}/{name}", text)
    if request.param == "vault":
        home.env["MEMD_SOURCES_DOCUMENTS"] = str(home.path / "vault")
    home.start(model=False)
    return home.path / request.param


def listed(home, **params):
    records = [one for kind in ("note", "document") for one in home.call("list", kind=kind, **params)["records"]]
    return {Path(record["path"]).stem: record for record in records}


def test_a_vault_is_read_as_obsidian_shows_it(home, vault):
    records = listed(home)
    kiln, merchant = records["Electric kiln"], records["Clay merchant"]

    assert set(records) == {"Electric kiln", "Clay merchant", "Monday", "2026-03-04"}
    assert home.ids("dragon", tags=["firing"])[0] == home.ids("electric")[0] == kiln["id"]
    assert home.ids("porcelain")[0] == merchant["id"]
    assert (list(listed(home, tags=["firing"])), list(listed(home, tags=["supplier"]))) == (
        ["Electric kiln"],
        ["Clay merchant"],
    )
    assert [one["id"] for one in home.call("get", id=kiln["id"])["linked"]] == [merchant["id"]]
    home.stop()
    assert {Path(file).name for text in ("Quentin", PICTURE[:40]) for file in home.files_holding(text)} <= {
        "Electric kiln.md"
    }
    assert (vault / "Electric kiln.md").read_text() == KILN


def test_daily_notes_are_found_but_not_injected_until_that_is_asked_for(home, vault):
    def injected(session):
        prompt = home.hook("UserPromptSubmit", session, home.path, prompt="Why does the pottery wheel wobble?")
        return prompt + home.hook("SessionStart", f"{session}-start", home.path, source="startup")

    assert sum("gloomy" in text for text in home.texts("gloomy")) == 2
    assert "wobbles" not in injected("one")
    home.restart(MEMD_SOURCES_DAILY_NOTES="injected")
    assert "wobbles" in injected("two")
    home.restart(MEMD_SOURCES_ON_REQUEST_PATHS=str(vault), MEMD_SOURCES_EXCLUDED_PATHS=str(vault / "People"))
    assert "wobbles" not in injected("three")
    assert set(listed(home)) == {"Electric kiln", "Monday", "2026-03-04"}


def test_an_erased_alias_is_gone_from_the_store(home):
    home.write("vault/Kiln.md", "---\naliases: [Salamander77]\n---\nBisque firing takes nine hours.")
    home.start(model=False, MEMD_SOURCES_DOCUMENTS=str(home.path / "vault"))
    assert home.files_holding("Salamander77")

    home.call("erase_text", text="Salamander77")
    home.write("vault/Kiln.md", "---\naliases: [Salamander77]\n---\nBisque firing takes ten hours.")
    home.call("settle")

    assert "ten hours" in listed(home)["Kiln"]["text"] and not home.files_holding("Salamander77")


def test_an_edit_loses_no_comment_and_remembered_text_has_none(home):
    file = home.write(".brain/Kiln.md", KILN)
    (home.brain / ".obsidian").mkdir()
    home.start(model=False)
    note_id = listed(home)["Kiln"]["id"]

    home.call("update", id=note_id, pinned=True)
    with pytest.raises(RemoteError, match="comments"):
        home.call("update", id=note_id, text="Ten hours.")

    assert file.read_text().endswith(KILN.partition("\n---\n")[2])
    batch = "Batch files loop with for %%f in (*) do echo %%f"
    assert home.call("get", id=home.remember(batch))["text"] == batch


def test_a_folder_has_one_use_at_a_time(home):
    folder = str(home.write("vault/People/Ann.md", "Ann").parent)
    for command, expected in (("exclude", ([folder], [])), ("on-request", ([], [folder])), ("reset", ([], []))):
        assert home.run("memd", "folders", command, folder).returncode == 0
        shown = json.loads(home.run("memd", "folders", "--json").stdout)
        assert (shown["excluded_paths"], shown["on_request_paths"]) == expected


def test_obsidians_settings_and_date_names_tell_daily_notes(tmp_path):
    periodic = {
        "weekly": {"enabled": True, "folder": "Wöchen", "template": "Week form"},
        "monthly": {"enabled": False, "folder": "Months"},
        "calendarSets": [{"day": {"enabled": True, "folder": "/", "format": "YYYY/[Log] Do MMMM"}}],
    }
    (plugin := tmp_path / ".obsidian/plugins/periodic-notes").mkdir(parents=True)
    (plugin / "data.json").write_text(json.dumps(periodic), "utf-8-sig")
    (tmp_path / ".obsidian/daily-notes.json").write_text("{broken")
    layout = read_layout(tmp_path, Rules(), (), problems := [])
    uses = {
        "on-request": [
            "wo\u0308chen/a",
            "2026/Log 3rd May",
            "a/02.11.2026",
            "Nov 2, 2026",
            "2026-W45",
            "2026-11-02 Monday",
        ],
        "injected": ["Months/a", "Wöchentlich/a", "2026-11-02 Outage", "1.2.3", "2026/Logging"],
        "excluded": ["Week form", "Templates/a"],
    }
    for use, names in uses.items():
        assert [name for name in names if layout.use_of(f"{name}.md") != use] == []
    assert [Path(problem.path).name for problem in problems] == ["daily-notes.json"]


def test_git_decides_which_files_are_ignored(home):
    names = ["a.md", ":odd.md", "x.private.md", "kept.private.md", "out/b.md", "out/lib/c.md", "sub/d.md", "sub/e.md"]
    paths = {name: home.write(f"repo/{name}", name) for name in names}
    repo = home.write("repo/.gitignore", "out/\n*.private.md\n").parent
    home.write("repo/sub/.gitignore", "*\n!e.md\n")
    for folder in (repo, repo / "sub", repo / "out/lib"):
        subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    subprocess.run(["git", "add", "-f", "kept.private.md"], cwd=repo, check=True)

    ignored = {paths[name] for name in ("x.private.md", "out/b.md", "out/lib/c.md", "sub/d.md")}
    assert ignored_files(repo, paths.values()) == ignored
    assert ignored_files(repo / "out", [paths["out/b.md"]]) == set()

    home.start(model=False, MEMD_SOURCES_DOCUMENTS=str(repo))
    assert set(listed(home)) == {"a", ":odd", "kept.private", "e"}
    home.write("repo/.git/info/exclude", "a.md\n")
    home.call("settle")
    assert set(listed(home)) == {":odd", "kept.private", "e"}
