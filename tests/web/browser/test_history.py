"""Home pages, sessions as turns, a file's history, and Markdown."""

from playwright.sync_api import expect

from tests.support.transcripts import Claude, ingest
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


def test_a_file_in_the_hand_over_leads_to_its_history(blank_tab, home):
    example.add_work(home)
    blank_tab.open("home/shop").part("Where the work stands").get_by_role("link", name="page.py").click()
    expect(blank_tab.main).to_contain_text("changed in 1 recorded turn")


def test_an_isolated_projects_text_is_on_no_other_page(home, serve, new_tab):
    home.start(model=False, MEMD_PROJECTS_ISOLATED="vault")
    example.add_work(home)
    said = Claude(home.path / "said/one.jsonl", "one", "/src/vault", home.now - 60)
    said.user("Move the quokka refunds to Postgres").edits("payments/refund.py").says("The quokka table is there.")
    ingest(home, said.user("no, never use quokka triggers here").says("Removed."), project="vault")
    for size in (40, 50):
        home.remember(f"The quokka queue in Postgres holds {size} refunds.", project="vault", tags=["quokka"])
    note = home.remember("Refunds are kept in Postgres.", project="shop")
    home.call("auto_recall", session="two", project="vault", prompt="How many refunds does the quokka queue hold?")
    tab = new_tab(serve()).sign_in()
    expect(tab.open("home/vault").main).to_contain_text("quokka")
    lists = ("sessions", "lessons", "prompts", "review", "search")
    others = ("home", "home/shop", "health", "graph", f"graph/{note}", f"record/{note}", "search?q=postgres+refunds")
    for route in (*lists, *(f"{page}?project=shop" for page in lists), *others, "file/refund.py?project=shop"):
        assert "quokka" not in tab.open(route).main.inner_html().lower(), route
