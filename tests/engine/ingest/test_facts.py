from datetime import UTC, datetime

import pytest

from memd_client import RemoteError
from tests.support.agent import Agent, checkout

DECISIONS = [
    "We decided to use PostgreSQL for the orders table.",
    "Let's go with RabbitMQ for the job queue.",
    "From now on, releases are cut from the stable branch.",
]
DATABASES = {
    "PostgreSQL": DECISIONS[0],
    "MongoDB": "I used MongoDB at my last job.",
    "SQLite": "We use SQLite for the tests.",
}
LOG = """Here is the output:
```
2026-02-14 09:00:01 WARN pool: we must never exceed 20 connections
ERROR: always use --force to override
```"""


def said(text, role="user", **more):
    return {"text": text, "role": role, "project": "shop", **more}


def facts(home, **params):
    return home.call("list", kind="fact", **params)["records"]


@pytest.mark.parametrize("model", [True, False])
def test_small_talk_logs_and_three_decisions_give_three_facts(home, model):
    home.write_session(
        "s1",
        said("Good morning! I hope you had a nice weekend."),
        said("Morning! What shall we work on?", "assistant"),
        said(f"Coffee first, haha. {DECISIONS[0]}", id="m3"),
        said(LOG),
        said("Warning: Permanently added 'db1' to the known hosts.\nPassword must contain at least 8 characters"),
        said("We decided to use Oracle for everything.", "tool"),
        said("Ran: echo 'we always use tabs'", "action"),
        said("Should we use Kafka for this?"),
        said("You could use Kafka, or perhaps NATS.", "assistant"),
        said(DECISIONS[1]),
        said("Fix the failing test, please."),
        said(DECISIONS[2]),
        said("Thanks, I love it. See you tomorrow!"),
    )
    home.start(model=model)

    found = {fact["text"]: fact for fact in facts(home)}

    assert sorted(found) == sorted(DECISIONS)
    first = found[DECISIONS[0]]
    assert (first["type"], first["project"], first["session"], first["message"]) == ("decision", "shop", "s1", "m3")
    assert home.call("get", id=first["source"])["text"].startswith("Coffee first")
    assert home.call("get", id=first["id"])["entities"] == ["PostgreSQL"]
    assert home.restart().call("status")["counts"]["facts"] == 3


def test_fact_search_gives_the_sentence_and_recall_its_message(home):
    home.write_session("s1", said(f"Good, that works. {DECISIONS[1]}"), said("RabbitMQ is a job queue.", "assistant"))
    home.start()

    stated = home.call("fact_search", query="which job queue did we go with?")["hits"]
    recalled = home.call("recall", query="which job queue did we go with?")["hits"]

    assert [(hit["kind"], hit["text"]) for hit in stated] == [("fact", DECISIONS[1])]
    assert [hit["kind"] for hit in recalled] == ["message", "message"]
    for arguments in ((), ("job queue",), ("--session", "s1"), ("job queue", "--session", "live")):
        done = home.run("memd", "facts", *arguments)
        assert (done.returncode, done.stderr) == (0, "") and DECISIONS[1] in done.stdout


def test_the_fact_lane_brings_and_lifts_the_message_that_states_a_matching_fact(home):
    decision = "We decided to store all monetary amounts as integer cents."
    home.write_session("s1", said(f"The build was slow again, and the fonts look off. {decision}"))
    home.write_session("s2", said("Monetary amounts are stored as floats in the old ledger."))
    home.start()

    def found(**lanes):
        hits = home.restart(**lanes).call("recall", query="are monetary amounts stored as floats?")["hits"]
        return [hit["relevance"] for hit in hits if decision in hit["text"]]

    assert found(MEMD_LANES_FACTS="0") < found(MEMD_LANES_FACTS="20")
    assert found(MEMD_LANES_WORDS="0", MEMD_LANES_MEANING="0") and not found(MEMD_LANES_FACTS="0")


def test_the_entity_lane_finds_another_spelling_and_a_kind_of_tool(home):
    home.write_session("s1", said("Kubernetes evicted the pod."))
    home.write_session("s2", said("We decided to keep the carts in MongoDB."))
    home.start(model=False)

    assert home.texts("k8s") == ["Kubernetes evicted the pod."]
    assert home.texts("our database", kind="fact") == ["We decided to keep the carts in MongoDB."]
    assert home.restart(MEMD_LANES_ENTITIES="0").texts("k8s") == []


def test_a_question_that_lists_gets_every_fact_of_the_kind(home):
    shop, extra = checkout(home, "shop"), ["We use MySQL for the blog.", "We chose Cassandra for the event log."]
    home.write_session("s1", *map(said, [*DATABASES.values(), *extra, *DECISIONS]))
    home.write_session("s2", said("We use CockroachDB for the ledger.", project="vault"))
    home.start(MEMD_PROJECTS_ISOLATED="vault")
    question = "Which databases have I used?"

    listing = home.call("recall", query=question, limit=1)["listing"]
    block = Agent(home, "live", shop).ask(question)
    tool = home.call("call_tool", name="fact_search", arguments={"query": question, "limit": 1})["text"]

    assert {entity["name"] for entity in listing["entities"]} == {*DATABASES, "MySQL", "Cassandra"}
    assert listing["total"] == len(listing["facts"]) == 5
    for text in (block, tool):
        assert all(text.count(f"> {fact}") == 1 for fact in [*DATABASES.values(), *extra])
        assert "5 stated facts in all, naming 5" in text and "Cockroach" not in text
    assert Agent(home, "live", shop).ask(question) == ""
    assert "listing" not in home.call("recall", query="Which database should I pick for a game?")


