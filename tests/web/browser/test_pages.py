"""Sessions, the graph, prompts, review, health and settings."""

import pytest
from playwright.sync_api import expect


def test_the_timeline_opens_into_a_sessions_turns(tab):
    entries = tab.open("sessions").main.locator(".timeline li")
    expect(entries).to_contain_text(["We use Postgres", "The catalogue page", "Customers report"])
    entries.get_by_role("link", name="Customers report").click()
    expect(tab.main.locator(".asked")).to_contain_text(["Customers report", "We decided"])
    expect(tab.main.locator(".answered")).to_contain_text(["The client", "Done"])
    tab.open("sessions").page.get_by_label("Project").fill("blog")
    expect(tab.press("Filter").main).to_contain_text("No sessions in this project")


@pytest.mark.parametrize("spacing", [0, 1])
def test_long_lists_are_paged_and_a_message_is_found_in_its_session(blank_tab, home, spacing):
    tab, turns = blank_tab, blank_tab.main.locator(".asked .markdown")
    home.write_session("long", *({"text": f"Turn {n}.", "time": home.now - 9000 + spacing * n} for n in range(610)))
    home.write_session("short", *({"text": "Hello.", "session": f"s{n}", "time": home.now - n} for n in range(25)))
    home.call("settle")
    expect(tab.open("sessions").main.locator(".timeline li")).to_have_count(20)
    tab.page.get_by_role("link", name="Next").click()
    tab.page.get_by_role("link", name="Turn 0").click()
    expect(turns).to_have_text([f"Turn {n}." for n in range(20)])
    tab.page.get_by_role("link", name="Last").click()
    expect(turns).to_have_text([f"Turn {n}." for n in range(600, 610)])
    [message] = home.call("list", session="long", offset=609 - 99, limit=1)["records"]
    tab.open(f"record/{message['id']}")
    expect(turns).to_have_text(["Turn 99."])
    tab.page.get_by_role("link", name="Open the session").click()
    expect(tab.main).to_contain_text("Page 5 of 31")
    expect(tab.main.locator(".turn[aria-current]", has_text="Turn 99.")).to_be_in_viewport()
    expect(tab.open("search?kind=message&page=26").main.locator("article")).to_have_count(10)


def test_an_isolated_projects_sessions_open_under_its_name(home, serve, new_tab):
    home.write_session("quiet", {"text": "The vault plan.", "project": "vault"})
    home.start(model=False, MEMD_PROJECTS_ISOLATED="vault")
    tab = new_tab(serve()).sign_in()
    expect(tab.open("sessions").main).to_contain_text("No sessions yet")
    tab.open("sessions?project=vault").page.get_by_role("link", name="The vault plan").click()
    tab.main.locator(".turn a").click()
    expect(tab.part("In its session")).to_contain_text("The vault plan.")


def test_the_graph_is_walked_from_a_note_over_an_entity_to_a_fact(tab, home, notes):
    tab.open(f"record/{notes.webhook}").page.get_by_role("link", name="Show in the graph").click()
    drawing, around = tab.page.get_by_role("group", name="Graph"), home.call("graph", id=notes.webhook, limit=30)
    expect(drawing.locator("circle")).to_have_count(len(around["nodes"]))
    expect(drawing.locator("path")).to_have_count(len(around["edges"]))
    drawing.get_by_role("link", name="entity: PostgreSQL").locator("circle").click()
    expect(tab.page.locator("h1")).to_have_text("PostgreSQL")
    drawing.get_by_role("link", name="fact: We use Postgres").press("Enter")
    tab.page.get_by_role("link", name="Open it").click()
    expect(tab.page.locator("h1")).to_have_text("Fact")
    tab.open("graph").part("Tools").get_by_role("link", name="Redis").click()
    expect(tab.page.locator("h1")).to_have_text("Redis")


def test_health_shows_counts_and_problems(tab, home):
    expect(tab.open("health").main.locator(".tiles li")).to_contain_text(["9 Notes", "10 Messages", "3 Sessions"])
    home.write(".brain/sessions/broken.jsonl", "not json\n")
    home.call("settle")
    expect(tab.open("health").main.locator(".problems")).to_contain_text("broken.jsonl")


def test_auto_recalls_settings_are_changed_and_reset_and_the_rest_only_shown(blank_tab, home):
    home.write("memd/config.toml", '[resources]\ntoken = "hush-hush"\n[upkeep]\ngc_days = 99\n')
    expect(blank_tab.open("settings").main.locator(".notice")).to_contain_text("A restart is needed")
    expect(blank_tab.part("upkeep")).not_to_contain_text("99")
    assert "hush" not in blank_tab.page.content()
    home.restart()
    tab = blank_tab.open("settings")
    expect(tab.part("upkeep")).to_contain_text("99")
    assert "hush" not in tab.page.content()
    tab.page.get_by_label("Mode").first.select_option("pointer")
    tab.page.get_by_label("Relevance threshold").fill("0.85")
    tab.page.get_by_label("Add memories to prompts").uncheck()
    tab.press("Save")
    live = home.call("configure_auto_recall")
    assert {name: live[name] for name in live["overridden"]} == {
        "enabled": False,
        "mode": "pointer",
        "relevance_threshold": 0.85,
    }
    tab.press("Reset")
    assert home.call("configure_auto_recall")["overridden"] == []
    expect(tab.page.get_by_label("Relevance threshold")).to_have_value("0.7")


def test_an_empty_memory_says_how_to_begin(blank_tab):
    advice = {
        "home": "No projects yet",
        "search": "memd remember",
        "search?q=anything": "No good match",
        "search?kind=document": "memd documents add",
        "sessions": "memd setup",
        "sessions/unknown": "No messages",
        "graph": "Nothing to connect yet",
        "prompts": "No prompts yet",
        "review": "Nothing is about to fade",
        "constructor": "Nothing is here",
    }
    for route, text in advice.items():
        expect(blank_tab.open(route).main.locator(".empty").last).to_contain_text(text)
    blank_tab.refused(404)
