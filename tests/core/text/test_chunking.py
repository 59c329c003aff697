from hypothesis import given
from hypothesis import strategies as st

from memd.core.text.chunking import passage_spans


def passages(text, length):
    return [text[start:end] for start, end in passage_spans(text, length)]


@given(st.text("ab .,\n。", max_size=400), st.integers(10, 60))
def test_passages_cover_the_text_and_none_is_too_long(text, length):
    cut = passages(text, length)
    assert "".join(cut) == text
    assert max(map(len, cut)) <= length


def test_a_cut_prefers_a_paragraph_to_a_later_sentence():
    first, second = "Walruses eat clams all day.\n\n", "Yes. Herons nest in tall willows."
    assert passages(first + second, 40) == [first, second]


def test_a_few_stray_words_are_not_left_as_a_passage():
    assert [len(passage) for passage in passages("word " * 21, 100)] == [70, 35]
