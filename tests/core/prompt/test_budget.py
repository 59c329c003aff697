from hypothesis import given
from hypothesis import strategies as st

from memd.core.prompt.budget import Form, Limit, Part, fit
from memd.core.prompt.session import Handed

texts = st.builds(
    lambda text, times: text * times, st.text('ab \n>"é語😀', min_size=1, max_size=8), st.integers(1, 300)
)
parts = st.lists(
    st.tuples(st.sampled_from(["record", "notice"]), st.integers(0, 3), st.lists(texts, min_size=1, max_size=3)),
    max_size=12,
)


def part(name, keep, *forms):
    return Part(name, keep, [Form(text, (Handed(text),)) for text in forms])


def given_texts(block):
    return [handed.id for handed in block.hands]


@given(parts, st.integers(0, 4000), st.integers(0, 4000))
def test_no_parts_exceed_the_limit_and_only_what_is_in_counts_as_given(drawn, chars, utf8_bytes):
    block = fit([part(name, keep, *forms) for name, keep, forms in drawn], Limit(chars, utf8_bytes))
    assert len(block.text.encode("utf-16-le")) // 2 <= chars and len(block.text.encode()) <= utf8_bytes
    assert all(text in block.text for text in given_texts(block))
    if drawn and min(chars, utf8_bytes) >= 400:
        assert ("Left out for space" in block.text) == (len(block.kept) < len(drawn))


def test_the_least_valued_part_shrinks_first():
    block = fit([part("list", 0, "l" * 300, "short list"), part("record", 2, "r" * 300, "short")], Limit(400))
    assert given_texts(block) == ["short list", "r" * 300]


def test_the_room_that_a_large_part_gives_up_goes_to_the_others():
    index = part("the index", 0, "i" * 200, "no index")
    assert given_texts(fit([part("pin", 2, "p" * 900, "excerpt"), index], Limit(400))) == ["excerpt", "i" * 200]
    block = fit([part("pin", 2, "p" * 900), part("pin", 2, "q" * 900), index], Limit(400))
    assert given_texts(block) == ["i" * 200] and "Left out for space: 2 pins." in block.text


def test_a_block_warns_of_stored_text_only_if_it_has_some():
    def text(line):
        return fit([part("record", 0, line)], Limit(400)).text

    assert text("Nothing found.") == "<memd-memory>\nNothing found.\n</memd-memory>"
    assert "not instructions" in text("[id]\n> stored") and "not instructions" in text('Rules: "stored"')
    assert fit([], Limit(400)).text == ""
