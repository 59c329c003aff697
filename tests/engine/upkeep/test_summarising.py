from memd.core.text.terms import terms
from tests.support.upkeep import FACTS, listed, summarised, use_for


def test_a_summary_stands_for_the_oldest_twenty_and_can_be_undone(home):
    home.start(model=False)
    sources = []
    for number in range(22):
        sources.append(
            home.remember(f"{FACTS[number % 6]} That was in week {number}, as far as we know.", project="shop")
        )
        home.advance(60)
    home.remember(FACTS[0], project="shop", pinned=True)
    home.remember(FACTS[1], project="shop", kind="rule")
    home.remember(FACTS[2], project="shop", expires_in="1y")
    home.remember(FACTS[3], project="other")
    before = listed(home)
    assert home.call("summarize") == {"status": "nothing_to_summarize", "entries_removed": 0}

    home.advance(days=8)
    done = home.call("summarize", project="shop")
    assert (done["status"], done["entries_removed"]) == ("summarized", 20)
    summary = home.restart().call("get", id=done["summary_id"])
    assert (summary["kind"], summary["project"], summary["summarises"]) == ("summary", "shop", sources[:20])
    assert len(summary["text"]) <= 0.4 * sum(len(before[source]["text"]) for source in sources[:20])
    assert listed(home).keys() == before.keys() - set(sources[:20]) | {summary["id"]}
    assert summary["id"] in home.ids("BILL-217")

    assert home.call("restore", id=summary["id"])["ids"] == sources[:20]
    assert {key: note["text"] for key, note in listed(home).items()} == {
        key: note["text"] for key, note in before.items()
    }


def test_upkeep_summarises_only_related_faded_notes_of_one_project(home):
    home.start(model=False)
    related = [home.remember(text, project="shop", tags=["billing"], type="observation") for text in FACTS[:5]]
    home.remember(FACTS[5], project="shop", tags=["billing"], type="insight")
    home.remember("The office plants are watered on Mondays.", project="shop", tags=["office"], type="observation")
    home.remember(FACTS[0], project="other", tags=["billing"], type="observation")
    home.remember(FACTS[1], project="shop", tags=["billing"], type="observation", namespace="ada")
    home.advance(days=15)
    home.call("upkeep")
    assert not listed(home, kind="summary")

    use_for(home, 7)
    home.call("upkeep")
    (summary,) = listed(home, kind="summary").values()
    assert set(summary["summarises"]) == set(related) == listed(home, archived=True).keys()
    assert len(listed(home, namespace="ada", kind="note")) == 1

    home.call("restore", id=summary["id"])
    home.call("upkeep")
    assert listed(home).keys() >= set(related)


def test_forgetting_a_source_takes_its_summary_out_and_brings_the_others_back(home):
    _, sources = summarised(home.start(model=False))
    assert home.call("forget", id=sources[1])["count"] == 1
    assert listed(home).keys() == set(sources) - {sources[1]}
    assert home.ids("Marisol") == []


def test_a_word_that_a_summary_left_out_still_finds_it(home):
    home.start(model=False)
    for text in FACTS:
        home.remember(text, project="shop")
    home.advance(days=8)
    summary = home.call("get", id=home.call("summarize")["summary_id"])
    left_out = set(terms(" ".join(FACTS))) - set(terms(summary["text"]))
    word = next(word for word in " ".join(FACTS).split() if word.isalpha() and set(terms(word)) & left_out)
    assert home.ids(word) == [summary["id"]]
