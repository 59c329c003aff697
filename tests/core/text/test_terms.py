import pytest
from hypothesis import given
from hypothesis import strategies as st

from memd.core.text.terms import LONGEST_TERM, terms, token_terms, tokens, words


def test_stop_words_go_and_forms_of_a_word_meet():
    assert terms("The caches aren't expiring.") == terms("cache expired") == ["cach", "expir"]
    assert terms("Zürich's Ｃafé") == terms("zurich cafe")


@pytest.mark.parametrize("name", ["OPS-0217", ".env", "a/b.py", "@scope/pkg", "1.0.21", "__init__", "--force", "C++"])
def test_an_identifier_is_kept_whole_whatever_surrounds_it(name):
    assert name.lower() in terms(f"See ({name}), or '{name}'.")


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("getUserName", "user names"),
        ("max_retry_count", "retry"),
        ("src/shop/cart.py", "cart.py"),
        ("このデータベースは速い", "データベース"),
        ("我们使用缓存来加速", "缓存"),
        ("我的猫很可爱", "猫"),
    ],
)
def test_a_part_finds_the_whole(text, query):
    assert set() < set(terms(query)) <= set(terms(text, stored=True))


def test_words_for_people_are_not_stemmed():
    assert words("The Caches weren’t expiring.") == ["caches", "expiring"]


@given(st.text())
def test_any_text_finds_itself(text):
    assert set(terms(text)) <= set(terms(text, stored=True))


@given(st.text() | st.text("aB1 _-./+#'@=’é\u0338¨ﬁ中文\xa0\ud800"))
def test_a_text_has_the_terms_of_its_tokens(text):
    assert sorted(term for token in tokens(text) for term in token_terms(token)) == sorted(terms(text, stored=True))


def test_a_blob_is_no_term():
    assert terms(f"walrus {'x' * (LONGEST_TERM + 1)}") == ["walrus"]
