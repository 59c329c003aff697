from hypothesis import given
from hypothesis import strategies as st

from memd.core.text.credentials.clues import RulesByClue

RULES = [("pass", 0), ("password", 1), ("sword", 2), ("pass", 3), ("密码", 4), (":", 5)]


@given(st.lists(st.sampled_from(["pas", "s", "word", "密", "码", ":", " ", "\ud800"])).map("".join))
def test_a_rule_applies_exactly_where_its_clue_is_in_the_text(text):
    assert RulesByClue(RULES).for_text(text) == [rule for clue, rule in RULES if clue in text]


def test_a_clue_is_found_wherever_a_long_text_is_cut():
    rules = RulesByClue(RULES)
    for at in range(65_520, 65_545):
        assert rules.for_text("é" * at + "password" + " " * 100) == [0, 1, 2, 3]
