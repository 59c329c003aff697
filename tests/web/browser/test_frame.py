"""What holds on every page: text stays text, the keyboard, themes, narrow windows and signing in."""

from urllib.parse import quote

from playwright.sync_api import expect

from tests.support.home import eventually
from tests.web.browser import example

PAGES = [
    *("home", "home/shop", "add", "search", "search?q=checkout", "sessions", "sessions/double-charge-hunt"),
    *("lessons", "graph", "prompts", "review", "health", "settings"),
]
WORK = ["sessions/refunds", "file/payments%2Frefund.py?project=shop"]


def markup(place):
    return f"<img src=x onerror=alert(1)><i>{place}</i>"


def test_html_and_script_stay_text_on_every_page(blank_tab, home):
    tab, session, project = blank_tab, markup("session") + "/?#%", markup("project")
    text = f"{markup('text')} <script>alert(2)</script> walrus [link](javascript:alert(3))"
    note = home.remember(text, title=markup("title"), tags=[markup("tag")], project=project, type="observation")
    rival = home.remember(markup("rival"), related=[note], project=project)
    home.call("contest", id=note, rival=rival)
    home.write_session(
        "odd", {"text": markup("said"), "session": session, "name": markup("name"), "agent": markup("agent")}
    )
    home.write(".brain/sessions/<i>file.jsonl", "not json\n")
    home.call("settle")
    home.call("auto_recall", session=session, project=project, prompt=f"{markup('prompt')} what of the walrus?")
    home.advance(days=30)
    [message] = home.call("list", kind="message")["records"]
    shown = {
        "search": ["title", "text", "tag", "project"],
        f"search?q={quote(markup('query') + ' walrus')}": ["title", "text"],
        f"record/{note}": ["title", "text", "tag", "project", "rival"],
        f"record/{message['id']}": ["said", "name", "session", "agent"],
        "sessions": ["said", "agent"],
        "home": ["project", "title"],
        f"home/{quote(project, safe='')}": ["project", "title"],
        f"sessions/{quote(session, safe='')}": ["session", "said", "name"],
        "graph": ["title"],
        f"graph/{note}": ["title", "rival"],
        "prompts": ["prompt", "title", "project"],
        "review": ["title", "text", "rival"],
        "health": ["tag"],
    }
    for route, places in shown.items():
        written = tab.open(route).main.text_content()
        assert [place for place in places if markup(place) not in written] == [], route
        assert tab.main.locator("img, i, script, [href^=javascript]").count() == 0, route
    tab.open(f"record/{note}").page.get_by_role("button", name="Edit").click()
    expect(tab.page.get_by_label("Text")).to_have_value(text)


def test_it_is_used_by_keyboard_alone(tab, home, notes):
    keys, focused, title = tab.page.keyboard, tab.page.locator(":focus"), tab.page.locator("h1")
    keys.press("Escape")
    for key, name in enumerate(["Sessions", "Lessons", "Prompts", "Review", "Graph", "Health", "Settings"], 3):
        keys.press(str(key))
        expect(focused).to_have_text(name)
    keys.press("/")
    expect(tab.page.get_by_label("Query")).to_be_focused()
    keys.type("j/k 2 integer cents prices\n")
    expect(tab.part("Best matches")).to_be_visible()
    for key in ("Escape", "j", "j", "k", "Enter"):
        keys.press(key)
    expect(title).to_contain_text("integer cents")
    for _ in range(2):
        keys.press("Tab")
    expect(focused).to_have_text("Pin")
    keys.press("Enter")
    expect(focused).to_have_text("Unpin")
    expect(tab.page.locator(".acting")).to_have_count(0)
    for key in ("Tab", "Tab", "Tab", "Space"):
        keys.press(key)
    expect(tab.main).to_contain_text("It is archived")
    keys.press("u")
    expect(tab.main).not_to_contain_text("It is archived")
    assert home.call("get", id=notes.money)["pinned"]


def test_the_theme_follows_the_system_until_one_is_chosen(blank_tab):
    page = blank_tab.page

    def is_dark():
        return page.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 60")

    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.get_by_role("button", name="Theme").click()
    page.reload()
    blank_tab.drawn()
    assert not is_dark()


def test_no_page_is_wider_than_a_phone(tab, home, notes):
    long = home.remember("x" * 900, title="y" * 200, tags=["z" * 150], related=[notes.retry])
    example.add_work(home)
    tab.page.set_viewport_size({"width": 360, "height": 740})
    for route in [*PAGES, *WORK, f"record/{long}", f"graph/{long}"]:
        assert tab.open(route).page.evaluate("document.documentElement.scrollWidth") <= 360, route


def test_axe_finds_nothing_serious_on_any_page_in_either_theme(tab, home, notes):
    example.add_work(home)
    home.write("memd/config.toml", "[upkeep]\ngc_days = 99\n")
    [message] = home.call("list", kind="message", limit=1)["records"]
    found = {}
    for route in [*PAGES, *WORK, f"record/{notes.retry}", f"record/{message['id']}", f"graph/{notes.retry}"]:
        tab.open(route).page.evaluate("document.querySelectorAll('details').forEach((one) => (one.open = true))")
        found[route] = tab.accessibility_faults()
    tab.page.get_by_role("button", name="Pause memd").click()
    found["a dialog"] = tab.accessibility_faults()
    tab.page.get_by_role("dialog").get_by_role("button", name="Pause").click()
    expect(tab.page.get_by_role("button", name="Resume")).to_be_visible()
    found["paused"] = tab.accessibility_faults()
    assert not any(found.values()), "\n".join(f"{route}, {fault}" for route in found for fault in found[route])


def test_the_opened_file_signs_in_once_and_leaves_no_token_in_the_address(home, serve, new_tab):
    home.start(model=False)
    ui = serve("--port", "0", BROWSER="true")
    [file] = eventually(lambda: list(home.memd_home.glob("open-*.html")))
    first, second = new_tab(ui), new_tab(ui)
    for tab, title in ((first, "Projects"), (second, "Sign in")):
        tab.page.goto(file.as_uri(), wait_until="commit")
        expect(tab.page.locator("h1")).to_have_text(title)
        assert tab.page.url == f"{ui.url}/#/home"
        tab.faults.remove(f"asked {file.as_uri()}")
    expect(second.page.get_by_role("status")).to_contain_text("used already")
    second.refused(401)


def test_a_token_can_be_pasted_and_a_stopped_server_is_explained(home, serve, new_tab):
    home.start(model=False)
    tab = new_tab(ui := serve())
    tab.page.goto(f"{ui.url}/#/health")
    tab.page.get_by_label("Token").fill("wrong")
    tab.page.keyboard.press("Enter")
    expect(tab.page.get_by_role("alert")).to_contain_text("the token is wrong")
    tab.refused(401)
    tab.page.get_by_label("Token").fill(f" {ui.token} ")
    expect(tab.press("Sign in").page.locator("h1")).to_have_text("Health")
    ui.stop()
    expect(tab.open("sessions").page.get_by_role("alert")).to_contain_text("Is it still running?")
    tab.faults = [fault for fault in tab.faults if "net::ERR_CONNECTION" not in fault]
