"""An action reaches no further than it says, and Undo takes all of it back."""

from playwright.sync_api import expect

from tests.support.agent import checkout
from tests.support.home import DAY
from tests.support.transcripts import Claude, ingest
from tests.support.upkeep import listed, summarised


def teach(home, *places):
    """The same correction in each folder, the last one latest."""
    for number, place in enumerate(places):
        said = Claude(home.path / f"said/{number}.jsonl", f"s{number}", place, home.now - DAY + 600 * number)
        said.user("add the PDF library").runs("mvn install").says("Added.")
        ingest(home, said.user("no, dont use maven, we use gradle here").says("Sorry, redone with the wrapper."))


def test_adding_what_a_note_says_already_names_the_pin_and_is_undone(blank_tab, home):
    tab, text = blank_tab, "Use pnpm here, never npm."
    home.remember(text, tags=["tools"])
    home.advance(days=3)
    before = listed(home)
    tab.open("add?kind=lesson").page.get_by_role("textbox", name="Text").fill(text)
    expect(tab.press("Add the lesson").page.locator("#toast")).to_contain_text("It is pinned too")
    tab.press("Undo")
    assert listed(home) == before


def test_a_summarys_sources_are_restored_and_put_back(blank_tab, home):
    summarised(home)
    (summary,) = before = listed(home)
    blank_tab.open(f"record/{summary}").press("Restore its sources")
    assert summary not in listed(home)
    blank_tab.press("Undo")
    assert listed(home) == before


def test_forgetting_a_replacement_says_that_the_old_note_is_back(blank_tab, home):
    later = home.remember("Billing is by fax.", supersedes=[home.remember("Invoices go by post.")])
    expect(blank_tab.open(f"record/{later}").press("Forget").page.locator("#toast")).to_contain_text("current again")


def test_a_lesson_of_two_projects_is_shared_where_it_was_last_said_and_pinned_for_both(blank_tab, home):
    teach(home, checkout(home, "bus"), checkout(home, "ferry"))
    (lesson,) = home.call("lessons")["lessons"]
    tab = blank_tab.open("lessons")
    tab.main.get_by_role("button", name="Share").click()
    expect(tab.page.get_by_role("dialog")).to_contain_text("ferry/.memd")
    tab.open(f"record/{lesson['id']}").press("Pin")
    assert [note.get("project") for note in listed(home).values()] == [None]


def test_pinning_an_isolated_projects_lesson_keeps_it_there(home, serve, new_tab):
    home.start(model=False, MEMD_PROJECTS_ISOLATED="vault")
    teach(home, "", "/src/vault")
    assert [lesson["times"] for lesson in home.call("lessons", project="vault")["lessons"]] == [2]
    new_tab(serve()).sign_in().open("lessons?project=vault").press("Pin")
    assert (len(listed(home)), len(listed(home, project="vault"))) == (0, 1)


def test_a_changed_setting_and_a_reset_are_undone(blank_tab, home):
    tab, before = blank_tab, home.call("configure_auto_recall", max_results=7)
    tab.open("settings").page.get_by_label("Size limit").fill("900")
    for name in ("Save", "Reset"):
        tab.press(name)
        assert home.call("configure_auto_recall") != before
        tab.press("Undo")
        assert home.call("configure_auto_recall") == before


def test_a_button_does_nothing_more_while_a_slow_redraw_is_under_way(tab, home, notes):
    uses = home.call("get", id=notes.banner, peek=True).get("use_count", 0)
    keep, held = tab.open("review").main.get_by_role("button", name="Keep: The cookie banner"), []
    tab.page.route("**/call/review", lambda route: held.append(route))
    with tab.page.expect_request("**/call/review"):
        keep.press("Enter")
    expect(tab.page.locator("body.acting")).to_have_count(0)
    keep.press("Enter")
    expect(tab.page.locator("body.acting")).to_have_count(0)
    assert home.call("get", id=notes.banner, peek=True)["use_count"] == uses + 1
    held[0].continue_()
    tab.drawn()
