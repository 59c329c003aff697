"""Adding, settling, marking, sharing and erasing, by mouse and by keyboard."""

from pathlib import Path

from playwright.sync_api import expect

from tests.support.agent import checkout
from tests.support.home import DAY
from tests.support.transcripts import Claude, ingest


def dialog(tab, name):
    return tab.page.get_by_role("dialog", name=name)


def click(within, name):
    within.get_by_role("button", name=name).first.click()


def disputes(home):
    return {note["id"]: note.get("contested_by") for note in home.call("resolve")["contested"]}


def test_a_double_click_settles_one_dispute_and_undo_brings_it_back(blank_tab, home):
    tab = blank_tab
    for text in ("The queue limit is {} jobs.", "The proxy listens on port {}."):
        for number in (40, 50):
            home.remember(text.format(number))
    before = disputes(home)
    box = tab.open("review").main.get_by_role("button", name="This is right").first.bounding_box()
    tab.page.clock.install()
    tab.page.clock.pause_at(home.now + DAY)  # so that the second click comes at once, however slow the redraw
    tab.page.mouse.click(box["x"] + 9, box["y"] + 9)
    expect(tab.main.locator(".dispute")).to_have_count(1)
    tab.page.mouse.click(box["x"] + 9, box["y"] + 9)
    tab.main.get_by_role("button", name="This is right").first.press("Enter")
    tab.page.clock.resume()
    tab.press("Undo")
    assert disputes(home) == before


def test_only_the_rivals_in_a_box_are_settled_and_their_difference_shows(blank_tab, home):
    tab, opening = blank_tab, " ".join(f"Step {number} of the rollout is checked." for number in range(300))
    first, middle, last = map(
        home.remember, ("Nobody signs it off.", f"{opening} Sign on Monday.", f"{opening} Sign on Friday.")
    )
    home.call("contest", id=first, rival=middle)
    home.call("contest", id=middle, rival=last)
    box = tab.open("review").main.locator(".dispute", has_text="Friday")
    assert sorted(box.locator("mark").all_inner_texts()) == ["Friday.", "Monday."]
    assert tab.accessibility_faults() == []
    tab.press("This is right", within=box.locator("article", has_text="Monday"))
    assert disputes(home) == {first: [middle], middle: [first]}

    tab.open(f"record/{last}")
    expect(tab.main.get_by_role("button", name="Pin")).to_have_count(0)
    tab.press("Make it current again")
    assert disputes(home)[last] == [middle]
    tab.press("Undo")
    assert home.call("get", id=last)["superseded_by"] == middle


def test_all_are_right_and_fading_notes_are_kept_or_forgotten_and_undone(tab, home, notes):
    for size in (40, 50, 60):
        home.remember(f"The queue limit is {size} jobs.")
    before = disputes(home)
    tab.open("review").press("All are right")
    assert disputes(home).keys() == {notes.tuesday, notes.thursday}
    tab.press("Undo")
    assert disputes(home) == before

    fading = home.call("review")
    tab.open(f"record/{notes.banner}").open("search?q=cookie+banner+basket").open("review")
    for name in ("Keep: The cookie banner", "Forget: The staging mail", "Pin: The staging mail"):
        tab.press(name)
        expect(tab.part("Fading").locator("article")).to_have_count(1)
        tab.press("Undo")
        assert home.call("review") == fading


def test_an_isolated_projects_disputes_are_reached_from_its_note(home, serve, new_tab):
    home.start(model=False, MEMD_PROJECTS_ISOLATED="payroll")
    _, later = (home.remember(f"The queue limit is {size} jobs.", project="payroll") for size in (40, 50))
    tab = new_tab(serve()).sign_in()
    expect(tab.open("review").main).to_contain_text("Nothing is contested")
    tab.open(f"record/{later}").main.get_by_role("link", name="Settle it").click()
    expect(tab.main.locator(".dispute")).to_have_count(1)


def test_a_prompt_shows_its_block_and_a_mark_that_can_be_taken_back(tab, home, notes):
    prompt = "How are prices stored in the database, as cents?"

    def given():
        return home.call("auto_recall", session="new", project="shop", prompt=prompt, dry_run=True)["context"]

    cards = tab.open("prompts").main.locator("article")
    expect(cards.filter(has_text="ok, thanks")).to_contain_text("Nothing in it to search for")
    (logged,) = (one for one in home.call("why", limit=9)["prompts"] if one["prompt"] == prompt)
    assert cards.filter(has_text=prompt).locator("pre").text_content() == logged["block"]
    row = cards.filter(has_text=prompt).locator("li", has_text="integer cents")
    tab.press("Mark unhelpful", within=row)
    expect(row).to_contain_text("marked unhelpful")
    assert "integer cents" not in given()
    tab.press("Take back", within=row)
    assert "integer cents" in given()


def test_a_secret_is_added_edited_out_and_erased_by_keyboard(blank_tab, home):
    tab, keys, addresses = blank_tab, blank_tab.page.keyboard, []
    tab.page.on("request", lambda sent: addresses.append(sent.url))
    tab.page.on("framenavigated", lambda frame: addresses.append(frame.url))
    tab.open("add")
    keys.type("The shed opens with heron7731 on the keypad")
    keys.press("Control+Enter")
    tab.main.get_by_role("button", name="Edit").press("Enter")
    tab.page.get_by_label("Text").fill("The shed opens with a code on the keypad")
    keys.press("Control+Enter")
    tab.main.get_by_role("button", name="Erase a string").press("Enter")
    expect(tab.page.get_by_role("textbox", name="String")).to_have_value("heron7731")
    keys.press("Enter")
    expect(dialog(tab, "Erase it from")).to_contain_text("Versions of notes")
    assert home.files_holding("heron7731") and tab.accessibility_faults() == []
    keys.press("Tab")
    keys.press("Enter")
    expect(dialog(tab, "Erased from")).to_contain_text("nothing of it is left")
    keys.press("Escape")
    expect(tab.main).not_to_contain_text("heron7731")
    assert home.files_holding("heron7731") == [] and "heron" not in str(addresses)


