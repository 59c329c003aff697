"""Search, and the page of each kind of record."""

import pytest
from playwright.sync_api import expect


def search(tab, query):
    tab.open("search").page.get_by_label("Query").fill(query)
    tab.page.keyboard.press("Enter")
    return tab.part("Best matches").locator("article")


def test_search_draws_each_hits_factors_and_they_add_up_to_its_score(tab, home):
    shown = search(tab, "checkout card twice")
    hits = home.call("recall", query="checkout card twice", limit=10, explain=True)["hits"]
    expect(shown).to_have_count(len(hits))
    assert min(hit["factors"]["gate"] for hit in hits) < 1 and min(hit["factors"]["standing"] for hit in hits) < 1
    for card, hit in zip(shown.all(), hits, strict=True):
        widths = card.locator(".sum > span").evaluate_all("all => all.map(one => parseFloat(one.style.width))")
        assert sum(widths) / 100 == pytest.approx(hit["score"], abs=1e-3)
        drawn = dict(text.split() for text in card.locator(".factors li").all_inner_texts())
        assert len(drawn) == 6
        assert {name: float(value) for name, value in drawn.items()} == {
            name: pytest.approx(hit["factors"][name], abs=0.006) for name in drawn
        }
    expect(tab.main).to_contain_text("Matched on words only")


def test_filters_narrow_a_search_and_back_returns_to_it(tab):
    shown = search(tab, "checkout")
    expect(shown.filter(has_text="The blog takes")).to_have_count(1)
    tab.page.get_by_label("Project").fill("shop")
    tab.page.keyboard.press("Enter")
    expect(shown.filter(has_text="The blog takes")).to_have_count(0)
    tab.page.get_by_label("Kind").select_option("message")
    expect(shown.locator(".kind-note")).to_have_count(0)
    shown.get_by_role("link").first.click()
    expect(tab.part("In its session")).to_be_visible()
    tab.page.go_back()
    expect(tab.page.get_by_label("Query")).to_have_value("checkout")
    expect(tab.page.get_by_label("Kind")).to_have_value("message")


def test_a_listing_question_lists_and_a_late_match_is_shown(tab, home):
    search(tab, "which databases have I used?")
    expect(tab.part("Databases").locator(".chip")).to_have_text(["PostgreSQL", "Redis"])
    home.remember("Minutes. " + "Nothing else was agreed that day. " * 40 + "The zeppelin is moored in bay nine.")
    expect(search(tab, "zeppelin").first).to_contain_text("moored in bay nine")


def test_a_note_is_edited_reverted_pinned_forgotten_and_restored(tab, home, notes):
    def stored():
        return home.call("get", id=notes.retry, archived=True)

    before = stored()
    tab.open(f"record/{notes.retry}")
    expect(tab.part("Strength")).to_contain_text(f"{round(100 * before['strength'])}% now. Unused, it halves in")
    points = tab.main.locator("polyline.ahead").get_attribute("points").split()
    depths = [float(point.split(",")[1]) for point in points]
    assert depths == sorted(depths) and depths[-1] > depths[0] + 50
    expect(tab.part("Links")).to_contain_text("integer cents")

    tab.page.get_by_role("button", name="Edit").click()
    tab.page.get_by_label("Text").fill("Retries are safe now.")
    tab.page.get_by_label("Tags").fill("payments, solved ,")
    tab.press("Save")
    assert (stored()["text"], stored()["tags"]) == ("Retries are safe now.", ["payments", "solved"])
    assert stored()["title"] == before["title"]

    tab.part("Versions").get_by_text("Version 2", exact=True).click()
    tab.press("Revert to version 2")
    assert stored()["text"] == before["text"]
    expect(tab.part("Versions").locator("details")).to_have_count(4)

    tab.press("Pin")
    assert stored()["pinned"]
    expect(tab.part("Strength")).to_contain_text("It doesn't fade")
    tab.press("Unpin").press("Forget")
    assert stored()["archived"] and "pinned" not in stored()

    tab.open("search").page.get_by_label("Archived").check()
    tab.part("Newest of 1 note").get_by_role("link").click()
    expect(tab.main).to_contain_text("It is archived")
    tab.press("Restore")
    assert "archived" not in stored()


def test_an_edit_overtaken_by_another_loses_neither_text(tab, home, notes):
    tab.open(f"record/{notes.money}").page.get_by_role("button", name="Edit").click()
    tab.page.get_by_label("Text").fill("Mine: prices are decimals.")
    home.call("update", id=notes.money, text="Theirs: prices are millicents.")
    tab.open("health").open(f"record/{notes.money}")
    tab.page.get_by_label("Text").press("Control+Enter")
    expect(tab.page.get_by_role("alert")).to_contain_text("Theirs: prices are millicents.")
    tab.refused(409)
    assert home.call("get", id=notes.money)["text"].startswith("Theirs")
    tab.press("Save mine over it")
    versions = home.call("history", id=notes.money)["versions"]
    assert [version["text"].split()[0] for version in versions] == ["Mine:", "Theirs:", "Prices"]


def test_an_expired_note_can_be_restored_and_an_unknown_id_is_named(blank_tab, home):
    note = home.remember("The trial key is in the drawer.", expires_in="1h")
    home.advance(7200)
    blank_tab.open(f"record/{note}").press("Restore")
    expect(blank_tab.main).to_contain_text("in the drawer")
    expect(blank_tab.open("record/nope").page.get_by_role("alert")).to_contain_text("nope")
    blank_tab.refused(404)


def test_a_fact_shows_its_message_and_is_promoted(tab, home):
    tab.open("search?kind=fact").page.get_by_role("link", name="We use Postgres for orders.").click()
    expect(tab.part("In its session")).to_contain_text("Export yesterday's")
    tab.press("Promote to a note")
    expect(tab.part("Versions")).to_be_visible()
    assert "We use Postgres for orders." in [note["text"] for note in home.call("list")["records"]]


def test_a_documents_section_names_its_source(tab):
    search(tab, "refund original card").get_by_role("link", name="Refunds").click()
    expect(tab.page.locator("h1")).to_contain_text("Refunds")
    expect(tab.main).to_contain_text("five working days")
    expect(tab.part("Details")).to_contain_text("guide.md")


def test_a_resource_is_shown_as_a_strangers_text_with_its_address(home, serve, new_tab):
    address, text = "https://github.com/acme/queue/issues/12", "Jobs vanish. <script>alert(1)</script>"
    home.write_session("triage", {"text": f"Look at {address}", "project": "shop"})
    home.start(model=False, MEMD_RESOURCES_ENABLED="true")
    [wanted] = home.call("resources_to_fetch")["wanted"]
    home.call("store_resource", name=wanted["name"], outcome="fetched", url=address, title="Lost jobs", text=text)
    tab = new_tab(serve()).sign_in()
    tab.open("search?kind=resource").main.locator("article a").click()
    expect(tab.part("Details").get_by_role("link", name=address)).to_have_attribute("href", address)
    expect(tab.main).to_contain_text(text)
    expect(tab.main).to_contain_text("low trust")
