"""Importing other tools' memory, and exporting one project."""

import json
import zipfile

import pytest

from memd_client import RemoteError
from tests.support.repository import Repository

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
MEM0 = [
    {"id": "1", "memory": f"Deploys use {TOKEN}", "categories": ["work"], "created_at": "2024-07-01T10:00:00-07:00"},
    {"id": "2"},
    {"id": "3", "memory": "Prefers tabs", "user_id": "ada", "metadata": None},
]
GRAPH = [
    {"type": "entity", "name": "Ferry", "entityType": "service", "observations": ["Runs nightly", f"Uses {TOKEN}"]},
    {"type": "entity", "entityType": "person", "observations": []},
    {"type": "relation", "from": "Ferry", "to": "Harbour", "relationType": "reads_from"},
]
INSTRUCTIONS = f"@docs/more.md\n\n# Tests\n<!-- for\nmaintainers -->\nRun make.\n\n# Deploy\n```\n# key\n{TOKEN}\n```\n"


def lines(rows):
    return "\n".join(map(json.dumps, rows))


def test_each_format_comes_over_once_redacted_and_without_its_bad_line(home):
    repo = Repository(home.start(model=False))
    for name, content, notes, named, text in [
        ("mem0.json", json.dumps({"results": MEM0}, indent=2).encode("utf-16"), 2, "memory 2", "Prefers tabs"),
        ("memory.jsonl", lines(GRAPH), 3, "line 2", "Ferry reads from Harbour"),
        ("ferry/CLAUDE.md", INSTRUCTIONS, 2, "line 1", "Tests:\nRun make."),
    ]:
        path = str(home.write(name, content))
        first, second = home.call("import", path=path), home.call("import", path=path)
        assert (first["notes"], second["notes"], second["known"]) == (notes, 0, notes)
        assert [problem["cause"].partition(" was")[0] for problem in first["problems"]] == [named]
        assert text in home.texts(text, cwd=str(repo.folder))
    for content in (lines(MEM0), json.dumps(MEM0)):
        assert home.call("import", path=str(home.write("again.json", content)))["known"] == 2
    assert home.call("recall", query="run make")["hits"][0]["project"] == "ferry"
    assert not home.files_holding(TOKEN) + home.files_holding("maintainers")

    rows = [{"content": "Likes kayaks", "category_ids": ["c"]}, {"content": "Sold the kayaks", "state": "deleted"}]
    with zipfile.ZipFile(home.path / "open.zip", "w") as archive:
        archive.writestr("memories.json", json.dumps({"categories": [{"id": "c", "name": "sport"}], "memories": rows}))
    home.call("import", path=archive.filename, project="boats")
    assert [(hit["project"], hit["tags"]) for hit in home.call("recall", query="kayaks")["hits"]] == [
        ("boats", ["sport"])
    ]
    with pytest.raises(RemoteError, match="schema of your own"):
        home.call("import", path=str(home.write("profile.json", json.dumps({"role": "pilot"}, indent=2))))


def test_a_project_is_exported_with_nothing_of_any_other(make_home):
    home, other = make_home().start(model=False), make_home().start(model=False)
    ferry, canary = Repository(home), Repository(home, "canary")
    foreign = home.remember("The canary sings.", project=str(canary.folder))
    own = home.remember("The ferry sails.", project=str(ferry.folder), related=[foreign])
    home.remember("A global canary.")
    home.write_session("s", {"text": "ferry talk", "project": "ferry"}, {"text": "canary talk", "project": "canary"})
    home.call("settle")
    home.call("observe_memory_usage", memory_ids=[own, foreign])
    home.call("contest", id=own, rival=foreign)
    file = home.path / "out.jsonl"
    assert "1 note and 1 message" in home.run("memd", "export", file, "--project", "ferry").stdout
    assert "canary" not in file.read_text()
    assert foreign not in file.read_text()
    assert other.call("import", path=str(file))["problems"] == []
    assert sorted(other.texts("ferry", project="ferry")) == ["The ferry sails.", "ferry talk"]
    assert "no note or message" in home.run("memd", "export", "none.jsonl", "--project", "fery").stderr
    assert not (home.path / "none.jsonl").exists()


def test_a_long_import_adds_each_text_once_across_its_batches(home):
    rows = [{"memory": f"Berth {number} is free."} for number in [*range(30), 0, 29]]
    done = home.start(model=False).call("import", path=str(home.write("many.json", json.dumps(rows))))
    assert (done["notes"], done["known"], home.call("status")["counts"]["notes"]) == (30, 2, 30)


def test_comments_and_image_data_of_an_imported_file_stay_out(home):
    text = f"# Crew\nFour aboard. %%quillwort%% ![plan](data:image/png;base64,{'QUJD' * 9})\n"
    home.start(model=False).call("import", path=str(home.write("AGENTS.md", text)))
    assert "Four aboard." in home.texts("crew")[0]
    assert not home.files_holding("quillwort") + home.files_holding("QUJD")


def test_no_import_brings_an_erased_string_back(home, make_home):
    word, old = "quillwort77", make_home().start(model=False)
    old.remember(f"{word} opens the gate.")
    old.call("export", path=str(export := old.path / "old.jsonl"))
    home.start(model=False).call("erase_text", text=word)
    home.call("import", path=str(export))
    home.call("import", path=str(old.write("mem0.json", json.dumps([{"memory": "Likes tea", "user_id": word}]))))
    assert "opens the gate." in home.texts("opens the gate")[0]
    assert home.files_holding(word) == [] and not list(home.brain.rglob(f"*{word}*"))
