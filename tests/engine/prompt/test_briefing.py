import json
import re

from tests.support.agent import Agent, checkout


def test_with_a_thousand_notes_the_rest_are_counted_and_the_newest_is_found(home):
    for number in range(999):
        home.write(f".brain/old/{number}.md", f"Shelf {number} is full.")
    home.start(model=False).advance(days=1)
    newest = home.remember("The zeppelin hangar's door code is kept in Vault.")
    briefing = Agent(home, "s", checkout(home, "shop")).start()
    roomy = home.call("configure_auto_recall", max_chars=100_000) and home.call("session_start", session="t")["context"]
    for block in (briefing, roomy):
        listed = re.findall("^> (\\S+)", block, re.MULTILINE)
        assert listed[0] == newest
        assert len(listed) + int(re.search(r"Not listed: (\d+) older notes", block)[1]) == 1000
    assert len(briefing) <= 8000 and len(listed) == 200
    assert home.ids("zeppelin hangar door code")[0] == newest


def test_pinned_notes_come_whole_and_one_too_long_leaves_room_for_the_index(home):
    handbook = "\n".join(f"Step {number} of the release." for number in range(100))
    home.write(".brain/a.md", f"---\npin: true\n---\n{handbook}")
    home.write(".brain/b.md", "---\npinned: true\n---\n" + "Far too long. " * 2000)
    home.write(".brain/c.md", "An ordinary note.")
    agent = Agent(home.start(model=False), "s", checkout(home, "shop"))
    briefing = agent.start()
    assert "> Step 99 of the release." in briefing and "An ordinary note." in briefing
    assert agent.follow(briefing, "memd show").count("Far too long.") >= 2000


def test_earlier_sessions_of_any_agent_are_told_unless_forgotten_or_turned_off(home):
    for days in range(1, 5):
        said = {"session": f"s{days}", "project": "shop", "agent": "codex", "time": home.now - days * 86_400}
        turns = (("user", "request"), ("assistant", "reply"))
        home.write_session(f"s{days}", *(said | {"role": role, "text": f"{text} of s{days}"} for role, text in turns))
    shop = checkout(home.start(model=False), "shop")
    briefing = Agent(home, "new", shop).start()
    assert "> User: request of s1\n> Agent: reply of s1\n" in briefing
    assert re.findall("reply of (.*)", briefing) == ["s1", "s2", "s3", "s4"]
    assert "with codex" in briefing
    Agent(home, "s1", shop).ask("s1, as the hook saw it")
    home.call("forget", session="s1")
    briefing = Agent(home, "newer", shop).start()
    assert "s1" not in briefing.replace(str(shop), "") and "reply of s2" in briefing
    home.restart(MEMD_SESSION_START_RESUME="false")
    assert "reply of" not in Agent(home, "newest", shop).start()


def test_contexts_json_keeps_the_last_twenty_sessions_that_asked_something(home):
    home.start(model=False)
    for number, prompt in enumerate([*(f"debug the crash in parser{number}" for number in range(22)), "hello"]):
        home.advance(60)
        home.call("auto_recall", session=f"s{number}", prompt=prompt, project="shop")
        home.call("auto_recall", session=f"s{number}", prompt="cheers", project="shop")
        home.call("session_end", session=f"s{number}")
    contexts = json.loads((home.brain / "contexts.json").read_text())["sessions"]
    assert [context["session_id"] for context in contexts] == [f"s{number}" for number in range(2, 22)]
    assert (contexts[-1]["topics"], contexts[-1]["task_type"]) == (["crash", "parser21"], "debugging")
