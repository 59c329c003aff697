import pytest
from hypothesis import given
from hypothesis import strategies as st

from memd.core.facts.aggregate_query import categories_in, listing_of
from memd.core.facts.entities import entities_in
from memd.core.facts.statements import MOST_STATEMENTS, Statement, statements_in
from memd.core.model import Message


def stated(text, embed=None, role="user"):
    return statements_in(Message("m", "s", "1", role, "", "", "", 0.0, text), embed)


def texts(text, embed=None, role="user"):
    return [statement.text for statement in stated(text, embed, role)]


def test_small_talk_logs_and_three_decisions_give_three_facts(any_embed):
    transcript = [
        ("user", "Morning! How was your weekend? I love this weather."),
        ("assistant", "Always happy to chat. I prefer sunny days too."),
        ("user", "We decided to grab pizza for lunch. Never mind the mess, I hate Mondays."),
        ("user", "We decided to use Postgres for billing."),
        ("assistant", "Got it. We decided to use Postgres for billing."),
        ("user", "2025-01-02 10:00:01 WARN switched from primary to replica\nERROR: port must be an integer"),
        ("action", "Ran: git commit -m 'x'. We decided to use Oracle."),
        ("tool", "Always use --force with this command."),
        ("user", "Ugh. OK, let's go with Redis for the cache. Can you fix the test?"),
        ("assistant", "I'll use redis-py. You should never store secrets in it."),
        ("user", "Here's the output:\nWe use cookies to store your settings\n\nDecision: deploys go out on Tuesdays."),
        ("user", "Thanks, that must be it. Let's take a break."),
    ]
    assert [text for role, said in transcript for text in texts(said, any_embed, role)] == [
        "We decided to use Postgres for billing.",
        "OK, let's go with Redis for the cache.",
        "Decision: deploys go out on Tuesdays.",
    ]


WORDINGS = {
    "decision": [
        "We decided to use Go.",
        "We’ll use Terraform for the infrastructure.",
        "Use Redis for the cache.",
        "**Decision:** we keep the v1 API until June.",
        "switched from Jest to Vitest",
        "We use Postgres for billing",
        "I used MongoDB at my last job.",
        "I used Zorbix at my last job.",
        "After a long discussion, we settled on weekly releases.",
        "We'll go with option B, Redis streams.",
        "Postgres it is.",
        "Our database is MariaDB.",
    ],
    "preference": [
        "I prefer tabs over spaces.",
        "User prefers Python for data tasks",
        "Keep your answers short.",
        "I can't stand emojis in code comments.",
        "My favourite editor is Helix.",
        "I enjoy reading science fiction.",
    ],
    "constraint": [
        "Never push to main",
        "Please always answer in German.",
        "From now on use pnpm.",
        "Don't add dependencies without asking.",
        "All timestamps must be stored in UTC.",
        "No deploys on Fridays.",
        "Remember to always bump the version.",
        "We can't use GPL libraries.",
    ],
}


@pytest.mark.parametrize("fact_type", WORDINGS)
def test_plain_statements_are_kept_verbatim(fact_type, any_embed):
    for text in WORDINGS[fact_type]:
        assert stated(text, any_embed) == [Statement(text, fact_type)]


NO_FACTS = {
    "questions": ["Should we use Postgres?", "did we decide to use Redis", "We use Redis, right?"],
    "hypotheticals": [
        "If we used Kafka, we would need a schema registry.",
        "Maybe we use Vite.",
        "We'll use Redis if the benchmark holds.",
        "Options:\n- Use Redis for the cache\n- Use Memcached for the cache",
        "We haven't decided on a database yet.",
    ],
    "requests": ["Fix the test.", "Use git to revert the last commit.", "Don't use the cache this time."],
    "not understandable alone": ["Let's do that.", "Let's go with the second one.", "I prefer that.", "Decision: TBD"],
    "idioms": ["Never mind the tests.", "Always the same error.", "Never give up!", "No changes to commit."],
    "trouble": ["I tried pytest -x and it failed.", "The bug must be in the cache.", "I always get this error."],
    "quotations": [
        'The README has "Careful. Never push to main. Thanks" in it.',
        "> We decided to deprecate this module.",
        "Bob wrote: we decided to use Oracle.",
        "He said that at Acme, we use Oracle.",
    ],
    "code and output": [
        "```\nNever push to main.\n```",
        "~~~\nleft open\n\nNever push to main.",
        "Look\n\n    Never push to main.",
        "<stdout>\nNever push to main.\n</stdout>",
        "[INFO] starting\nAlways use --force on this server\n[INFO] done",
        "remote: Never push to main.",
    ],
    "pasted issues": [
        "Fix this issue:\nWe decided to drop Python 2.\n\nNever import six.",
        "We use Postgres for billing.\n\n### Steps to reproduce\nStart it.",
        "I use Django 4.2. " + "It stops at once. " * 40 + "I expected a page. Is this a bug?",
    ],
}


