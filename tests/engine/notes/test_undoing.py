"""A change does just what was asked, and undoing it leaves the state that there was."""

import pytest

from tests.support.agent import checkout
from tests.support.upkeep import listed, refused, summarised


@pytest.fixture
def memd(home):
    return home.start(model=False)


def seen(home, note_id):
    return home.call("get", id=note_id, peek=True)


def disputes(home):
    return {note["id"]: set(note.get("contested_by", ())) for note in home.call("resolve")["contested"]}


@pytest.fixture
def chain(memd):
    """Three notes, of which the middle one disputes both others."""
    first, middle, last = map(
        memd.remember, ("Invoices go by post.", "We mail each bill as a PDF.", "Billing is by fax.")
    )
    memd.call("contest", id=first, rival=middle)
    memd.call("contest", id=middle, rival=last)
    return first, middle, last


def test_resolving_settles_only_the_named_rivals_and_only_once(memd, chain):
    first, middle, last = chain
    refused(memd, "conflict", "resolve", id=first, rivals=[last])
    assert memd.call("resolve", id=middle, rivals=[last])["superseded"] == [last]
    refused(memd, "conflict", "resolve", id=middle, rivals=[last])
    assert disputes(memd) == {first: {middle}, middle: {first}}


def test_a_plain_resolve_spares_a_rivals_rival(memd, chain):
    first, middle, last = chain
    assert memd.run("memd", "resolve", first).stdout.count("Replaced") == 1
    assert seen(memd, middle)["superseded_by"] == first and "outdated" not in seen(memd, last)


def test_all_are_right_clears_the_whole_group(memd):
    ids = [memd.remember(f"The queue limit is {size} jobs.") for size in (40, 50, 60)]
    assert len(disputes(memd)) == 3
    answer = memd.call("resolve", id=ids[0], both=True)
    assert (answer["contested"], len(answer["settled"])) == ([], 3)


def test_a_replaced_note_is_not_pinned_and_comes_back_contested_by_the_latest(memd):
    old = memd.remember("Reports are built with Jasper.")
    middle = memd.remember("Typst makes every report.", supersedes=[old])
    latest = memd.remember("Reporting moved to a spreadsheet.", supersedes=[middle])
    refused(memd, "conflict", "update", id=old, pinned=True)
    assert f"contested by {latest}" in memd.run("memd", "restore", old).stdout
    assert disputes(memd) == {old: {latest}, latest: {old}}


def test_looking_forgetting_pinning_and_keeping_are_undone_without_a_trace(memd):
    note = memd.remember("The lobby printer jams on card stock.", type="observation")
    memd.advance(days=20)
    before = memd.call("review")
    assert before["notes"][0]["strength"] < 0.2
    seen(memd, note)
    assert memd.ids("lobby printer card stock", peek=True) == [note]
    memd.call("forget", id=note)
    memd.call("restore", id=note)
    for pinned in (True, False):
        memd.call("update", id=note, pinned=pinned)
    for undo in (False, True):
        memd.call("observe_memory_usage", memory_ids=[note], undo=undo)
    assert memd.call("review") == before
    refused(memd, "conflict", "observe_memory_usage", memory_ids=[note], undo=True)


def test_what_was_forgotten_long_ago_comes_back_as_weak_but_with_time_left(memd):
    note = memd.remember("The lobby printer jams on card stock.", type="observation")
    memd.call("forget", id=note)
    memd.advance(days=90)
    memd.call("restore", id=note)
    assert seen(memd, note)["strength"] < 0.05
    assert memd.call("gc", dry_run=True)["waiting"] == 0


def test_a_version_covers_title_text_and_tags(memd, make_home):
    note = memd.remember("The logo is green.", title="Logo", tags=["brand"])
    before = seen(memd, note)
    memd.call("update", id=note, tags=["brand", "urgent"])
    refused(memd, "conflict", "update", id=note, tags=["design"], if_version=before["version"])
    memd.call("update", id=note, title="Colours", text="The logo is teal.", tags=[])
    memd.call("export", path=(path := str(memd.path / "all.jsonl")))
    other = make_home().start(model=False)
    other.call("import", path=path)
    for home in (memd, other):
        back = home.call("revert", id=note, number=1)
        assert (back["title"], back["text"], back["tags"]) == ("Logo", "The logo is green.", ["brand"])


@pytest.mark.parametrize("purge", [False, True])
def test_erasure_reaches_earlier_titles_and_tags(memd, purge):
    note = memd.remember("The gate has a code.", title="Gate heron7731", tags=["heron7731"])
    memd.call("update", id=note, title="Gate", tags=[])
    answer = memd.call("forget", id=note, purge=True) if purge else memd.call("erase_text", text="heron7731")
    assert "left" not in answer and memd.files_holding("heron7731") == []


def test_erasure_reaches_a_cut_off_title_that_outlived_its_text(memd):
    note = memd.remember("The gate opens with heron7731crane9942.", title="The gate opens with heron7731cra…")
    memd.call("update", id=note, title="The gate opens with heron7731cra…", text="The gate has a code.")
    memd.call("erase_text", text="heron7731crane9942")
    assert "heron" not in str(memd.call("history", id=note))


def test_undoing_a_reinstatement_in_a_chain_gives_the_note_its_own_replacement_again(memd):
    ids = [memd.remember("Invoices go by post.")]
    for text in ("We mail each bill as a PDF.", "Billing is by fax."):
        ids.append(memd.remember(text, supersedes=ids[-1:]))
    memd.advance(60)
    before = [seen(memd, one) for one in ids]
    assert memd.call("restore", id=ids[0])["contested_by"] == [ids[2]]
    memd.call("restore", id=ids[0], undo=True)
    assert [seen(memd, one) for one in ids] == before and disputes(memd) == {}
    refused(memd, "conflict", "restore", id=ids[0], undo=True)

    memd.call("restore", id=ids[0])
    memd.call("resolve", id=ids[0])
    refused(memd, "conflict", "restore", id=ids[0], undo=True)


def test_restoring_a_summarys_sources_or_one_of_them_is_undone(memd):
    _, sources = summarised(memd)
    before = listed(memd), listed(memd, archived=True)
    (summary,) = before[0]
    for restored in (summary, sources[0]):
        memd.call("restore", id=restored)
        assert sources[0] in listed(memd)
        memd.call("restore", id=restored, undo=True)
        assert (listed(memd), listed(memd, archived=True)) == before


def test_undoing_the_restore_of_an_expired_note_brings_back_its_expiry(memd):
    note = memd.remember("The lift is out of order this week.", expires_in="7d")
    memd.advance(days=9)
    with pytest.raises(Exception, match="expired") as before:
        seen(memd, note)
    memd.call("restore", id=note)
    assert "expires_at" not in seen(memd, note)
    memd.call("restore", id=note, undo=True)
    with pytest.raises(type(before.value)) as after:
        seen(memd, note)
    assert str(after.value) == str(before.value)


def test_undoing_the_update_of_a_shared_file_brings_back_its_bytes(memd):
    folder = str(checkout(memd, "ferry"))
    note = memd.remember("Moor at the north quay.", project=folder)
    file = memd.path / memd.call("share", id=note, cwd=folder)["path"]
    file.write_bytes(theirs := file.read_bytes().replace(b"\n", b"\r\n") + b"Unless it is low tide.\r\n")
    assert memd.call("share", id=note, cwd=folder)["action"] == "updated"
    assert memd.call("share", id=note, cwd=folder, undo=True)["action"] == "reverted"
    refused(memd, "conflict", "share", id=note, cwd=folder, undo=True)
    assert file.read_bytes() == theirs
