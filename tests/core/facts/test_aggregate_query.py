import pytest

from memd.core.facts.aggregate_query import Listing, categories_in, listing_of

DATABASES = Listing("databases", entity_type="tool", category="database")


@pytest.mark.parametrize(
    ("query", "listing"),
    [
        ("Which databases have I used?", DATABASES),
        ("can you list all the databases we've used so far", DATABASES),
        ("How many different databases do we use in total?", DATABASES),
        ("what databases have I worked with?", DATABASES),
        ("What are all the databases I have used?", DATABASES),
        ("which databases do we use for billing?", DATABASES._replace(topic="billing")),
        ("which databases have I used in my projects?", DATABASES),
        ("which databases have I used over the years", DATABASES),
        ("how many languages do I use", Listing("languages", entity_type="tool", category="language")),
        ("which databases do you know I use?", DATABASES),
        ("which databases did I use in the last two weeks?", DATABASES),
        ("what tools do I use?", Listing("tools", entity_type="tool")),
        ("list my preferences", Listing("preferences", "preference")),
        ("what are my testing preferences?", Listing("preferences", "preference", topic="testing")),
        ("what do I prefer?", Listing("preferences", "preference")),
        ("what decisions have we made?", Listing("decisions", "decision")),
        ("what have we decided so far?", Listing("decisions", "decision")),
        ("what did we decide about caching", Listing("decisions", "decision", topic="caching")),
        ("show me our constraints", Listing("constraints", "constraint")),
        ("who have I worked with?", Listing("people", entity_type="person")),
        ("which projects have I worked on?", Listing("projects", entity_type="project")),
    ],
)
def test_questions_that_list(query, listing):
    assert listing_of(query) == listing


@pytest.mark.parametrize(
    "query",
    [
        "which database should I pick?",
        "which databases should we consider?",
        "why did we choose this database?",
        "what's our database?",
        "which databases support JSON?",
        "which databases work with our ORM?",
        "how many languages are spoken in India?",
        "list the files in my home folder",
        "show me the lint rules in our config",
        "what is wrong with my queues?",
        "what do I like to eat?",
        "what tools do you have?",
        "which languages do you know?",
        "",
    ],
)
def test_other_questions(query):
    assert listing_of(query) is None


def test_categories():
    assert categories_in("what's our database?") == ["database"]
    assert categories_in("Which IDE, DBs and message queue, and which db?") == ["editor", "database", "message broker"]
    assert categories_in("fix os.path in db/models.py") == []
