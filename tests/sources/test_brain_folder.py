import json
import os
import shutil

import pytest

from memd_client import RemoteError
from tests.support import sample_brain as sample
from tests.support.home import eventually
from tests.support.sample_brain import editing, listed, markdown, problems


@pytest.fixture
def brain(home):
    home.set_clock(sample.NOW)
    return home.use_sample_brain().start(model=False, MEMD_SOURCES_RESCAN_INTERVAL="86400")


def readable(home, note_id, query):
    """Whether `get`, `list` and `recall` return the note; they must agree."""
    home.call("settle")
    try:
        got = bool(home.call("get", id=note_id))
    except RemoteError:
        got = False
    assert got == (note_id in listed(home)) == (note_id in home.ids(query, limit=200))
    return got


def test_the_sample_is_read_as_brain_reads_it_and_left_unchanged(brain):
    before = {file: file.read_bytes() for file in brain.brain.rglob("*") if file.is_file()}
    notes = listed(brain)
    assert notes.keys() == json.loads((brain.brain / "index.json").read_text())["memories"].keys()
    decayed = [notes[note]["strength"] for note in (sample.KAFKA, sample.REBALANCE, sample.IDEMPOTENT)]
    assert decayed == pytest.approx([0.787, 0.389, 0.758], abs=0.0006)  # what Brain's own CLI prints
    assert notes[sample.SINGLE_VM]["superseded_by"] == sample.NOMAD
    deploys = brain.ids("deploy tidepool")
    assert deploys.index(sample.NOMAD) < deploys.index(sample.SINGLE_VM)
    assert sample.REBALANCE in [note["id"] for note in brain.call("get", id=sample.KAFKA)["linked"]]
    assert not readable(brain, sample.ARCHIVED, "staging dashboard")
    assert list(listed(brain, archived=True)) == [sample.ARCHIVED]
    assert problems(brain) == []
    assert {file: file.read_bytes() for file in brain.brain.rglob("*") if file.is_file()} == before


def test_quarantined_sensitive_and_blocked_notes_need_the_users_leave(brain):
    index = (brain.brain / "index.json").read_text()
    for entry, config, shown in [
        ({"quarantined": True}, {}, False),
        ({"quarantined": True}, {"quarantine_mode": "someday"}, False),
        ({"quarantined": True}, {"quarantine_mode": "flag"}, True),
        ({"sensitivity": "sensitive"}, {}, False),
        ({"sensitivity": "sensitive"}, {"sensitive_topics": True}, True),
        ({"sensitivity": "sensitive", "vetted": True}, {}, True),
        ({"sensitivity": "blocked", "vetted": True}, {"sensitive_topics": True}, False),
        ({}, {}, True),
    ]:
        brain.write(".brain/config.json", json.dumps(config))
        brain.write(".brain/index.json", index)
        with editing(brain.brain / "index.json") as content:
            content["memories"][sample.KAFKA] |= entry
        assert readable(brain, sample.KAFKA, "kafka") == shown, (entry, config)
        assert (sample.KAFKA in str(brain.call("get", id=sample.REBALANCE)["linked"])) == shown
    file = brain.brain / "professional/projects/tidepool/kafka-for-readings.md"
    file.write_text(file.read_text().replace("salience:", "quarantined: true\nsalience:"))
    assert not readable(brain, sample.KAFKA, "kafka")


def test_low_trust_notes_are_labelled_and_rationed_and_a_quarantined_one_replaces_nothing(brain):
    for name in ("heron", "otter", "newt"):
        brain.write(f".brain/{name}.md", markdown(f"A web page says the lighthouse hosts a {name}.", origin="external"))
    brain.write(".brain/config.json", '{"quarantine_mode": "flag"}')
    brain.write(".brain/new.md", markdown("Use pigeons.", quarantined=True, supersedes=[sample.KAFKA]))
    brain.call("settle")
    hits = brain.call("recall", query="lighthouse")["hits"]
    assert [hit.get("low_trust") for hit in hits if "lighthouse" in hit["text"]] == [True]
    assert "outdated" not in brain.call("get", id=sample.KAFKA)


