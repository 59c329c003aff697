import pytest

from tests.support.upkeep import brain_index, listed, refused


@pytest.fixture
def memd(home):
    return home.start(model=False)


def current(home):
    return {key for key, note in listed(home).items() if not note.get("outdated")}


def test_a_restatement_confirms_the_note_and_anything_more_is_kept_apart(memd):
    first = memd.remember("We use Redis for the cache.", project="shop", origin="agent-inferred", tags=["cache"])
    before = memd.call("get", id=first)
    again = memd.call("remember", text="use Redis for the cache", project="shop", tags=["infra"])
    assert (again["id"], again["confirmed"]) == (first, True)
    after = memd.call("get", id=first)
    assert (after["text"], after["tags"], after["origin"]) == (before["text"], ["cache", "infra"], "user")
    assert after["strength"] > before["strength"]

    for other in ({"project": "blog"}, {"project": None}, {"kind": "rule"}, {"expires_in": "1d"}, {"title": "Caching"}):
        assert memd.remember(before["text"], **{"project": "shop", **other}) != first
    assert memd.remember("We use Redis for the caches.", project="shop") != first


def test_unrelated_facts_leave_each_other_alone_and_a_real_update_can_be_undone(memd):
    production = memd.remember("Production listens on 6000.")
    staging = memd.call("remember", text="Staging listens on 6001.")
    assert not staging.keys() & {"contradicts", "superseded", "confirmed"}
    update = memd.remember("Production listens on 7000.", supersedes=[production])
    assert current(memd.restart()) == {staging["id"], update}
    old = memd.call("get", id=production)
    assert (old["text"], old["superseded_by"]) == ("Production listens on 6000.", update)
    assert brain_index(memd)["memories"][production]["superseded_by"] == update
    assert memd.ids("production listens")[0] == update
    refused(memd, "conflict", "update", id=production, supersedes=[update])

    memd.call("restore", id=production)
    assert current(memd.restart()) == {production, staging["id"], update}
    assert not brain_index(memd)["memories"][production].keys() & {"superseded_by", "valid_until"}


def test_a_suspected_contradiction_retires_nothing_until_it_is_resolved(memd):
    old = memd.remember("Production listens on 6000.")
    new = memd.call("remember", text="Production listens on 7000.")
    assert [note["id"] for note in new["contradicts"]] == [old]
    assert memd.call("remember", text="Production listens on 7000.")["contradicts"][0]["id"] == old
    assert current(memd.restart()) == {old, new["id"]} == {note["id"] for note in memd.call("resolve")["contested"]}

    assert f"Replaced {old}" in memd.run("memd", "resolve", new["id"]).stdout
    assert current(memd) == {new["id"]}
    refused(memd, "conflict", "resolve", id=new["id"])

    memd.call("restore", id=old)
    assert len(memd.call("contest", id=old, rival=new["id"])["contested"]) == 2
    refused(memd, "invalid_params", "resolve", both=True)
    assert memd.call("resolve", id=old, both=True)["contested"] == []
    assert current(memd) == {old, new["id"]}


def test_forgetting_a_successor_makes_the_latest_that_is_left_current(memd):
    first, second, third = (memd.remember(f"Write {how}.", kind="voice") for how in ("tersely", "warmly", "formally"))
    memd.call("forget", id=second)
    assert current(memd) == {third}
    memd.call("forget", id=third, purge=True)
    assert current(memd) == {first}


def test_an_archived_note_is_current_when_restored_after_its_successor_went(memd):
    old = memd.remember("Production listens on 6000.")
    new = memd.remember("Production listens on 7000.", supersedes=[old])
    memd.call("forget", id=old)
    memd.call("forget", id=new, purge=True)
    memd.call("restore", id=old)
    assert current(memd) == {old}


def test_an_isolated_project_sees_its_own_contests_and_no_others(home):
    home.start(model=False, MEMD_PROJECTS_ISOLATED="secret")
    inside = str(home.write("secret/README", "").parent)
    for project in ("secret", "shop"):
        home.call("contest", id=home.remember("The launch is in May.", project=project))
    assert [note["project"] for note in home.call("resolve", cwd=inside)["contested"]] == ["secret"]
    assert [note["project"] for note in home.call("resolve")["contested"]] == ["shop"]
