import numpy as np
import pytest

from memd.core.text.terms import terms
from memd.index import keywords, vocabulary
from memd.index.keywords import Keywords

PASSAGES = ["Walrus ate clams.", "", "the walrus, getUserName", "src/shop/cart.py 缓存 clams clams", "Narwhal привет"]


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(vocabulary, "PLAIN_TERMS", 3)
    monkeypatch.setattr(vocabulary, "_BUCKETS", 2)
    monkeypatch.setattr(keywords, "_TOKENS_KEPT", 2)
    monkeypatch.setattr(keywords, "_ROWS_AT_ONCE", 2)


def reloaded(index):
    state, copy = index.state(), Keywords()
    copy.restore(state, state)
    return copy


@pytest.mark.parametrize("saved_after", range(len(PASSAGES) + 1))
def test_every_term_is_found_past_the_limits_and_after_a_reload(saved_after):
    index = Keywords()
    index.commit(index.prepare(PASSAGES[:saved_after]))
    index = reloaded(index)
    index.commit(index.prepare(PASSAGES[saved_after:]))

    expected = [terms(text, stored=True) for text in PASSAGES]
    assert index.lengths.values.tolist() == list(map(len, expected))
    for term in {term for passage in expected for term in passage}:
        _, rows, counts = index.postings.find(index.numbers([term]))
        found = dict(zip(rows.tolist(), counts.tolist(), strict=True))
        assert found == {row: passage.count(term) for row, passage in enumerate(expected) if term in passage}
    assert np.array_equal(index.numbers(["unheard"]), [-1])
    assert [term for term, _ in index.spellings("narwhall", 1, 0.5)] == ["narwhal"]