def test_a_note_that_brain_erased_leaves_no_copy_with_memd(brain):
    brain.restart()
    assert set(brain.files_holding("during storms")) & set(brain.memd_home.rglob("*"))
    (brain.brain / "professional/projects/tidepool/kafka-for-readings.md").unlink()
    brain.write(".brain/_erased.json", json.dumps({"version": 1, "erasures": [{"erased_id": sample.KAFKA}]}))
    assert not readable(brain, sample.KAFKA, "kafka")
    assert brain.files_holding("during storms") == []


def test_files_that_are_not_notes_stay_out_and_the_doubtful_ones_are_named(brain):
    known = listed(brain).keys()
    for path in (".sync/repo/a.md", ".cloud/a.md", "_skills/b/SKILL.md", "family/_expertise.md", "a.txt"):
        brain.write(f".brain/{path}", "Walruses like clams.")
    doubtful = {
        "orphan.md": markdown("Walruses like clams.", id="mem_20260101_aaaaaa"),
        "twin.md": markdown("Walruses like clams.", id=sample.KAFKA),
        "a.sync-conflict-20260101.md": "Walruses like clams.",
        "binary.md": b"\x89PNG\0\0\0walruses",
        "huge.md": "walruses " * 300_000,
    }
    for name, content in doubtful.items():
        brain.write(f".brain/{name}", content)
    brain.call("settle")
    assert listed(brain).keys() == known
    assert {problem["path"] for problem in brain.call("status")["problems"]} == {
        str(brain.brain / name) for name in doubtful
    }


def test_a_new_file_at_an_archived_notes_old_path_is_a_new_note(brain):
    with editing(brain.brain / "_archived/index.json") as content:
        content["memories"][sample.ARCHIVED]["archived_path"] = None
    shutil.rmtree(brain.brain / "_archived/professional")
    brain.write(".brain/professional/projects/tidepool/slow-staging.md", "Walruses like clams.")
    brain.call("settle")
    assert brain.texts("walruses") == ["Walruses like clams."]


def test_the_watcher_shows_a_file_added_edited_moved_and_deleted(brain):
    def found():
        return [hit for hit in brain.call("recall", query="walruses")["hits"] if "Walruses" in hit["text"]]

    file = brain.write(".brain/new/deep/walrus.md", "Walruses like clams.")
    [added] = eventually(found)
    file.write_text("Walruses like mussels.")
    eventually(lambda: [hit["text"] for hit in found()] == ["Walruses like mussels."])
    (brain.brain / "new").rename(brain.brain / "moved")
    eventually(lambda: [(hit["id"], "/moved/" in hit["path"]) for hit in found()] == [(added["id"], True)])
    (brain.brain / "moved/deep/walrus.md").unlink()
    eventually(lambda: not found())
    brain.write(".brain/caf\udce9.md", "Walruses have a name that isn't UTF-8.")
    eventually(found)
    brain.write_session("s", "Narwhals have tusks.")
    eventually(lambda: "Narwhals have tusks." in brain.texts("narwhals"))


def test_a_brain_folder_that_is_created_or_replaced_later_is_watched(home):
    def texts():
        return {note["text"] for note in listed(home).values()}

    home.start(model=False, MEMD_SOURCES_RESCAN_INTERVAL="86400")
    assert not home.brain.exists()  # Brain's installer would take an empty one for set up
    home.write(".brain/a.md", "First.")
    eventually(lambda: texts() == {"First."})
    home.write("other/b.md", "Second.")
    home.brain.rename(home.path / "old")
    (home.path / "other").rename(home.brain)
    eventually(lambda: texts() == {"Second."})
    home.write(".brain/c.md", "Third.")
    eventually(lambda: texts() == {"Second.", "Third."})
    shutil.rmtree(home.brain)
    home.write(".brain/d.md", "Fourth.")
    eventually(lambda: texts() == {"Fourth."})
    home.write(".brain/e.md", "Fifth.")
    eventually(lambda: texts() == {"Fourth.", "Fifth."})


