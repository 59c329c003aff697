import json
import random

import pytest

from memd.core.model import Context
from memd.core.ranking.scoring import RELEVANT, context_match
from memd_client import RemoteError
from tests.support import sample_brain as sample
from tests.support.home import DAY, FIXTURES
from tests.support.sample_brain import listed, markdown

OFF_TOPIC = [
    "What is a good recipe for banana bread?",
    "Translate 'good morning' into Portuguese.",
    "Who won the football world cup in 1998?",
]
CODING_NOTES = [
    "We use Redis for the session cache, with a time to live of one hour.",
    "Database migrations run through Alembic before each deploy.",
    "The frontend is built with Vite and tested with Playwright.",
]


def write_notes(home, *notes):
    """A note is its text, or its text and fields."""
    for number, note in enumerate(notes):
        text, fields = (note, {}) if isinstance(note, str) else note
        home.write(f".brain/{number}.md", markdown(text, **{"created": int(home.now), **fields}))


def chatter(count):
    pick = random.Random(0).choice
    verbs = ("rename", "profile", "revert", "inline", "document", "retry", "mock", "split", "cache", "log")
    things = ("parser", "router", "session", "worker", "schema", "handler", "queue", "index", "client", "build")
    return [f"Please {pick(verbs)} the {pick(things)} {n} and {pick(verbs)} its {pick(things)}." for n in range(count)]


def injected(home, prompt):
    return home.call("auto_recall", session="live", prompt=prompt, project="alpha", dry_run=True)["context"]


def test_a_paraphrase_finds_the_decision_and_the_archived_note_stays_hidden(home):
    home.use_sample_brain().start()
    answer = home.call("recall", query="message broker")
    assert (answer["hits"][0]["id"], answer["mode"], "notice" in answer) == (sample.KAFKA, "hybrid", False)
    assert sample.ARCHIVED not in home.ids("staging dashboard slow on Mondays", limit=200)


@pytest.mark.parametrize("model", [False, True])
def test_identifiers_other_scripts_typos_and_the_end_of_a_long_note_are_found(home, model):
    identifiers = ["OPS-0217", ".env", "a/b.py", "@scope/pkg", "1.0.21", "__init__", "--force", "C++", "getUserName"]
    lookalikes = ["OPS-0218", "environment", "a/c.py", "@scope/other", "1.0.22", "initial", "--forge", "C#", "getUp"]
    wanted = {name: f"Mind {name} here." for name in identifiers} | {
        "キャッシュ": "本番環境ではキャッシュを無効にしないでください。",
        "缓存": "我们决定在生产环境使用缓存来提高速度。",
        "creme brulee": "The office crème brûlée is on Fridays.",
        "kuberentes": "Everything runs on Kubernetes.",
    }
    long = " ".join(chatter(300)) + " The walrus enclosure is cleaned with seawater."
    write_notes(home, *wanted.values(), *(f"Mind {name} here." for name in lookalikes), long, "Don't panic.")
    home.start(model=model)
    assert {query: "".join(home.texts(query, limit=1)) for query in wanted} == wanted
    assert home.texts("don't")[0] == "Don't panic."
    [hit] = home.call("recall", query="how is the walrus enclosure cleaned?", limit=1)["hits"]
    assert hit["partial"] and hit["text"].endswith("seawater.")
    assert home.call("get", id=hit["id"])["text"] == long


def test_no_text_is_too_odd_to_store_or_search_for(memd):
    odd = ['"', 'a "b', "NOT", "a AND", "*", "x:y", "(", "\0", "a\0b", "\u200b", "\\", "%", "🙂", "é" * 5000]
    memd.write_session("odd", *odd)
    for text in odd:
        memd.remember(text)
    memd.remember(CODING_NOTES[0])
    for query in (*odd, "word " * 200_000, "x" * 1_000_000):
        assert all(0 <= hit["relevance"] <= 1 for hit in memd.call("recall", query=query)["hits"])
        assert "Redis" not in injected(memd, query)
    with pytest.raises(RemoteError, match="invalid_params"):
        memd.texts(" ")


