import re

from hypothesis import given
from hypothesis import strategies as st

from bench.suites import note_projects
from memd.core.lifecycle.summaries import SHARE, summarise
from tests.support.upkeep import FACTS

PADDING = " It is something that we have all been over again and again, and there is not much more to it than that."


def test_a_summary_is_short_and_keeps_names_numbers_and_paths():
    texts = [*FACTS, "Priyanka set the budget at €1,500 for v2.1, with `--dry-run` on ~/etc/app.toml." + PADDING]
    summary = summarise(texts)
    assert len(summary) <= SHARE * sum(map(len, texts))
    kept = [
        "4000",
        "Marisol",
        "data/rates.csv",
        "BILL-217",
        "Priyanka",
        "€1,500",
        "v2.1",
        "--dry-run",
        "~/etc/app.toml",
    ]
    assert [name for name in kept if name not in summary] == []


def test_list_numbering_and_markup_are_not_kept():
    steps = "# Release\n\n1. Tag the commit\n2. Build the archives\n3) **Upload** them\n- [x] Tell the team\n"
    summary = summarise([steps + PADDING * 3, FACTS[1]])
    assert "archives" in summary
    assert not re.search(r"[\d#*\[]", summary)


def test_a_name_that_was_ruled_out_keeps_its_negation():
    summary = summarise(
        ["For all of the sessions here, whatever else may be said, we will never use Memcached.", *FACTS]
    )
    assert "never use Memcached" in summary


def test_real_notes_give_a_line_each_and_no_word_is_invented():
    for _, notes, _ in note_projects():
        texts = [note["text"] + PADDING for note in notes]
        summary = summarise(texts)
        assert len(summary.splitlines()) == len(texts)
        assert len(summary) <= SHARE * sum(map(len, texts))
        assert set(re.findall(r"\w+", summary)) <= set(re.findall(r"\w+", " ".join(texts)))


@given(st.lists(st.lists(st.sampled_from([*FACTS[3].lower().split(), "not", "\n", ",", "-", "日本語。"]), min_size=40)))
def test_without_names_the_share_is_never_exceeded(sources):
    texts = [" ".join(words) for words in sources]
    assert len(summarise(texts)) <= SHARE * sum(map(len, texts))