def test_a_note_that_memd_writes_is_one_that_brain_can_use(brain):
    with editing(brain.brain / "index.json") as before:
        before["novel"] = {"kept": [1, None]}
        before["memories"][sample.KAFKA]["novel"] = "é"
    tags = ['say "hi"', "a---b", "back\\slash", "no"]
    note_id = brain.remember(
        "# Gulls --- a plan\n\nWe chose gulls.", project="tidepool", tags=tags, related=[sample.KAFKA]
    )
    after = json.loads((brain.brain / "index.json").read_text())
    entry = after["memories"].pop(note_id)
    assert (after["memories"], after["novel"], after["config"]) == (
        before["memories"],
        before["novel"],
        before["config"],
    )
    assert after["memory_count"] == len(before["memories"]) + 1
    assert {
        "title": "Gulls --- a plan",
        "type": "decision",
        "cognitive_type": "semantic",
        "created": "2026-11-01T09:00:00.000Z",
        "last_accessed": "2026-11-01T09:00:00.000Z",
        "access_count": 0,
        "strength": 0.85,
        "decay_rate": 0.995,
        "origin": "user",
        "tags": tags,
        "token_estimate": 9,
    }.items() <= entry.items()
    assert entry["encoding_context"]["project"] == "tidepool"
    _, head, body = (brain.brain / entry["path"]).read_text().split("---", 2)  # as Brain splits it
    assert f"\nid: {note_id}\n" in head
    assert body == "\n# Gulls --- a plan\n\nWe chose gulls.\n"
    edges = json.loads((brain.brain / "associations.json").read_text())["edges"]
    assert edges[note_id][sample.KAFKA]["weight"] == edges[sample.KAFKA][note_id]["weight"] == 0.2
    assert sample.REBALANCE in edges[sample.KAFKA]

    brain.write(".brain/index.json", json.dumps(before))  # Brain overwrites the index from a stale copy
    brain.call("settle")
    assert json.loads((brain.brain / "index.json").read_text())["memories"][note_id] == entry


def test_words_edited_out_of_a_note_by_hand_do_not_live_on_in_its_title(brain):
    for title, expected in ((None, "Sessions go in Memcached."), ("Sessions", "Sessions")):
        note_id = brain.remember("Sessions go in Valkey.", title=title)
        file = brain.path / brain.call("get", id=note_id)["path"]
        file.write_text(file.read_text().replace("---\nSessions go in Valkey", "---\nSessions go in Memcached"))
        brain.call("settle")
        assert brain.call("get", id=note_id)["title"] == expected


def test_a_damaged_index_is_named_and_never_overwritten(brain):
    index = brain.brain / "index.json"
    whole, known = index.read_text(), listed(brain).keys()
    index.write_text(whole[:500])
    note_id = brain.remember("Walruses like clams.")
    assert listed(brain).keys() == {*known, note_id}
    brain.restart()
    assert listed(brain).keys() == {note_id}
    assert all(problem.startswith(f"{index}: ") for problem in problems(brain))
    assert "not valid JSON" in str(problems(brain)) and "leaves out 11 notes" in str(problems(brain))
    assert index.read_text() == whole[:500]
    index.write_text(whole)
    brain.call("settle")
    assert listed(brain).keys() == json.loads(index.read_text())["memories"].keys() == {*known, note_id}
    assert problems(brain) == []


def test_a_pipe_in_place_of_a_json_file_is_named_and_holds_nothing_up(home):
    home.write(".brain/walrus.md", "The walrus stays.")
    os.mkfifo(home.brain / "contexts.json")
    home.start(model=False)

    assert home.texts("walrus") == ["The walrus stays."]
    assert {"path": f"{home.brain}/contexts.json"}.items() <= home.call("status")["problems"][0].items()


def test_changes_show_at_once_in_a_folder_that_is_a_link(home):
    home.write(".dotfiles/notes/first.md", "Otters hold hands.")
    home.brain.symlink_to(home.path / ".dotfiles/notes")
    home.start(model=False, MEMD_SOURCES_RESCAN_INTERVAL="86400")
    for animal in ("walrus", "heron", "lynx"):  # the watch's start looks at everything, twice
        home.write(f".dotfiles/notes/{animal}.md", f"The {animal} sleeps.")
        eventually(lambda animal=animal: home.texts(animal))