def test_between_equally_relevant_notes_each_factor_decides(home):
    def pair(text, better, worse):
        """The same words, kept from merging by their projects. The loser is read first."""
        return [(text, {"project": "worse", **worse}), (text, {"project": "better", **better})]

    old = {"last_accessed": int(home.now - 200 * DAY), "stable": True}
    write_notes(
        home,
        *pair("Walruses eat clams.", {"strength": 0.9}, {"strength": 0.5}),
        *pair("Herons nest in willows.", {"stable": True}, old),
        *pair("Otters juggle pebbles.", {"topics": ["play"], "task_type": "learning"}, {}),
        *pair("Badgers dig setts.", {"salience": 0.9}, {"salience": 0.2}),
        *pair("Puffins carry sandeels.", {"origin": "user"}, {"origin": "agent-inferred"}),
        *pair("Geckos climb glass.", {}, {}),
        "Geckos climb glass with the hairs on their feet.",
    )
    home.write(".brain/contexts.json", json.dumps([{"project": "here", "topics": ["play"], "task_type": "learning"}]))
    home.start()
    ids = {note["path"].rpartition("/")[2]: note["id"] for note in listed(home).values()}
    home.write(".brain/associations.json", json.dumps({"edges": {ids["12.md"]: {ids["11.md"]: {"weight": 0.9}}}}))
    home.call("settle")
    for query, factor in {
        "Walruses eat clams.": "strength",
        "Herons nest in willows.": "recency",
        "Otters juggle pebbles.": "context",
        "Badgers dig setts.": "salience",
        "Puffins carry sandeels.": "standing",
        "Geckos climb glass.": "spreading",
    }.items():
        hits = home.call("recall", query=query, project="here", explain=True)["hits"]
        first, second = (hit for hit in hits if hit["text"] == query)
        assert first["project"] == "better" and first["score"] > second["score"], factor
        assert [name for name, value in first["factors"].items() if value != second["factors"][name]] == [factor]
        weights = {"relevance": 0.38, "strength": 0.18, "recency": 0.08, "spreading": 0.14, "context": 0.14}
        blend = sum(first["factors"][name] * weight for name, weight in (weights | {"salience": 0.08}).items())
        assert first["score"] == pytest.approx(blend, abs=0.001)
    for project in ("better", "worse"):
        assert home.call("recall", query="Otters juggle pebbles.", project=project)["hits"][0]["project"] == project


def test_context_match_is_high_for_the_same_work_and_nil_for_other_work():
    made_in = Context(("kafka", "scaling", "architecture"), "designing")
    assert context_match(True, made_in, Context(("Kafka", "architecture", "events"), "designing")) == pytest.approx(
        0.85
    )
    assert (
        context_match(False, made_in, Context(("css",), "debugging")) == context_match(False, Context(), Context()) == 0
    )


def test_near_duplicates_merge_and_linked_notes_come_along(home):
    text = "The walrus enclosure is cleaned with seawater on Fridays."
    write_notes(home, text, text.lower().rstrip("."), "Listen on port 6000.", "Listen on port 6001.")
    home.start(model=False)
    [hit] = home.call("recall", query="walrus enclosure cleaned with seawater")["hits"]
    assert len(hit["duplicates"]) == 1
    assert len(home.texts("listen port")) == 2
    pump = home.remember("Pumps need oil.", related=[hit["id"]])
    answer = home.call("recall", query="walrus enclosure cleaned with seawater", limit=1)
    assert [(note["id"], note["linked_to"]) for note in answer["linked"]] == [(pump, hit["id"])]


def test_filters_narrow_both_recall_and_list(home):
    month_ago = int(home.now - 30 * DAY)
    write_notes(
        home,
        ("Walrus tusks.", {"tags": ["Body", "ivory"], "project": "alpha"}),
        ("Walrus whiskers.", {"tags": ["body"], "project": "beta", "created": month_ago}),
        ("Walrus feeding comes first.", {"kind": "rule"}),
    )
    home.write_session("s", {"text": "Walrus songs.", "project": "alpha", "time": month_ago})
    home.start(model=False)
    everything = {"kind": ["note", "rule", "message"]}
    for filters, expected in [
        ({"kind": "rule"}, {"feeding"}),
        ({"kind": "message"}, {"songs."}),
        ({"tags": ["body"]}, {"tusks.", "whiskers."}),
        ({"tags": ["body", "ivory"]}, {"tusks."}),
        ({"since": month_ago + 1}, {"tusks.", "feeding"}),
        ({"until": month_ago + 1}, {"whiskers.", "songs."}),
    ]:
        assert {text.split()[1] for text in home.texts("walrus", **filters)} == expected
        assert {record["text"].split()[1] for record in listed(home, **everything | filters).values()} == expected
    assert len(home.texts("walrus", project="alpha")) == 4
    assert "Walrus whiskers." not in home.texts("walrus", project="alpha", only_project=True)
    pages = [home.call("list", limit=3, offset=offset, **everything) for offset in (0, 3)]
    assert [record["id"] for page in pages for record in page["records"]] == list(listed(home, **everything))
    assert pages[0]["total"] == 4


def test_time_words_favour_the_records_of_that_time_and_hide_none(home):
    home.set_clock(sample.NOW)
    times = {"March": "2026-03-10", "July": "2026-07-10", "October": "2026-10-21"}
    write_notes(home, *(("The walrus was weighed.", {"created": at, "project": name}) for name, at in times.items()))
    for name, at in times.items():
        home.write_session(name, {"text": "The walrus was weighed.", "time": at, "project": name})
    home.start()
    for kind in ("message", "note"):
        for words, expected in (("in March", "March"), ("in July", "July"), ("last week", "October")):
            hits = home.call("recall", query=f"walrus weighed {words}", kind=kind)["hits"]
            assert (hits[0]["project"], len(hits)) == (expected, 3), (kind, words)


