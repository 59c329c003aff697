"""What is said in one place, and must not show in another."""

import json

import pytest

from tests.support.agent import Agent, checkout

CANARY = "quokka"
ASK = "did we ask Priya about the TTL of the Redis product cache?"
FACT = "Priya set the TTL of the Redis product cache"


def plant(home, **where):
    """The canary, in each kind of record. Returns the id of a note that is linked to one of them."""
    public = home.remember(f"{FACT} in public.", pinned=True, namespace=where.get("namespace"))
    for word in ("alpha", "bravo", "delta"):
        text = f"{CANARY} {word}: {FACT}. It is said again, at length. Nothing else was decided on that day."
        home.remember(text, tags=[CANARY], related=[public], **where)
    home.advance(days=8)
    assert home.call("summarize", **where)["status"] == "summarized"
    home.remember(f"{CANARY} fades: {FACT}", type="observation", tags=[CANARY], related=[public], **where)
    home.remember(f"{CANARY} pinned: {FACT}", pinned=True, **where)
    for kind in ("rule", "topic", "voice", "trait"):
        home.remember(f"{CANARY} {kind}: {FACT}", kind=kind, **where)
    home.remember(f"{CANARY} colleague", kind="colleague", about="Priya", **where)
    home.call("contest", id=home.remember(f"{CANARY} in doubt", **where), namespace=where.get("namespace"))
    said = {"session": CANARY, "time": home.now, "text": f"{CANARY} said: {FACT}"}
    home.call("ingest", paths=[str(home.write("said.jsonl", json.dumps(said) + "\n"))], **where)
    home.call("settle")
    return public


def everything_readable(home, folder):
    """The answer of each read path, to someone in `folder`."""
    here, answers = {"cwd": str(folder)}, {}
    for mode in ("subtle", "silent", "interactive", "pointer"):
        home.call("configure_auto_recall", mode=mode, relevance_threshold=0, max_results=40)
        session = f"{folder.name}-{mode}"
        answers[f"auto_recall {mode}"] = home.call("auto_recall", session=session, prompt=ASK, **here)
    answers["briefing"] = home.call("session_start", session=f"{folder.name}-new", **here)
    answers["recall"] = home.call("recall", query=FACT, limit=200, **here)
    answers["archived"] = home.call("recall", query=FACT, archived=True, **here)
    answers["why"] = home.call("why", limit=100, **here)
    answers |= {method: home.call(method, **here) for method in ("get_rules", "get_persona", "get_topic")}
    return answers


def holding_the_canary(answers):
    return {path for path, answer in answers.items() if CANARY in json.dumps(answer).lower()}


@pytest.mark.parametrize("hidden", [{"project": "vault"}, {"namespace": "tenant"}], ids=["isolated", "namespace"])
def test_a_canary_appears_on_no_read_path_elsewhere(home, hidden):
    home.start(
        model=False,
        MEMD_PROJECTS_ISOLATED="vault",
        MEMD_AUTO_RECALL_OTHER_PROJECT_THRESHOLD="0",
        MEMD_UPKEEP_GC="false",
    )
    vault, shop = checkout(home, "vault"), checkout(home, "shop")
    linked = plant(home, **hidden)
    insider = Agent(home, "inside", vault)
    insider.ask(f"{CANARY}: {ASK}")
    insider.reply(f"{CANARY} it is.")
    insider.end()
    home.advance(days=60)
    home.call("upkeep")

    answers = everything_readable(home, shop)
    answers |= {method: home.call(method) for method in ("list", "sessions", "review", "resolve", "status")}
    answers["messages"] = home.call("list", kind="message")
    answers["no project"] = home.call("recall", query=CANARY)
    answers["gc"] = home.call("gc", dry_run=True)
    answers["remember"] = home.call("remember", text=f"{FACT} once more.", project="shop")
    if "project" in hidden:
        answers["links"] = home.call("get", id=linked)
    answers["summarize"] = home.call("summarize")
    answers["summaries"] = home.call("list", kind="summary")
    answers["contexts.json"] = [file.read_text() for file in home.brain.glob("contexts.json")]
    assert holding_the_canary(answers) == set()

    # The same paths do show it to those that it belongs to.
    own = {method: home.call(method, **hidden) for method in ("list", "sessions", "review")}
    if "project" in hidden:
        own |= everything_readable(home, vault)
    assert holding_the_canary(own) == own.keys()


def test_an_isolated_project_takes_nothing_and_others_take_notes_with_a_label(home):
    home.start(model=False, MEMD_PROJECTS_ISOLATED="vault", MEMD_AUTO_RECALL_OTHER_PROJECT_THRESHOLD="0")
    plant(home, project="shop")
    Agent(home, "s", checkout(home, "shop")).ask(f"{CANARY}: {ASK}")
    assert holding_the_canary(everything_readable(home, checkout(home, "vault"))) == set()
    block = everything_readable(home, checkout(home, "probe"))["auto_recall subtle"]["context"]
    assert 'from another project, "shop"' in block
    assert not any(f"{CANARY} {kind}" in block for kind in ("said", "rule", "voice", "trait", "colleague"))


@pytest.mark.parametrize("setting", ["MEMD_PROJECTS_EXCLUDED", "MEMD_SOURCES_EXCLUDED_PATHS"])
def test_an_excluded_project_leaves_no_prompt_on_disk(home, setting):
    agent = Agent(home, "s", checkout(home, "vault"))
    home.start(model=False, **{setting: str(agent.folder)}, MEMD_LOG_LEVEL="debug")
    agent.start()
    agent.reply(f"{CANARY} before any prompt")
    agent.ask(f"rotate the {CANARY} keys")
    agent.reply(f"Shall I rotate the {CANARY} keys now?")
    agent.ask("go ahead")
    home.call("auto_recall", session="s", prompt=f"{CANARY}, from a client that names no folder")
    agent.compact()
    agent.reply(f"The {CANARY} keys are rotated.")
    agent.end()
    agent.folder = checkout(home, "shop")
    agent.ask("go ahead")
    agent.ask("resize the thumbnails")
    agent.end()
    home.call("upkeep")
    home.stop()
    assert home.files_holding(CANARY) == []
    assert home.brain / "contexts.json" in home.files_holding("thumbnails")


def test_a_session_takes_nothing_along_out_of_an_isolated_project(home):
    home.start(model=False, MEMD_PROJECTS_ISOLATED="vault")
    agent = Agent(home, "s", checkout(home, "vault"))
    agent.ask(f"rotate the {CANARY} keys")
    agent.folder = checkout(home, "shop")
    agent.ask("resize the thumbnails")
    agent.end()
    for text in (Agent(home, "t", agent.folder).start(), (home.brain / "contexts.json").read_text()):
        assert "thumbnails" in text and CANARY not in text


def test_credentials_and_private_passages_of_a_prompt_are_not_kept(home):
    agent = Agent(home.start(model=False), "s", checkout(home, "shop"))
    token = "ghp_" + "aB3dE6gH9jK2" * 3
    agent.ask(f"push the thumbnails with {token} <private>{CANARY}</private>")
    agent.reply(f"Pushed with {token}.")
    agent.end()
    home.stop()
    assert home.files_holding("thumbnails") and not home.files_holding(token[4:]) + home.files_holding(CANARY)