def test_a_rule_and_a_lesson_are_added(blank_tab, home):
    tab = blank_tab
    for kind, text in ("Rule", "Every migration has a rollback."), ("Lesson", "Use pnpm here, never npm."):
        tab.open("add").page.get_by_role("radio", name=kind).check()
        tab.page.get_by_role("textbox", name="Text").fill(text)
        tab.page.get_by_label("Project", exact=True).fill("shop")
        tab.press(f"Add the {kind.lower()}")
    expect(tab.open("lessons?project=shop").part("Rules")).to_contain_text("rollback")
    expect(tab.part("Written by you")).to_contain_text("pnpm")
    assert "pnpm" in home.call("session_start", session="new", project="shop", dry_run=True)["context"]


def test_a_lesson_is_dropped_corrected_and_shared_and_its_turn_is_outdated_and_erased(blank_tab, home):
    tab, folder = blank_tab, checkout(home, "ferry")
    said = Claude(home.path / "said/one.jsonl", "one", folder, home.now - DAY)
    said.user("add the PDF library").runs("mvn install").says("Added.")
    ingest(home, said.user("no, dont use maven, we use gradle here").says("Sorry, redone with the wrapper."))
    (lesson,) = home.call("lessons")["lessons"]

    tab.open("lessons").press("Drop")
    assert home.call("lessons")["total"] == 0
    tab.press("Undo")
    click(tab.main, "Correct")
    tab.page.get_by_role("textbox", name="Lesson").fill("Build with Gradle, never Maven.")
    tab.press("Save")
    briefing = home.call("session_start", session="new", project="ferry", dry_run=True)["context"]
    assert "never Maven" in briefing and home.call("lessons")["total"] == 0
    tab.press("Undo")
    assert (home.call("lessons")["lessons"], home.call("list")["total"]) == ([lesson], 0)

    click(tab.main, "Share")
    shown = dialog(tab, "Share this file").locator("pre").text_content()
    assert not Path(folder, ".memd").exists()
    click(tab.page, "Write the file")
    expect(tab.page.locator("#toast")).to_contain_text("Written")
    assert [file.read_text() for file in Path(folder, ".memd").glob("*.md")] == [shown]
    tab.press("Undo")
    assert list(Path(folder, ".memd").glob("*.md")) == []

    source = home.call("get", id=lesson["id"])["source"]
    tab.open(f"record/{source}").press("Mark as outdated")
    assert home.call("get", id=source)["outdated"]
    expect(tab.open("sessions/one").main.get_by_role("button", name="Mark as still true")).to_have_count(1)
    click(tab.main, "Erase…: no, dont use maven")
    click(dialog(tab, "Erase this turn"), "Erase for good")
    expect(dialog(tab, "Erased 2 records").get_by_role("region", name="Untouched")).to_contain_text("one.jsonl")
    assert tab.accessibility_faults() == []
    assert home.call("list", session="one")["total"] == 3


def test_a_record_is_erased_only_once_confirmed_and_what_is_left_is_named(blank_tab, home):
    tab, text = blank_tab, "The spare key hangs behind the boiler room door."
    note, _ = home.remember(text), home.remember(text, project="shop")
    click(tab.open(f"record/{note}").main, "Erase")
    tab.page.keyboard.press("Enter")  # on Cancel
    assert home.call("list")["total"] == 2
    click(tab.main, "Erase")
    click(dialog(tab, "Erase this note"), "Erase for good")
    expect(dialog(tab, "Erased 1 record").get_by_role("region", name="Left")).to_contain_text("spare-key")
    click(tab.page, "Close")
    expect(tab.part("Newest of 1 note")).to_be_visible()


def test_search_shows_only_matches_explains_its_score_and_points_to_the_archive(home, serve, new_tab):
    home.start()
    kept = home.remember("## Kafka\n\n- **Never** skip the consumer drain\n- Watch the lag")
    gone = home.remember("The zeppelin is moored in bay nine.")
    home.remember("Lunch is at noon on Fridays.")
    home.call("forget", id=gone)
    tab = new_tab(serve()).sign_in().open("search?q=kafka")
    expect(tab.part("Best matches").locator("article a")).to_have_attribute("href", f"#/record/{kept}")
    expect(tab.main.locator("article li strong")).to_have_text("Never")
    tab.main.get_by_text("How the score is made").click()
    expect(tab.main.get_by_text("relevance × 0.38")).to_be_visible()
    tab.open("search?q=where+is+the+zeppelin+moored").main.get_by_role("link", name="Open it").click()
    expect(tab.main.get_by_role("button", name="Restore")).to_be_visible()


def test_weak_matches_are_one_click_away(blank_tab, home):
    tab = blank_tab
    home.write_session("builds", *(f"Run {number} of the tests ended in the usual way." for number in range(30)))
    home.call("settle")
    expect(tab.open("search?q=why+do+the+tests+fail").main).to_contain_text("No good match")
    tab.main.get_by_text("Show weak matches").click()
    expect(tab.part("Weak matches").locator("article").first).to_contain_text("of the tests")
    assert tab.accessibility_faults() == []
