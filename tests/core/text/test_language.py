import pytest

from memd.core.text.language import COMMON, is_foreign, term_worth
from memd.core.text.terms import terms


def worth(text):
    return term_worth(text, terms(text))


@pytest.mark.parametrize(
    "text",
    [
        "Warum schlägt der Build fehl?",
        "benenne bitte `if the user is` in fetchUser um",
        "¿por qué falla el login?",
        "por que o build quebrou",
        "pourquoi l'import échoue",
        "bu neden olmuyor",
        "dlaczego to nie działa",
        "sửa lỗi đăng nhập",
        "почини build",
        "τι κάνει αυτό",
        "यह क्यों नहीं चलता",
        "لماذا فشل البناء",
        "แก้บั๊กนี้",
        "useEffectを消して",
        "修复 login bug",
        "빌드 고쳐줘",
        "Warum schla\u0308gt",
    ],
)
def test_other_languages_are_told_without_a_model(text):
    assert is_foreign(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "🎉 → ✓ 42",
        "why did the pod die",
        "cat /var/log/de/la/der.log",
        "MIT or DES?",
        "ask José about the café page",
        "the timer is off by 5 μs when λ is small",
        'why is the label "Änderungen speichern" cut off in the settings dialog?',
        "what does this print\n```\nprint('das ist nicht gut und auch nicht schön')\n```",
    ],
)
def test_english_with_names_code_and_quotations_is_english(text):
    assert not is_foreign(text)


def test_function_words_say_nothing_and_common_words_little():
    found = worth("Warum stirbt der pod mit einem Fehler")
    assert [found.get(term, 1) for term in terms("der mit Fehler pod stirbt")] == [0, 0, COMMON, 1, 1]


def test_english_words_that_another_language_shares_keep_their_worth():
    assert worth("the pod will die if the MIT file is in bin") == {}


def test_the_stores_language_decides_for_a_prompt_that_shows_none():
    def in_store(text, stored):
        return term_worth(text, terms(text), lambda asked: [float(term in terms(stored)) for term in asked])

    german = "Das Lager ist nicht auf dem Server"
    assert in_store("Vereinfache die Schleife", german) == {"die": 0}
    assert in_store("Vereinfache die Schleife", "Workers die at night") == {}
    assert in_store("why do workers die", german) == in_store("pod restarts", german) == {}


def test_a_foreign_request_above_an_english_log_is_still_foreign_in_its_words():
    log = "the connection to the server was closed before it could be used\n" * 20
    assert worth(f"warum kommt das und nicht mehr?\n{log}")["und"] == 0


def test_pairs_of_particles_say_nothing_and_other_pairs_less_than_a_word():
    found = worth("認証はどうですか 我的缓存")
    assert found["です"] == found["我的"] == 0
    assert 0 < found["証は"] < found["認証"] == found["缓存"] < 1