def test_a_huge_session_loses_to_a_short_exact_note_and_tops_no_unrelated_prompt(home):
    write_notes(home, *CODING_NOTES)
    pasted = " ".join(chatter(600)) + " Redis. Banana. Morning. Football."
    home.write_session("huge", *({"text": text, "project": "alpha"} for text in (pasted, *chatter(200))))
    home.start()
    assert home.texts("Redis session cache time to live")[0] == CODING_NOTES[0]
    assert [injected(home, prompt) for prompt in OFF_TOPIC] == [""] * 3


@pytest.mark.parametrize(("others", "model"), [(0, True), (0, False), (10_000, False)])
def test_strong_fresh_notes_stay_out_of_off_topic_prompts(home, others, model):
    write_notes(home, *((text, {"strength": 1, "salience": 1, "project": "alpha"}) for text in CODING_NOTES))
    home.write_session(
        "s", *({"text": text, "project": "alpha", "session": n // 50} for n, text in enumerate(chatter(others)))
    )
    home.start(model=model)
    assert [injected(home, prompt) for prompt in OFF_TOPIC] == [""] * 3
    assert all(hit["relevance"] < RELEVANT for text in OFF_TOPIC for hit in home.call("recall", query=text)["hits"])
    assert "Alembic" in injected(home, "Do database migrations run through Alembic before a deploy?")


def test_strong_fresh_notes_stay_out_of_off_topic_prompts_among_ten_thousand_notes(home):
    strong = {"strength": 1, "salience": 1, "project": "alpha"}
    write_notes(home, *((text, strong) for text in (*CODING_NOTES, *chatter(10_000))))
    home.start(model=False)
    assert home.call("status")["counts"]["notes"] > 10_000
    assert [injected(home, prompt) for prompt in OFF_TOPIC] == [""] * 3
    assert "Alembic" in injected(home, "Do database migrations run through Alembic before a deploy?")


def test_a_note_that_only_comes_up_behind_a_better_one_is_shown_but_not_reinforced(home):
    home.start(AUTO_RECALL_RELEVANCE_THRESHOLD="0.05")
    best = home.remember("Terraform state is kept in S3, with a DynamoDB lock.")
    behind = home.remember("Every AWS resource that Terraform makes needs a cost centre tag.")
    prompt = "Where is the Terraform state kept, and how is it locked?"
    hits = home.call("auto_recall", session="s", prompt=prompt)["hits"]
    assert [hit["id"] for hit in hits] == [best, behind]
    assert [home.call("get", id=note).get("use_count") for note in (best, behind)] == [1, None]


def test_the_reranker_changes_the_judgement_of_messages_and_recall_goes_on_without_it(home):
    def relevances(**params):
        hits = home.call("recall", query="Which database did we pick for the cache?", limit=20, **params)["hits"]
        return {hit["id"]: hit["relevance"] for hit in hits}

    home.start(MEMD_MODEL_RERANKER="cross-encoder/ms-marco-MiniLM-L6-v2")
    home.call("ingest", paths=[str(FIXTURES / "claude-code")])
    home.call("settle")
    plain = relevances(rerank=False)
    assert relevances() != plain
    assert home.call("status")["reranker"]["state"] == "ready"
    home.restart(MEMD_MODEL_RERANKER=str(home.path / "missing"))
    assert relevances() == pytest.approx(plain)
    assert "recall goes on without it" in sample.problems(home)[0]


def test_messages_and_other_projects_notes_do_not_make_a_note_less_relevant_to_a_prompt(home):
    home.write(".brain/cache.md", "---\nproject: shop\n---\nWe use Redis for the cache.")
    memd = home.start()

    def relevance():
        asked = {"session": "s", "prompt": "add a cache layer to the API", "project": "shop", "dry_run": True}
        return memd.call("auto_recall", **asked)["hits"][0]["relevance"]

    alone = relevance()
    memd.write_session("garden", *({"text": f"Bed {n} has tulips.", "project": "shop"} for n in range(150)))
    for n in range(150):
        memd.write(f".brain/garden/{n}.md", f"---\nproject: garden\n---\nRow {n} has daffodils.")
    memd.call("settle")
    assert relevance() > alone - 0.02


def test_a_question_asked_before_does_not_hide_the_session_that_answers_it(home):
    question = "Which broker should the job queue use?"
    home.write_session("decided", "We decided to use RabbitMQ for the job queue, because Kafka is too heavy for us.")
    home.write_session("asked", question, {"role": "assistant", "text": "Understood."})
    assert "RabbitMQ" in home.start().call("auto_recall", session="new", prompt=question)["context"]