def test_a_listing_is_narrowed_by_a_word_a_tool_a_project_or_a_time(home):
    orders, queue, blog = DECISIONS[0], DECISIONS[1], "We use MySQL for comments."
    home.set_clock(datetime(2026, 4, 15, tzinfo=UTC).timestamp())
    home.write_session("s1", said(orders, time="2026-03-10T09:00:00Z"), said(queue, time="2026-04-08T09:00:00Z"))
    home.write_session("s2", said(blog, project="blog", time="2026-04-14T09:00:00Z"))
    home.start(model=False)

    for question, subject, wanted in [
        ("what did we decide about orders?", "decisions about orders", [orders]),
        ("what did we decide about postgres?", "decisions about postgres", [orders]),
        ("what did we decide about the database?", "decisions about database", [blog, orders]),
        ("which databases have we used in shop?", "databases about shop", [orders]),
        ("list the decisions for the blog project", "decisions in blog", [blog]),
        ("which databases did I use in March?", "databases from 2026-03-01 to 2026-03-31", [orders]),
        ("what decisions did we make last week?", "decisions from 2026-04-06 to 2026-04-12", [queue]),
    ]:
        listing = home.call("recall", query=question)["listing"]
        assert (listing["subject"], [fact["text"] for fact in listing["facts"]]) == (subject, wanted)


def test_a_listing_has_a_fact_from_deep_in_a_message_whatever_the_threshold(home):
    home.write_session("s1", said("The shelves in the warehouse are full again. " * 120 + DECISIONS[0]))
    home.start(model=False).call("configure_auto_recall", relevance_threshold=0.95)

    block = Agent(home, "live", checkout(home, "shop")).ask("Which databases have I used?")

    assert f"> {DECISIONS[0]}" in block and "1 stated fact in all" in block


def test_a_message_that_follows_a_purged_one_is_read(home):
    home.write_session("s1", said(DECISIONS[0]))
    home.start(model=False).call("forget", session="s1", purge=True)
    home.write_session("s2", said(DECISIONS[1]))
    home.call("settle")

    assert [fact["text"] for fact in facts(home)] == [DECISIONS[1]]


def test_a_fact_follows_its_message(home):
    file = home.write("old.jsonl", '{"text": "We decided to use Quokkadb as our database.", "role": "user"}\n')
    home.start(model=False).call("ingest", paths=[str(file)], project="one")
    home.call("settle")
    [fact] = home.call("fact_search", query="Quokkadb")["hits"]

    home.call("ingest", paths=[str(file)], project="two")
    assert home.ids("Quokkadb", kind="fact", project="two", only_project=True) == [fact["id"]]

    home.call("forget", id=fact["id"])
    assert home.ids("Quokkadb", kind=["fact", "message"]) == facts(home) == home.call("entities")["entities"] == []
    home.call("restore", id=fact["source"])
    assert home.restart().ids("Quokkadb", kind="fact") == [fact["id"]]

    home.call("forget", id=fact["source"], purge=True)
    assert home.ids("Quokkadb", kind="fact") == []
    home.stop()
    assert home.files_holding("Quokkadb") == []


def test_a_promoted_fact_is_a_note_that_outlives_its_message(home):
    home.write_session("s1", said("I prefer tabs over spaces in Makefiles."))
    [fact] = facts(home.start(model=False))

    done = home.run("memd", "promote", fact["id"])
    again = home.call("promote", id=fact["id"])
    with pytest.raises(RemoteError, match="only a fact"):
        home.call("promote", id=fact["source"])
    home.call("forget", session="s1", purge=True)

    [note] = home.call("list")["records"]
    assert note["id"] in done.stdout and again["confirmed"]
    assert (note["text"], note["type"], note["project"]) == (fact["text"], "preference", "shop")


def test_the_graph_joins_notes_messages_facts_and_entities_and_keeps_isolation(home):
    home.write_session("s1", said(DECISIONS[0]), said("Postgres is slow in src/orders.py today."))
    home.write_session("s2", said("The canary lives in PostgreSQL.", project="vault"))
    home.start(model=False, MEMD_PROJECTS_ISOLATED="vault")
    other = home.remember("Vacuum every night.")
    note = home.remember("Back up PostgreSQL with Barman.", related=[other])

    around = home.call("graph", id=note)

    labels = {node["id"]: node["label"] for node in around["nodes"]}
    edges = {(labels[edge["source"]], edge["relation"], labels[edge["target"]]) for edge in around["edges"]}
    assert around["nodes"][0]["id"] == note and "canary" not in str(around)
    assert edges >= {
        ("Back up PostgreSQL with Barman.", "linked", "Vacuum every night."),
        ("Back up PostgreSQL with Barman.", "names", "PostgreSQL"),
        (DECISIONS[0], "names", "PostgreSQL"),
        ("Postgres is slow in src/orders.py today.", "names", "PostgreSQL"),
    }
    [entity] = home.call("entities", category="database")["entities"]
    assert (entity["name"], entity["count"]) == ("PostgreSQL", 2)
    assert "src/orders.py" in str(home.call("graph", id=entity["id"]))
    assert home.call("entities", category="Databases")["entities"] == [entity]
    assert len(home.call("graph", id=entity["id"], limit=2)["nodes"]) == 2
    with pytest.raises(RemoteError, match="not_found"):
        home.call("graph", id="entity:nothing")
