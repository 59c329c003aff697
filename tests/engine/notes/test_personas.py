import pytest

from memd_client import RemoteError
from tests.support.agent import Agent, checkout


def test_traits_come_at_the_start_every_twenty_prompts_and_after_compaction(home):
    home.start(model=False).remember("New to Python.", kind="trait")

    def reminded():
        return "New to Python." in home.call("auto_recall", session="s", prompt="ok")["context"]

    assert "New to Python." in home.call("session_start", session="s")["context"]
    assert [number for number in range(1, 45) if reminded()] == [20, 40]
    home.call("session_compact", session="s")
    assert (reminded(), reminded()) == (True, False)


def test_rules_voice_and_topics_are_read_where_they_hold(home):
    home.start(model=False)
    shop, probe = (Agent(home, name, checkout(home, name)) for name in ("shop", "probe"))
    shop.run("memd", "rule", "Commits", "Old wording.")
    shop.run("memd", "rule", "commits", "Imperative subjects.")
    shop.run("memd", "rule", "-p", ".", "Money", "Integer cents.")
    home.remember("Short sentences.", kind="voice")
    home.remember("Formal German.", kind="voice", project=str(shop.folder))
    rules = shop.run("memd", "rules")
    assert "Imperative subjects." in rules and "Integer cents." in rules and "Old wording." not in rules
    assert "Integer cents." not in probe.run("memd", "rules")
    assert "Formal German." in shop.run("memd", "persona") and "Short sentences." in probe.run("memd", "persona")
    with pytest.raises(RemoteError, match="known: 'commits'"):
        home.call("get_rules", names=["Money"], project="probe")

    shop.run("memd", "topic", "Payments", "Cards and refunds.")
    home.remember("Refunds take five days.", tags=["payments"])
    topic = shop.run("memd", "topic", "payments")
    assert "Cards and refunds." in topic and "Refunds take five days." in topic
    assert home.texts("cards and refunds") == ["Refunds take five days."]


def test_a_title_can_be_passed_back_as_a_block_gave_it(home):
    title = 'The "big" move of every service from the old data centre to the new one, rack by rack, in spring'
    home.start(model=False, MEMD_AUTO_RECALL_RELEVANCE_THRESHOLD="0")
    related = home.remember("Racks and dates.", kind="topic", title=title)
    home.remember("Where it runs.", kind="topic", title="Hosting", related=[related])
    home.remember("Hosting is paid yearly.")
    agent = Agent(home, "s", checkout(home, "shop"))
    named = agent.ask("how is hosting paid?").partition('Related topics: "')[2].partition('"')[0]
    assert named.endswith("…")
    assert "Racks and dates." in agent.run("memd", "topic", "--session", "s", *named.split())
    assert len(home.call("get_topic")["titles"]) == 2


def test_a_colleague_is_found_by_any_name_that_is_theirs_alone(home):
    home.start(model=False)
    home.remember("Runs the platform team.", kind="colleague", about="Ana Silva")
    home.remember("Likes diagrams.", kind="trait", about="Ana Gómez")
    assert home.call("get_persona", name="gomez")["traits"][0]["text"] == "Likes diagrams."
    assert home.call("get_persona") == {"traits": [], "colleagues": ["Ana Gómez", "Ana Silva"]}
    with pytest.raises(RemoteError, match="names 2 colleagues"):
        home.call("get_persona", name="Ana")
    block = home.call("auto_recall", session="s", prompt="write to ana silva")["context"]
    assert '"Ana Silva" is a colleague:\n> Runs the platform team.' in block and "Gómez" not in block