@pytest.mark.parametrize("kind", NO_FACTS)
def test_what_only_sounds_like_a_fact_is_none(kind, any_embed):
    assert [text for text in NO_FACTS[kind] if stated(text, any_embed)] == []


def test_the_authors_words_around_a_paste_count():
    text = "We use Redis for the cache.\n```\nboom\n```\nThe log:\nstarted\nstopped\nAnyway, never push to main."
    assert texts(text) == ["We use Redis for the cache.", "Anyway, never push to main."]


def test_a_statement_is_parted_from_the_request_after_it():
    assert texts("We use Postgres for billing, can you write the migration?") == ["We use Postgres for billing"]


def test_a_reason_stays_with_its_decision():
    text = "We chose SQLite. That way nothing needs installing."
    assert texts(f"{text} Now fix the test.") == [text]


def test_items_take_the_type_of_their_heading():
    assert stated("Decisions:\n- Postgres for billing\n\n## Rules\n1. Tests sit beside the source") == [
        Statement("Postgres for billing", "decision"),
        Statement("Tests sit beside the source", "constraint"),
    ]


def test_a_wrapped_sentence_stays_whole():
    text = "We decided to keep the billing service and the invoice worker in one\nrepository until June."
    assert texts(text) == [text]


def test_an_assistant_counts_only_for_a_joint_decision():
    assert texts("Use SWR for fetching. We decided to use Redis.", role="assistant") == ["We decided to use Redis."]
    assert not texts("I found this in memd. We decided to use Redis.", role="assistant")


def test_meaning_vetoes_and_admits(embed):
    vetoed, admitted = "I love cheering everyone up.", "We will use blue for the logo."
    assert (texts(vetoed), texts(vetoed, embed)) == ([vetoed], [])
    assert (texts(admitted), texts(admitted, embed)) == ([], [admitted])


def test_only_unsure_candidates_are_embedded_and_the_examples_once(embed):
    seen = []

    def counting(text):
        seen.append(text)
        return embed(text)

    stated("Hello there. Fix the test. We decided to use Redis.", counting)
    assert not seen
    stated("I enjoy jazz.", counting)
    seen.clear()
    stated("I enjoy chess.", counting)
    assert seen == ["I enjoy chess."]


def test_a_huge_message_is_read_at_both_ends():
    paste = "```\n" + "Never push to main.\n" * 100_000 + "```\n"
    assert texts(f"We use Redis.\n{paste}We chose Kafka.") == ["We use Redis.", "We chose Kafka."]
    assert len(stated("".join(f"Never push to branch b{number}.\n" for number in range(500)))) == MOST_STATEMENTS


@pytest.mark.parametrize("piece", ["a", "a ", " ", "\n", "'a ", "“", "<a>", "a.", "1", "we really ", "this a "])
def test_repetitive_text_ends(piece):
    """A pattern that blew up would hang here."""
    for size in (390, 7000, 1_000_000):
        text = piece * (size // len(piece)) + ":x"
        assert stated(text) == []
        assert entities_in(text) == []
        assert (listing_of(text), categories_in(text)) == (None, [])


_PIECES = [
    "We use Redis",
    "never push to main",
    "I prefer İ tabs",
    ". ",
    "\n",
    "\r\n",
    "- ",
    "```",
    '"',
    ":",
    " ",
    "<a>",
]


@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=4), max_size=20).map("".join))
def test_a_fact_holds_only_words_of_its_message(text):
    for statement in stated(text):
        assert statement.text and " ".join(statement.text.split()) in " ".join(text.split())
