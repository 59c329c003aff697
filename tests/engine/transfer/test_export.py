import json
import stat
from pathlib import Path

from tests.support.upkeep import listed, refused, summarised, use_for


def state(home):
    """All that can be read of a home, with its own folder left out of the paths."""
    kinds = ["note", "rule", "summary", "message"]
    records = listed(home, kind=kinds) | listed(home, kind=kinds, archived=True)
    status = home.call("status")
    found = {
        "records": {key: home.call("get", id=key, archived=True) for key in records},
        "versions": {key: home.call("history", id=key) for key, record in records.items() if "path" in record},
        "contested": sorted(note["id"] for note in home.call("resolve")["contested"]),
        "status": [status["counts"], status["activity"], status["vitality"]["mean_score"], status["problems"]],
    }
    for record in found["records"].values():
        record["linked"] = sorted(note["id"] for note in record.get("linked", ()))
    return json.loads(json.dumps(found).replace(str(home.path), ""))


def moved(home, into):
    file = home.path / "export.jsonl"
    assert home.run("memd", "export", file).returncode == 0
    into.set_clock(home.now)
    done = into.start(model=False).run("memd", "import", file)
    assert (done.returncode, done.stderr) == (0, "")
    return file


def test_an_export_imported_into_an_empty_home_loses_nothing(make_home):
    old, new = make_home(), make_home()
    old.write(".brain/dormant.md", "---\ntype: observation\n---\nThe printer jams.\n")
    old.write(".brain/Größe.md", "# Plain\r\n\r\nWritten on Windows: 日本語.\r\n")
    old.write_session("s", *({"session": name, "text": f"Said in {name}.", "name": "Ada"} for name in "abc"))
    old.start(model=False).advance(days=50)
    use_for(old, 14)
    assert len(old.call("gc")["notes"]) == 1
    old.call("update", id=old.ids("Windows")[0], pinned=True)
    summary, sources = summarised(old, project="shop")
    checkout = old.write("src/api/main.py", "").parent
    first = old.remember("Production listens on 6000.", project=str(checkout), tags=["ports"])
    rival = old.remember("Production listens on 7000.", project=str(checkout))
    rule = old.remember("Sign commits.", kind="rule", expires_in="30d", related=[first])
    old.call("update", id=rule, text="Sign commits and tags.")
    old.remember("Use Mercurial.", supersedes=[old.remember("Subversion holds the code.")])
    old.call("observe_memory_usage", memory_ids=[rival, summary, *listed(old, session="a")], context_tags=["x"])
    old.call("forget", session="b")
    old.call("forget", session="c", purge=True)
    deleted = old.call("remember", text="A deleted note.")
    Path(deleted["path"]).unlink()
    old.advance(days=2)
    old.call("settle")

    file = moved(old, new)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert state(new) == state(new.restart()) == state(old)
    assert state(new)["contested"] == sorted([first, rival])
    again = new.call("import", path=str(file))
    assert (again["notes"], again["messages"], state(new)) == (0, 0, state(old))
    assert new.call("ingest", paths=[str(old.brain / "sessions")])["messages"] == 0
    assert new.call("restore", id=summary)["ids"] == old.call("restore", id=summary)["ids"]
    assert listed(new).keys() >= set(sources)
    assert new.call("restore", id=deleted["id"])["ids"] == [deleted["id"]]
    refused(old, "conflict", "export", path=str(file))


def test_brains_own_folder_moves_whole_with_or_without_its_index(make_home):
    for with_index in (True, False):
        old, new = make_home().use_sample_brain(), make_home()
        if not with_index:
            (old.brain / "index.json").unlink()
        moved(old.start(model=False), new)
        assert len(listed(new)) == 11
        assert state(new) == state(old)
        for file in old.brain.glob("[a-z]*/**/*.md"):
            assert (new.brain / file.relative_to(old.brain)).read_bytes() == file.read_bytes()


def test_bad_lines_are_named_and_what_was_purged_stays_out(home):
    home.start(model=False)
    purged = home.remember("To be purged.")
    file = home.path / "export.jsonl"
    home.call("export", path=str(file))
    home.call("forget", id=purged, purge=True)
    note = {"type": "note", "id": "note_1", "path": "kept.md", "file": "Kept <private>x</private>", "modified": 1}
    lines = ["{ torn", json.dumps(note | {"id": "note_2", "path": "../outside.md"}), json.dumps(note)]
    file.write_text(file.read_text() + "\n".join(lines))
    done = home.run("memd", "import", file)
    assert done.returncode == 1
    assert all(f"line {number} was skipped" in done.stdout + done.stderr for number in (4, 5))
    assert [note["text"] for note in listed(home).values()] == ["Kept"]
    assert not (home.path / "outside.md").exists()

    file.write_text('{"type": "memd-export", "format": 99}\n')
    refused(home, "format 99", "import", path=str(file))
    refused(home, "is empty", "import", path=str(home.write("empty.jsonl", "")))
    refused(
        home, "`memd ingest` reads transcripts", "import", path=str(home.write("talk.jsonl", '{"text": "Hello."}\n'))
    )


def test_memory_files_of_any_ending_come_back_to_the_byte_and_overwrite_nothing(make_home):
    old, new = make_home().start(model=False), make_home()
    texts = {"plan.txt": "  1. Indented, with no line end", "v1.0/TODO": "Feed the walrus.\n", "gone.json": "{}\n"}
    for name, text in texts.items():
        old.call("memory", command="create", path=f"/memories/{name}", file_text=text)
    old.call("memory", command="delete", path="/memories/gone.json")
    new.write(".brain/memories/v1.0/TODO", "Mine.")
    file = moved(old, new)
    found = {str(path.relative_to(new.brain)): path.read_text() for path in new.brain.glob("**/memories/**/*.*[tn]")}
    assert found == {"memories/plan.txt": texts["plan.txt"], "_archived/memories/gone.json": texts["gone.json"]}
    assert [file.read_text() for file in sorted(new.brain.glob("memories/v1.0/*"))] == ["Mine.", texts["v1.0/TODO"]]
    assert listed(new, archived=True).keys() == listed(old, archived=True).keys()
    assert (new.call("import", path=str(file))["notes"], len(listed(new))) == (0, 3)


def test_no_path_leaves_the_notes_and_one_that_cannot_be_written_stops_nothing(home):
    home.write(".brain/memories/file", "A file.")
    (home.brain / "memories/out").symlink_to(home.path)
    (home.brain / "memories/up").symlink_to(home.brain)
    (home.brain / "memories/loop").symlink_to("loop")
    bad = [
        *("memories/../config.json", f"{home.path}/x.md", "memories/.git/config", "config.json", "memories", ""),
        *("memories/out/x", "memories/up/config.json", "memories/loop/x", "memories/file/x", "memories/kept/x"),
        *("x" * 300 + ".md", "a/" * 200 + "x.md"),
    ]
    lines = [
        {"type": "memd-export", "format": 1},
        *(
            {"type": "note", "id": f"note_{number}", "path": path, "file": "Kept.", "modified": 1}
            for number, path in enumerate(["memories/kept", *bad])
        ),
        {"type": "deleted", "id": "note_gone", "path": "../x.md", "versions": []},
    ]
    file = home.write("export.jsonl", "\n".join(map(json.dumps, lines)))
    done = home.start(model=False).call("import", path=str(file))
    assert (done["notes"], len(done["problems"])) == (1, len(bad) + 1)
    assert (home.brain / "memories/kept").read_text() == "Kept."
    assert not [*home.path.glob("x*"), *home.brain.glob("config.json")]
