import pytest
from hypothesis import given
from hypothesis import strategies as st

from memd.core.text.excerpts import excerpt, opening
from memd.core.text.terms import terms

PADDING = " ".join(f"Berth {number} was measured again." for number in range(30))


def wanted(words):
    return dict.fromkeys(terms(words), 1.0)


def test_a_short_text_comes_whole_on_one_line_without_its_markup():
    assert opening("## Done!\n\n- **Fares** use `a**b`\n- globs use src/**/x", 200, by_agent=True) == (
        "Done! Fares use `a**b` · globs use src/**/x"
    )


def test_a_long_text_is_cut_after_a_sentence():
    assert opening(f"It runs v2.1, e.g. on the pier. {PADDING}", 70) == (
        "It runs v2.1, e.g. on the pier. Berth 0 was measured again. …"
    )


@pytest.mark.parametrize(
    "filler", ["Good question!", "Now let me open the file.", "I’ll help you with that.", "Here's what I found:"]
)
def test_an_agents_filler_gives_way_to_what_it_says(filler):
    text = f"{filler}\nThe ramp is too steep. {PADDING}"
    assert opening(text, 60, by_agent=True).startswith("The ramp is too steep.")
    assert opening(text, 60).startswith(filler)


@pytest.mark.parametrize(
    "said",
    ["I'll use UTC because ferries cross zones.", "Never run it twice!", "I'll need the key.", "CI fails on ARM!"],
)
def test_a_reason_a_warning_or_a_need_is_no_filler(said):
    assert opening(f"{said} {PADDING}", 60, by_agent=True).startswith(said)


@pytest.mark.parametrize("code", ["if (seats === 0) call(**options, **more)", "x = 2**n + 3**m", "git log --- a"])
def test_code_in_a_sentence_stays_as_written(code):
    assert opening(f"Use {code}", 200) == f"Use {code}"


def test_a_fenced_diff_keeps_its_signs():
    assert opening("```diff\n- fare * 2\n+ fare * seats\n```\n- Done", 200) == "- fare * 2 · + fare * seats · Done"


@pytest.mark.parametrize("copies", [1, 10])
def test_an_excerpt_holds_the_first_sentence_and_the_wanted_ones(copies):
    sentence = "The gangway winch needs oil."
    text = f"Survey done. {PADDING * copies} {sentence} {PADDING}"
    passage = (text.index(sentence) - 200, text.index(sentence) + 200)
    assert excerpt(text, 80, wanted("gangway winch"), passage).startswith(f"Survey done. … {sentence}")


@given(st.text(st.sampled_from("ab. !\n*`#-。"), max_size=400), st.integers(20, 200), st.booleans())
def test_no_excerpt_is_too_long_or_has_two_lines(text, limit, by_agent):
    for cut in opening(text, limit, by_agent=by_agent), excerpt(text, limit, wanted("ab"), by_agent=by_agent):
        assert len(cut) <= limit and "\n" not in cut
