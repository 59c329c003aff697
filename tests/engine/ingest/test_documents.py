import subprocess

import pytest

from tests.support.home import eventually

RUNBOOK = """---
owner: ops
---
# Runbook

What to do when something breaks at night.

## Failover

### Database

Promote the replica with `pg_ctl promote`, then repoint the bouncer at it.

```sh
# not a heading
pg_ctl promote
```

## Certificates

The wildcard certificate is renewed by the nightly certbot timer on the bastion.
"""


@pytest.fixture
def docs(home):
    home.write("docs/runbook.md", RUNBOOK)
    home.env["MEMD_SOURCES_DOCUMENTS"] = str(home.path / "docs")
    return home


def sections(home, **params):
    return {record.get("title"): record for record in home.call("list", kind="document", **params)["records"]}


def test_a_document_is_found_by_section_and_names_its_source(docs):
    docs.start()
    source = f"{docs.path}/docs/runbook.md > Runbook > Failover > Database"

    hit = docs.call("recall", query="how do I promote the database replica?")["hits"][0]

    assert (hit["kind"], hit["source"], hit["path"]) == ("document", source, f"{docs.path}/docs/runbook.md")
    assert "# not a heading" in hit["text"] and "certbot" not in hit["text"]
    assert set(sections(docs)) == {"Runbook", "Runbook > Failover > Database", "Runbook > Certificates"}
    assert f"source: {source}" in docs.run("memd", "recall", "promote the replica").stdout
    assert f'source: "{source}"' in docs.call("call_tool", name="get", arguments={"id": hit["id"]})["text"]


def test_a_prompt_gets_the_section_once_and_again_when_it_changes(docs):
    docs.start()

    def ask(prompt="How is the wildcard certificate renewed?"):
        return docs.hook("UserPromptSubmit", "s1", docs.path, prompt=prompt)

    assert ask("What is a good recipe for pancakes?") == ""
    first = ask()
    assert f'\nsource: "{docs.path}/docs/runbook.md > Runbook > Certificates"\n' in first and "certbot" in first
    assert ask() == ""

    docs.write("docs/runbook.md", RUNBOOK.replace("certbot", "lego"))
    docs.call("settle")

    again = ask()
    assert "changed since it was read" in again and "lego" in again and "withdrawn" not in again


def test_the_watcher_follows_new_changed_and_deleted_files(docs):
    docs.start(model=False, MEMD_SOURCES_RESCAN_INTERVAL="86400")
    before = sections(docs)

    file = docs.write("docs/new/plain.txt", "# no heading in text\nThe zeppelin hangar code is in the safe.")
    assert eventually(lambda: docs.texts("zeppelin")) == [file.read_text()]
    file.unlink()
    eventually(lambda: not docs.texts("zeppelin"))

    docs.write("docs/runbook.md", RUNBOOK + "\nAsk the gatekeeper first.")
    eventually(lambda: docs.texts("gatekeeper"))
    assert sections(docs)["Runbook"]["time"] == before["Runbook"]["time"]


def test_sections_go_with_their_folder_and_the_lane_can_be_turned_off(docs):
    docs.start(model=False)
    assert docs.restart(MEMD_LANES_DOCUMENTS="0").texts("certbot") == []
    assert docs.restart(MEMD_LANES_DOCUMENTS="5").texts("certbot")
    assert docs.restart(MEMD_SOURCES_DOCUMENTS="").call("status")["counts"]["documents"] == 0


def test_a_bad_file_or_folder_is_named_and_stops_nothing(docs):
    bad = docs.write("docs/a.md", b"\x89PNG\r\n\x1a\n\0\0\0")
    docs.start(model=False, MEMD_SOURCES_DOCUMENTS=f"{docs.path}/docs,{docs.path}/typo")

    causes = {problem["path"]: problem["cause"] for problem in docs.call("status")["problems"]}

    assert "not a text file" in causes[str(bad)] and "No such file" in causes[f"{docs.path}/typo"]
    assert docs.texts("certbot")


def test_credentials_and_private_passages_stay_out(docs):
    token = "ghp_" + "a1B2c3D4e5" * 4
    docs.write("docs/keys.md", f"# Keys\nCI uses {token}.\n<private>\n# Salaries\nquokka\n</private>\n")
    docs.start(model=False).stop()

    assert docs.files_holding(token) == docs.files_holding("quokka") == []
    assert docs.files_holding("CI uses")


def test_a_section_can_be_forgotten_restored_and_purged_and_its_file_is_untouched(docs):
    docs.start(model=False)
    section = sections(docs)["Runbook > Certificates"]["id"]

    docs.call("forget", id=section)
    docs.write("docs/runbook.md", edited := RUNBOOK + "\nIt takes a minute.")
    assert docs.restart().texts("certbot") == []
    docs.call("restore", id=section)
    assert docs.ids("certbot") == [section]

    docs.call("forget", id=section, purge=True)
    docs.write("docs/runbook.md", edited)
    docs.restart().stop()
    assert docs.files_holding("certbot") == []
    assert (docs.path / "docs/runbook.md").read_text() == edited


def test_a_forgotten_section_stays_so_when_its_file_goes_and_comes_back(docs):
    docs.start(model=False)
    section = sections(docs)["Runbook > Certificates"]["id"]

    def away_and_back():
        (docs.path / "docs/runbook.md").unlink()
        docs.call("settle")
        assert docs.ids("certbot", archived=True) == docs.ids("certbot") == []
        docs.write("docs/runbook.md", RUNBOOK)
        docs.call("settle")

    docs.call("forget", id=section)
    away_and_back()
    assert docs.ids("certbot") == [] and docs.ids("bouncer")
    docs.call("restore", id=section)
    away_and_back()
    assert docs.ids("certbot") == [section]


def test_a_repositorys_documents_are_its_projects(home):
    for name in ("vault", "shop", "diary"):
        home.write(f"src/{name}/README.md", f"The {name} mascot is a narwhal.")
        subprocess.run(["git", "init", "-q", home.path / "src" / name], check=True, env=home.env)
    home.write("src/loose.md", "A narwhal has one tusk.")
    settings = {"MEMD_PROJECTS_ISOLATED": "vault", "MEMD_PROJECTS_EXCLUDED": "diary"}
    home.start(model=False, MEMD_SOURCES_DOCUMENTS=str(home.path / "src"), **settings)

    def projects(**where):
        return sorted(hit.get("project", "") for hit in home.call("recall", query="narwhal", **where)["hits"])

    assert projects() == ["", "shop"]
    assert projects(cwd=str(home.path / "src/vault")) == ["", "vault"]
    assert home.call("forget", project="shop")["count"] == 1
    assert projects() == [""]


def test_folders_are_added_and_removed_from_the_command_line(home):
    home.write("docs/runbook.md", RUNBOOK)
    home.env["MEMD_MODEL_EMBEDDING"] = "none"

    assert home.run("memd", "documents", "add", "docs").returncode == 0
    home.write(".brain/personal/a.md", "A note.")
    assert "read as notes" in home.run("memd", "documents", "add", ".brain/personal").stderr
    assert home.run("memd", "documents").stdout == f"{home.path}/docs\n"
    home.run("memd", "settle")
    assert "certbot" in home.run("memd", "recall", "wildcard").stdout
    assert "not among the folders" in home.run("memd", "documents", "remove", "elsewhere").stderr
    home.run("memd", "documents", "remove", "docs")
    home.run("memd", "settle")
    assert "certbot" not in home.run("memd", "recall", "wildcard").stdout
