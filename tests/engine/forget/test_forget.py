import json
import shutil
import signal
from pathlib import Path

import pytest

from tests.support.upkeep import FACTS, brain_index, listed, refused, summarised

CANARY = "Zq7canary"


def say(home, session, project, *texts):
    """In a transcript outside memd's files."""
    lines = ({"session": session, "project": project, "text": text, "time": home.now - 7200} for text in texts)
    file = home.write(f"transcripts/{session}.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
    home.call("ingest", paths=[str(file)])


def spread(home, session, project):
    """Into the prompt log, session state, contexts.json, digests, a backup and the saved index."""
    home.call("auto_recall", session=session, project=project, prompt=f"Why does the {CANARY} exporter fail?")
    home.call("turn_end", session=session, reply=f"Because {CANARY} is slow.")
    home.call("session_end", session=session)
    home.call("upkeep")
    home.call("settle")
    home.restart()
    assert {"memd.db", "memd.1.db", "contexts.json"} <= {file.name for file in home.files_holding(CANARY)}


def assert_gone_for_good(home):
    home.stop(signal.SIGKILL)
    assert home.files_holding(CANARY) == []
    shutil.copytree(home.path / "transcripts", home.path / "again")
    home.start().call("ingest", paths=[str(home.path / "again")])
    home.call("ingest", paths=[str(home.path / "transcripts")], project="elsewhere")
    home.call("upkeep")
    assert CANARY not in str(home.texts(CANARY) + home.texts(CANARY, archived=True))
    home.stop()
    assert home.files_holding(CANARY) == []
    home.start()


@pytest.mark.parametrize("target", ["id", "session", "project"])
def test_a_purge_of_messages_leaves_no_byte_and_they_are_not_read_again(home, target):
    home.start(model=False)
    say(home, "secret", "shop", f"The {CANARY} exporter fails.", "Try the other exporter.")
    say(home, "kept", "blog", "The feed validates.")
    spread(home, "secret", "shop")
    chosen = {"id": home.ids(CANARY)[0], "session": "secret", "project": "shop"}[target]
    assert home.call("forget", purge=True, **{target: chosen})["count"] == (1 if target == "id" else 2)
    assert_gone_for_good(home)
    left = {message["text"] for message in listed(home, kind="message").values()}
    assert left == {"The feed validates.", *(["Try the other exporter."] if target == "id" else [])}


@pytest.mark.parametrize("summary_file", ["kept", "deleted"])
def test_a_purge_of_a_note_takes_its_versions_copies_and_summary(home, summary_file):
    home.start(model=False)
    say(home, "kept", "blog", "The feed validates.")
    note_id = home.remember(f"{CANARY} was the first name.", tags=[CANARY])
    path = home.call("update", id=note_id, text=f"The exporter is called {CANARY}.")["path"]
    home.call("auto_recall", session="asked", prompt=f"What is {CANARY}?")
    summary, others = summarised(home)
    home.call("upkeep")
    shutil.copy(home.call("get", id=note_id, archived=True)["path"], Path(path).with_name("copy.md"))
    assert CANARY in home.call("get", id=summary)["text"]
    if summary_file == "deleted":
        Path(home.call("get", id=summary)["path"]).unlink()
    home.restart().write(".brain/contexts.json", "[]")

    assert home.run("memd", "forget", "--purge", note_id).returncode == 0
    assert_gone_for_good(home)
    assert listed(home, archived=summary_file == "deleted").keys() == set(others)
    for gone in (note_id, summary):
        for method in ("get", "history", "restore", "forget"):
            refused(home, "not_found", method, id=gone)


def test_a_purge_of_a_project_takes_archived_deleted_and_hidden_notes_and_its_folder(home):
    home.start(model=False)
    say(home, "kept", "blog", "The feed validates.")
    summarised(home, [f"{text} {CANARY}" for text in FACTS], project="shop")
    deleted, hidden = (home.call("remember", text=f"{CANARY} {word}", project="shop") for word in ("one", "two"))
    kept = home.remember("A note of another project.", project="blog", related=[deleted["id"]])
    Path(deleted["path"]).unlink()
    file = Path(hidden["path"])
    file.write_text(file.read_text().replace("---\n", "---\nquarantined: true\n", 1))
    spread(home, "live", "shop")
    assert home.call("forget", project="shop", purge=True)["count"] == 9
    assert_gone_for_good(home)
    assert list(listed(home)) == list(brain_index(home)["memories"]) == [kept]
    assert not list(home.brain.rglob("shop"))


def test_a_purge_takes_the_vectors_too(memd):
    def vector_bytes():
        return sum(file.stat().st_size for file in (memd.memd_home / "cache").rglob("*.i8"))

    kept = memd.remember("The feed validates.")
    before = vector_bytes()
    note_id = memd.remember(f"The exporter is called {CANARY}.")
    memd.call("update", id=note_id, text=f"The importer is called {CANARY}.")
    memd.call("settle")
    assert memd.restart().ids(CANARY)[0] == note_id
    assert vector_bytes() > before
    memd.call("forget", id=note_id, purge=True)
    memd.stop(signal.SIGKILL)
    assert vector_bytes() <= before
    assert memd.files_holding(CANARY) == []
    assert memd.start().ids("is the RSS output correct") == [kept]


def test_forgetting_archives_and_restoring_loses_nothing(home):
    home.use_sample_brain().write(".brain/plain.md", "A plain file about ferrets.\n")
    home.start(model=False)
    say(home, "talk", "tidepool", "Ferrets again.", "And stoats.")
    before, entries = listed(home), brain_index(home)["memories"]
    (plain,) = home.ids("ferrets", kind="note")
    for target in ({"id": plain}, {"session": "talk"}, {"project": "lanternfish"}):
        assert home.call("forget", **target)["action"] == "archived"
    assert home.restart().ids("ferrets pnpm") == []
    assert {"A plain file about ferrets.", "Ferrets again."} <= set(home.texts("ferrets", archived=True))
    for target in ({"id": plain}, {"session": "talk"}, {"project": "lanternfish"}):
        home.call("restore", **target)
    fields = ("text", "title", "path", "tags", "pinned")
    assert {key: [*map(note.get, fields)] for key, note in listed(home).items()} == {
        key: [*map(note.get, fields)] for key, note in before.items()
    }
    assert brain_index(home)["memories"] == entries
    assert len(listed(home, session="talk")) == 2

    archive = home.brain / "_archived" / "index.json"
    content = json.loads(archive.read_text())
    ((by_brain, entry),) = content["memories"].items()
    entry["title"] = "A title that only the index has"
    archive.write_text(json.dumps(content))
    home.call("restore", id=by_brain)
    assert home.call("get", id=by_brain)["title"] == entry["title"]

    for unknown in ({"id": "mem_none"}, {"session": "none"}, {"project": "none"}):
        refused(home, "not_found", "forget", **unknown)
        refused(home, "not_found", "forget", **unknown, purge=True)
        refused(home, "not_found", "restore", **unknown)
    refused(home, "invalid_params", "forget", id=plain, project="tidepool")


def test_excluded_projects_and_paths_and_private_passages_are_never_stored(home):
    hidden, private = home.path / "clients" / "acme", f"<private>{CANARY}</private>"
    hidden.mkdir(parents=True)
    home.start(model=False, MEMD_PROJECTS_EXCLUDED="bank", MEMD_SOURCES_EXCLUDED_PATHS=str(hidden.parent))
    say(home, "excluded", "bank", f"The vault is {CANARY}.")
    say(home, "open", "shop", f"The till code is {private} today.", f"Left open: <PRIVATE>{CANARY}")
    home.call("ingest", paths=[str(home.write("clients/acme/log.jsonl", json.dumps({"text": CANARY}) + "\n"))])
    prompts = [({"project": "bank"}, CANARY), ({"cwd": str(hidden)}, CANARY), ({"project": "shop"}, private)]
    for number, (place, word) in enumerate(prompts):
        home.call("auto_recall", session=f"s{number}", prompt=f"Why does the {word} till jam?", **place)
        home.call("turn_end", session=f"s{number}", reply=f"Because of {word}.")
        home.call("session_end", session=f"s{number}")
    note = home.call("remember", text=f"The safe {private} is old.", title=f"Safe {private}", tags=[private])
    assert note["redacted"]
    assert home.call("update", id=note["id"], text=f"The safe is {private} new.")["redacted"]
    refused(home, "invalid_params", "remember", text=private)
    home.call("upkeep")
    assert len(listed(home, kind="message")) == 2
    home.stop()
    assert home.files_holding(CANARY) == []
