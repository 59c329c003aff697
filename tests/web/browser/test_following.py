"""Open pages follow changes, restarts and the pause, and keep the reader's place."""

from playwright.sync_api import expect


def test_a_page_follows_changes_and_a_restart_but_spares_what_is_typed(home, serve, new_tab):
    home.start(model=False)
    tab = new_tab(serve(), live=True).sign_in().open("health")
    home.remember("The pier closes at dusk.")
    expect(tab.main.locator(".tiles")).to_contain_text("1 Notes")
    home.stop()
    expect(tab.page.locator("#banner")).to_contain_text("The daemon is stopped")
    assert not home.is_up()
    home.start(model=False).remember("Gulls nest on the crane.")
    expect(tab.main.locator(".tiles")).to_contain_text("2 Notes")
    expect(tab.page.locator("#banner")).to_be_empty()

    tab.open("settings").page.get_by_label("Most results").fill("17")
    home.call("pause")
    expect(tab.page.get_by_role("button", name="Show what has changed")).to_be_visible()
    expect(tab.page.locator("#banner")).to_contain_text("Paused.")
    expect(tab.page.get_by_label("Most results")).to_have_value("17")


def test_it_is_paused_and_resumed_by_keyboard_and_every_page_says_so(blank_tab, home):
    page = blank_tab.page
    page.get_by_role("button", name="Pause memd").press("Enter")
    page.get_by_label("For how long").select_option("1 hour")
    page.get_by_role("dialog").get_by_role("button", name="Pause").press("Enter")
    expect(page.locator(":focus")).to_have_text("Resume")
    assert home.call("status")["paused_until"] == home.now + 3600
    expect(blank_tab.open("graph").page.locator("#banner")).to_contain_text("Paused until")
    page.get_by_role("button", name="Resume").press("Enter")
    expect(page.locator(":focus")).to_have_text("Pause memd")
    assert not home.call("status")["paused"]


def test_a_save_after_a_restart_of_the_server_asks_for_the_token_and_goes_through(blank_tab, home, serve):
    tab = blank_tab.open("settings")
    tab.page.get_by_label("Most results").fill("17")
    tab.ui.stop()
    again = serve("--json", "--port", str(tab.ui.port))
    tab.page.get_by_role("button", name="Save").click()
    tab.page.get_by_role("dialog").get_by_label("Token").fill(again.token)
    tab.page.keyboard.press("Enter")
    expect(tab.page.get_by_role("status")).to_contain_text("Saved")
    assert home.call("configure_auto_recall")["max_results"] == 17
    tab.refused(401)


def test_back_returns_to_the_same_place(blank_tab, home):
    home.write_session("long", *({"text": f"Turn {n}.", "time": home.now - 900 + n} for n in range(20)))
    home.call("settle")
    page, link = blank_tab.open("sessions/long").page, blank_tab.main.locator(".turn [data-item]").nth(15)
    link.focus()
    scrolled = page.evaluate("scrollY")
    link.press("Enter")
    expect(blank_tab.part("In its session")).to_be_visible()
    page.go_back()
    expect(link).to_be_focused()
    assert page.evaluate("scrollY") == scrolled > 0
