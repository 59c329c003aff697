import pytest
from hypothesis import given
from hypothesis import strategies as st

from memd.core.facts.entities import MOST_ENTITIES, Entity, entities_in


def names(text, entity_type):
    return [entity.name for entity in entities_in(text) if entity.type == entity_type]


def test_aliases_are_one_entity():
    assert entities_in("postgres, Postgres16 or PostgreSQL") == [Entity("PostgreSQL", "tool", "database")]
    assert Entity("Postgres", "tool").key == Entity("PostgreSQL", "tool", "database").key == "postgresql"
    assert Entity("José", "person").key == Entity("jose", "person").key


@pytest.mark.parametrize(
    ("text", "tools"),
    [
        ("Our backend is written in Go.", ["Go"]),
        ("I know Python, Go and Rust.", ["Python", "Go", "Rust"]),
        ("we use rust and react", ["Rust", "React"]),
        ("React is what we chose.", ["React"]),
        ("We use Express for the API and Make for builds.", ["Express", "Make"]),
        ("C++, C#, .NET and Node.js on Google Cloud", ["C++", "C#", ".NET", "Node.js", "Google Cloud"]),
        ("JS/TS in Visual Studio Code", ["JavaScript", "TypeScript", "VS Code"]),
        ("Ran: cargo test", ["Cargo"]),
        ("We switched from Alembic to Aerich.", ["Alembic", "Aerich"]),
        ("Go ahead. Make tests pass. Express yourself, and react to the rust on the rails.", []),
        ("Let's go to the spring fair with Taylor Swift and rest.", []),
        ("Install Docker and make it go.", ["Docker"]),
        ("Let R be a ring and C a constant.", []),
    ],
)
def test_tools(text, tools):
    assert names(text, "tool") == tools


@pytest.mark.parametrize(
    "text",
    [
        "We picked Zorbix as our database.",
        "Restart the Zorbix database.",
        "Our database is Zorbix.",
        "I used a database called Zorbix.",
        "We use Zorbix for the database.",
        "We use Zorbix. Zorbix is our main database.",
    ],
)
def test_the_sentence_says_what_an_unknown_tool_is(text):
    assert entities_in(text) == [Entity("Zorbix", "tool", "database")]


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("Priya Nair reviewed it, so ask Okonkwo.", ["Priya Nair", "Okonkwo"]),
        ("what does alice prefer?", ["Alice"]),
        ("Thanks, Julia! cc @mvogel", ["Julia", "Mvogel"]),
        ("Mark the test. Will it build on Monday? Thanks, Claude. Use @property.", []),
    ],
)
def test_people(text, people):
    assert names(text, "person") == people


def test_projects():
    text = "In the shop-api repo, Project Falcon and the billing project use https://github.com/acme/widgets.git."
    assert sorted(names(text, "project")) == ["Falcon", "billing", "shop-api", "widgets"]
    assert not names("Search the whole project and the current repo.", "project")


def test_a_path_and_a_bare_file_name_meet():
    for text in ("Edited: /srv/my app/src/a.py", "Edited: C:\\app\\a.py", "see src/a.py:12.", "what is in `a.py`?"):
        assert entities_in(text) == [Entity("a.py", "file")]
    assert names("pkg/__init__.py, the Makefile and .env, e.g. example.com", "file") == [
        "pkg/__init__.py",
        "Makefile",
        ".env",
    ]


def test_symbols():
    text = "OrderService calls parse_row, flush() and `lambdify` with `None` on YouTube.\n```\nhidden_name\n```"
    assert names(text, "symbol") == ["OrderService", "parse_row", "flush", "lambdify"]


def test_their_number_is_bounded():
    assert len(entities_in(" ".join(f"name_{number}" for number in range(1000)))) == MOST_ENTITIES


@given(st.lists(st.sampled_from(["Go", "Rust", " ", "\n", "`", "@", "/", ".", "Edited: "]) | st.text(max_size=3)))
def test_any_text_gives_distinct_named_entities(pieces):
    keys = [entity.key for entity in entities_in("".join(pieces))]
    assert all(keys) and len(set(keys)) == len(keys)
