from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memd.core.ranking.time_hints import time_hint


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


NOW = "2024-02-14T15:00"  # a Wednesday


@pytest.mark.parametrize(
    ("words", "start", "end"),
    [
        ("today", "2024-02-14", "2024-02-15"),
        ("Yesterday", "2024-02-13", "2024-02-14"),
        ("the day before yesterday", "2024-02-12", "2024-02-13"),
        ("last night", "2024-02-13T12:00", "2024-02-14T06:00"),
        ("last week", "2024-02-05", "2024-02-12"),
        ("last weekend", "2024-02-10", "2024-02-12"),
        ("this month", "2024-02-01", "2024-03-01"),
        ("last year", "2023-01-01", "2024-01-01"),
        ("in the last week", "2024-02-07T15:00", NOW),
        ("in the past 3 days", "2024-02-11T15:00", NOW),
        ("2 hours ago", "2024-02-14T12:00", "2024-02-14T14:00"),
        ("3 days ago", "2024-02-11", "2024-02-12"),
        ("a few days ago", "2024-02-08T15:00", "2024-02-13T15:00"),
        ("two weeks ago", "2024-01-28", "2024-02-04"),
        ("a couple of months ago", "2023-12-01", "2024-01-01"),
        ("last Friday", "2024-02-09", "2024-02-10"),
        ("last Wednesday", "2024-02-07", "2024-02-08"),
        ("on monday", "2024-02-12", "2024-02-13"),
        ("in March", "2023-03-01", "2023-04-01"),
        ("in may", "2023-05-01", "2023-06-01"),
        ("in February", "2024-02-01", "2024-03-01"),
        ("last February", "2023-02-01", "2023-03-01"),
        ("in January last year", "2023-01-01", "2023-02-01"),
        ("March 2023", "2023-03-01", "2023-04-01"),
        ("May 3, 2023", "2023-05-03", "2023-05-04"),
        ("3 May 2023", "2023-05-03", "2023-05-04"),
        ("3rd of May", "2023-05-03", "2023-05-04"),
        ("on may 3", "2023-05-03", "2023-05-04"),
        ("Sept. 9th", "2023-09-09", "2023-09-10"),
        ("29 February", "2020-02-29", "2020-03-01"),
        ("2023-05-03", "2023-05-03", "2023-05-04"),
        ("2023-05-03T10:00:00Z", "2023-05-03", "2023-05-04"),
        ("in 2022", "2022-01-01", "2023-01-01"),
        ("summer 2023", "2023-06-01", "2023-09-01"),
        ("the summer of 2022", "2022-06-01", "2022-09-01"),
        ("last winter", "2022-12-01", "2023-03-01"),
        ("the first week of June 2023", "2023-06-01", "2023-06-08"),
        ("the last week of August 2023", "2023-08-25", "2023-09-01"),
        ("in mid-October", "2023-10-11", "2023-10-21"),
        ("since January", "2024-01-01", NOW),
        ("before 2023", "1970-01-01", "2023-01-01"),
        ("after May 3, 2023", "2023-05-04", NOW),
        ("the Friday before 14 August 2023", "2023-08-07", "2023-08-15"),
        ("that may have broken in March", "2023-03-01", "2023-04-01"),
    ],
)
def test_time_words_point_to_a_range(words, start, end):
    assert time_hint(f"What did we decide {words}?", at(NOW)) == (at(start), at(end))


@pytest.mark.parametrize(
    "query",
    [
        "",
        "May I see the retry policy?",
        "this may fail, and step 3 may too",
        "the 2nd may be slower",
        "the ants march 3 abreast",
        "what did April and Jan say?",
        "upgrade to 2023.1.4, as in 2022.2",
        "listen on port 2022",
        "keys come in 2048 and 4096 bits",
        "it times out in 2000 ms",
        "the fix in OPS-2023",
        "the model gpt-4o-2024-05-13",
        "how are beans wired in Spring?",
        "does this fall back to polling?",
        "why is date.today() wrong?",
        "the last day of the month",
        "31 February",
        "31 February 2023",
        "0000-01-01",
        "2023-13-45",
        "in year 0",
        "99999999999 days ago",
        "999999 years ago",
    ],
)
def test_other_words_and_impossible_dates_are_no_hint(query):
    assert time_hint(query, at(NOW)) is None


WORDS = "in on last this past the of since before May march 0 3 31 2023 9999 999999 days years ago week winter İ"


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=3), max_size=6).map(" ".join),
    st.just(at(NOW)) | st.floats(),
)
def test_any_query_at_any_time_gives_a_range_or_nothing(query, now):
    hint = time_hint(query, now)
    assert hint is None or hint[0] < hint[1]
