import math
from pathlib import Path

import pytest

from tests.support.upkeep import brain_index, listed, use_for

PLAIN = "---\ntype: observation\n---\nThe lobby printer jams on glossy paper.\n"


def test_gc_archives_only_after_fourteen_days_of_use_under_the_threshold(home):
    plain = home.write(".brain/printer.md", PLAIN)
    home.write(".brain/salient.md", "---\ntype: observation\nsalience: 0.7\n---\nA salient remark.")
    home.write(".brain/stable.md", "---\ntype: observation\nstable: true\n---\nA stable remark.")
    home.start(model=False)
    ours = home.remember("The build cache was cold today.", type="observation")
    home.remember("A pinned remark.", type="observation", pinned=True)
    for kind in ("rule", "voice", "trait"):
        home.remember(f"A {kind} remark.", type="observation", kind=kind)
    everything = listed(home)
    (theirs,) = home.ids("lobby printer", limit=1)

    home.advance(days=20)
    fading = home.call("review")["notes"]
    assert {note["id"] for note in fading} == {ours, theirs}
    assert fading[0]["days_left"] == pytest.approx(20.5, abs=0.1)
    assert fading[0]["review_priority"] > 0.8
    assert ours in home.run("memd", "review").stdout

    home.advance(days=30)
    use_for(home, 13)
    assert home.call("gc") == {"dry_run": False, "notes": [], "waiting": 2}
    assert home.call("status")["vitality"]["gc_candidates"] == 2
    use_for(home, 1)
    assert "Would archive 2 notes" in home.run("memd", "gc", "--dry-run").stdout
    assert len(listed(home)) == len(everything)

    assert {note["id"]: note["action"] for note in home.call("gc")["notes"]} == {ours: "archive", theirs: "dormant"}
    home.restart()
    assert listed(home).keys() == everything.keys() - {ours, theirs}
    assert plain.read_text() == PLAIN
    assert not Path(everything[ours]["path"]).exists()
    assert ours not in brain_index(home)["memories"]
    assert home.ids("build cache") == []
    assert home.ids("build cache", archived=True) == [ours]

    for note_id in (ours, theirs):
        assert home.run("memd", "restore", note_id).returncode == 0
    home.call("upkeep")
    assert {key: note["path"] for key, note in listed(home).items()} == {
        key: note["path"] for key, note in everything.items()
    }
    assert ours in brain_index(home)["memories"]


def test_a_note_that_was_just_edited_or_unpinned_is_not_collected(home):
    home.start(model=False)
    edited, by_hand, left = (
        home.remember(f"The {thing} is noisy.", type="observation") for thing in ("fan", "lift", "bell")
    )
    unpinned = home.remember("The door sticks.", type="observation", pinned=True)
    home.advance(days=50)
    use_for(home, 14)
    home.call("update", id=edited, text="The fan is very noisy.")
    home.call("update", id=unpinned, pinned=False)
    file = Path(home.call("get", id=by_hand)["path"])
    file.write_text(file.read_text() + "So is its motor.\n")
    assert [note["id"] for note in home.call("gc")["notes"]] == [left]


def test_a_clock_years_ahead_and_then_back_loses_nothing(home):
    home.start(model=False)
    ids = [home.remember(f"The {thing} is noisy.", type="observation", tags=["noise"]) for thing in "abcdef"]
    home.call("observe_memory_usage", memory_ids=ids[:2])
    start = home.now
    for days in (365, 364, 3650, -1):
        home.set_clock(start + days * 86_400)
        home.call("observe_memory_usage", memory_ids=ids[-1:])
        assert home.call("upkeep")["problems"] == []
        assert home.call("gc")["notes"] == []
        assert listed(home).keys() == set(ids)
        hits = home.call("recall", query="noisy", limit=10)["hits"]
        assert hits
        assert all(math.isfinite(hit["score"]) and 0 <= hit["strength"] <= 1 for hit in hits)
    assert [note["id"] for note in home.call("get", id=ids[0])["linked"]] == [ids[1]]
    assert home.call("get", id=ids[-1])["use_count"] == 4


def test_one_pass_and_720_passes_over_a_month_give_the_same_strength(make_home):
    strengths = []
    for passes in (1, 720):
        home = make_home().start(model=False, MEMD_UPKEEP_BACKUPS="0")
        note_id = home.remember("Deploys go out on Tuesdays.", type="learning")
        home.advance(days=1)
        (used,) = home.call("observe_memory_usage", memory_ids=[note_id])["reinforced"]
        with home.client() as client:
            for _ in range(passes):
                home.advance(30 * 86_400 / passes)
                client.call("upkeep")
        strengths.append(home.restart().call("get", id=note_id)["strength"])
        assert brain_index(home)["memories"][note_id]["strength"] == used["strength"]
    assert strengths == [pytest.approx(0.8 * 0.9909**30, abs=1e-4)] * 2
