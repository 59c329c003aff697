import signal

import pytest

from tests.support.upkeep import listed


def observe(home, *ids, **params):
    return home.call("observe_memory_usage", memory_ids=ids, **params)["reinforced"]


def test_a_longer_gap_gives_a_larger_boost_and_it_survives_a_kill(home):
    home.start(model=False)
    ids = [home.remember(f"Remember the {word}.", type="learning") for word in ("kiln", "loom", "anvil")]
    start = home.now
    for note_id, days, strength in zip(ids, (0, 1, 30), (0.75, 0.8, 0.85), strict=True):
        home.set_clock(start + days * 86_400)
        assert observe(home, note_id)[0]["strength"] == strength
    assert observe(home, ids[2])[0]["strength"] == 0.895  # each repeat counts for less
    before = listed(home)
    assert (before[ids[2]]["use_count"], before[ids[2]]["last_used"]) == (2, home.now)
    assert listed(home.restart(signal.SIGKILL)) == before


def test_use_in_another_domain_adds_strength_and_is_counted(home):
    home.start(model=False)
    uses = [
        ({"context_tags": ["Auth", "jwt", "api"], "project": "shop"}, False),
        ({}, False),
        ({"context_tags": ["auth", "css", "html"]}, True),
        ({"project": "blog"}, True),
    ]
    for number, (context, crossed) in enumerate(uses):
        note_id = home.remember(f"Token fact {number}.", tags=["auth", "jwt"], project="shop", type="learning")
        (used,) = observe(home, note_id, **context)
        assert (used["cross_domain"], used["strength"]) == (crossed, 0.8 if crossed else 0.75)
    status = home.restart().call("status")
    assert (status["activity"]["reinforcements"], status["activity"]["cross_domain_uses"]) == (4, 2)
    assert status["vitality"]["mean_score_by_tag"]["jwt"] == pytest.approx(0.775)


def test_links_grow_with_shared_use_and_fade_without(home):
    home.start(model=False)
    hub, once, often = (home.remember(f"Remember the {word}.") for word in ("kiln", "loom", "anvil"))
    observe(home, hub, once)
    for _ in range(5):
        observe(home, hub, often)
    home.restart()
    for days, linked in ((0, [often, once]), (800, [often]), (800, [])):
        home.advance(days=days)
        assert [note["id"] for note in home.call("get", id=hub).get("linked", [])] == linked


def test_reinforcing_by_tag_and_by_an_unknown_id(home):
    home.start(model=False)
    for word, tag in (("kiln", "craft"), ("loom", "Craft"), ("bus", "travel")):
        home.remember(f"Remember the {word}.", tags=[tag])
    assert home.run("memd", "reinforce", "--tag", "craft").returncode == 0
    assert {note["tags"][0]: note.get("use_count", 0) for note in listed(home).values()} == {
        "craft": 1,
        "Craft": 1,
        "travel": 0,
    }
    assert home.call("status")["counts"]["links"] == 0
    done = home.run("memd", "reinforce", "mem_none")
    assert (done.returncode, "mem_none" in done.stderr) == (1, True)


def test_auto_recall_reinforces_once_for_each_session_and_recall_never(home):
    home.start(model=False, AUTO_RECALL_MODE="silent")
    note_id = home.remember("The Zanzibar cluster is paged through Opsgenie.")
    prompt = "How is the Zanzibar cluster paged through Opsgenie?"
    assert home.ids(prompt) == [note_id]
    for session in ("one", "one", "two"):
        home.advance(600)
        assert home.call("auto_recall", session=session, prompt=prompt)["context"] == ""
    assert home.call("get", id=note_id)["use_count"] == 2
