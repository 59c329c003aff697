"""The shipped weights on a real index. Vectors are made up to give chosen cosines, so no model is needed."""

from collections.abc import Sequence

import numpy as np
import pytest

from bench.fitting.records import NOW, as_message, as_note
from memd.config import Lanes
from memd.core.index_keys import index_key
from memd.core.model import Record
from memd.core.ranking import relevance
from memd.core.ranking.query import parse_query
from memd.core.ranking.scoring import RELEVANT
from memd.core.ranking.weights import JUDGES
from memd.index.candidates import gather
from memd.index.scope import Scope
from memd.index.search_index import SearchIndex
from memd.index.vectors import Vectors, quantised

NOTES = [
    "Secrets live in .env and are never committed",
    "The parser is in a/b.py",
    "Never push with --force to main",
    "Ticket OPS-0217 covers the outage",
    "Kafka topics have 12 partitions",
    "数据库使用主从复制",
    "We use Redis for the cache",
    "Ticket OPS-0218 covers the audit",
]


def chances_of(records: Sequence[Record], text: str, cosines: Sequence[float] = ()) -> list[float]:
    """For each record. The first records get vectors with these cosines, and the rest none."""
    index, query = SearchIndex(), parse_query(text, NOW)
    index.add(records)
    if cosines:
        vectors, angles = Vectors("made up", 2), np.arccos(cosines)
        vectors.add(index.catalog.digest.values[: len(cosines)], quantised(np.c_[np.cos(angles), np.sin(angles)]))
        index.attach(vectors)
    vector = np.array([1, 0], np.float32) if cosines else None
    notes, said, *_ = gather(index, query, vector, Scope(NOW, lambda _: True, lambda _: True), Lanes())
    logits = {}
    if notes:
        logits |= dict(zip(notes.key, relevance.judge_notes(notes, query, JUDGES), strict=True))
    if said:
        ranks = relevance.rank_messages(said, query, JUDGES)
        logits |= dict(zip(said.key, relevance.judge_messages(said, query, ranks, JUDGES), strict=True))
    return list(relevance.chance(np.array([logits.get(index_key(record), -30.0) for record in records])))


def notes(*texts: str) -> list[Record]:
    return [as_note(str(at), text) for at, text in enumerate(texts)]


def said(*texts: str) -> list[Record]:
    return [as_message(str(at), text) for at, text in enumerate(texts)]


@pytest.mark.parametrize("kind", ["notes", "said"])
@pytest.mark.parametrize(
    ("at", "text"),
    list(
        enumerate(
            [".env", "a/b.py", "--force", "OPS-0217", "kafak partitions", "数据库", "what do we use for caching?"]
        )
    ),
)
def test_words_alone_find_the_one_record(kind: str, at: int, text: str) -> None:
    chances = chances_of((notes if kind == "notes" else said)(*NOTES), text)
    assert [place for place, chance in enumerate(chances) if chance >= RELEVANT] == [at]


@pytest.mark.parametrize("cosines", [(), (0.37,)])
@pytest.mark.parametrize("text", ["Which database did we pick for the cache?", "add a cache layer for the API"])
def test_a_first_decision_comes_up(text: str, cosines: tuple[float, ...]) -> None:
    for records in notes("We picked SQLite for the cache."), said("We picked SQLite for the cache."):
        assert chances_of(records, text, cosines)[0] >= RELEVANT


def test_common_words_are_not_enough() -> None:
    assert chances_of(said("I will fix the failing test"), "fix the failing test", [0.9])[0] < RELEVANT
    assert chances_of(notes("Fix the changelog before a test release"), "fix the failing test")[0] < RELEVANT


def test_a_query_without_terms_is_judged_by_meaning() -> None:
    for records in notes(*NOTES[:2]), said(*NOTES[:2]):
        first, second = chances_of(records, "what is it?", [0.5, 0.1])
        assert RELEVANT > first > second


def test_equal_notes_are_equally_relevant() -> None:
    first, second = chances_of(notes(NOTES[6], NOTES[6]), "add a cache layer for the API", [0.5])
    assert first == second >= RELEVANT


def test_a_weak_note_gives_way_to_a_sure_one_but_a_sure_one_does_not() -> None:
    records, text = notes("alpha", "beta"), "where are uploaded invoices archived?"
    assert chances_of(records, text, [0.7, 0.3])[1] < RELEVANT < chances_of(records, text, [0.1, 0.3])[1]
    assert chances_of(records, text, [0.9, 0.6])[1] == pytest.approx(chances_of(records, text, [0.1, 0.6])[1])


def test_a_note_without_its_vector_yet_is_judged_by_words() -> None:
    assert chances_of(notes(*NOTES), "what do we use for caching?", [0.1] * 5)[6] >= RELEVANT


def test_one_session_leaves_room_for_another() -> None:
    long = [as_message("long", f"kafka rebalance stall {number}") for number in range(100, 125)]
    *crowd, other = chances_of([*long, *said("kafka rebalance stall again")], "kafka rebalance stall")
    assert sum(chance > other for chance in crowd) < 15


def test_shared_words_need_a_higher_cosine_and_less_so_among_related_notes():
    store = notes("Celery workers prefetch four jobs", *NOTES)
    far, near = [0.0] * len(NOTES), [0.25] * len(NOTES)
    same_words = "will celery prefetch spoil the workers' soup"
    assert chances_of(store, same_words, [0.33, *far])[0] < RELEVANT < chances_of(store, same_words, [0.6, *far])[0]
    assert chances_of(store, same_words, [0.33, *near])[0] > RELEVANT
