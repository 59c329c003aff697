"""Home pages, sessions as turns, a file's history, and Markdown."""

from playwright.sync_api import expect

from tests.web.browser import example


def test_the_first_page_leads_to_a_projects_home(tab, home):
    example.add_work(home)
    expect(tab.open("home").main.locator(".project h2")).to_have_text(["shop", "blog"])
    tab.main.get_by_role("link", name="shop", exact=True).click()
    expect(tab.part("Where the work stands")).to_contain_text("The confirmation email is still left to do")
    expect(tab.part("Lessons in force")).to_contain_text("Always write a migration")
    expect(tab.part("Waiting for review")).to_contain_text("Releases go out on Tuesday")
    expect(tab.part("Last 4 weeks")).to_contain_text("4 prompts")
    expect(tab.part("Last 4 weeks")).to_contain_text("Tokens are estimated")
    expect(tab.open("home/blog").part("Waiting for review")).not_to_contain_text("Releases")
    expect(tab.part("Last 4 weeks")).to_contain_text("No prompts yet")


def test_a_turn_marks_what_went_wrong_folds_its_steps_and_leads_to_a_files_history(blank_tab, home):
    example.add_work(home)
    tab, turn = blank_tab.open("sessions/refunds"), blank_tab.main.locator(".turn").first
    expect(tab.page.locator("h1")).to_contain_text("Let a customer return one item")
    expect(turn.locator(".command .badge")).to_have_text(["failed", "refused", "edit failed"])
    expect(turn.locator(".file")).to_have_text(["refund.py", "discounts.py"])
    expect(turn.locator("li strong")).to_have_text("shared")
    expect(turn).not_to_contain_text("I'll look at")
    turn.get_by_text("Steps:").press("Enter")
    expect(turn).to_contain_text("I'll look at")
    turn.get_by_role("link", name="refund.py").click()
    expect(tab.main).to_contain_text("changed in 1 recorded turn")
    tab.main.get_by_role("link", name="Let a customer").click()
    expect(tab.main.locator(".turn[aria-current]")).to_contain_text("Partial refunds work")


def test_markdown_runs_and_loads_nothing(blank_tab, home):
    text = "# Plan\n\n![logo](/icon.svg) [run](javascript:alert(1)) [act](#/add) [docs](https://a.invalid) <b>x</b>"
    home.write_session("marked", text)
    home.call("settle")
    shown = blank_tab.open("sessions/marked").main.locator(".markdown")
    expect(shown.locator(".title")).to_have_text("Plan")
    expect(shown).to_contain_text("[image: logo]")
    expect(shown.locator("a, img, b")).to_have_text(["docs"])
