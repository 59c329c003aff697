from datetime import UTC, datetime

import pytest

from memd.core.ranking.query import parse_query
from memd.core.text.terms import terms


def at(year: int, month: int, day: int = 1) -> float:
    return datetime(year, month, day, tzinfo=UTC).timestamp()


NOW = at(2026, 9)


def test_an_identifier_weighs_as_much_as_one_word() -> None:
    assert sum(parse_query("getUserName", NOW).weights.values()) == pytest.approx(1)


def test_the_first_line_counts_for_more() -> None:
    weights = parse_query("kafka\nredis", NOW).weights
    assert weights["kafka"] > weights[terms("redis")[0]]


def test_an_issue_template_is_not_searched() -> None:
    query = parse_query("Crash on start <!-- please describe zebras -->\n## Steps\nsee https://example.org/x", NOW)
    assert "zebra" not in query.weights
    assert query.gist.split() == ["Crash", "on", "start", "see"]


def test_the_request_after_a_huge_paste_is_read() -> None:
    query = parse_query("noise " * 100_000 + "what about kafka?", NOW)
    assert "kafka" in query.weights
    assert not query.short


@pytest.mark.parametrize("text", ["OPS-0217", ".env", "a/b.py", "--force", "getUserName"])
def test_identifiers(text: str) -> None:
    assert parse_query(text, NOW).is_identifier


@pytest.mark.parametrize("text", ["", "deploy", "done.", "open a/b.py"])
def test_not_identifiers(text: str) -> None:
    assert not parse_query(text, NOW).is_identifier


def test_a_month_without_a_year_goes_back_to_where_the_records_are() -> None:
    query = parse_query("what broke in March?", NOW)
    assert query.period_seen_from(NOW) == (at(2026, 3), at(2026, 4))
    assert query.period_seen_from(at(2023, 8)) == (at(2023, 3), at(2023, 4))


@pytest.mark.parametrize("text", ["what broke last week?", "what broke in March 2026?"])
def test_other_periods_stay_put(text: str) -> None:
    query = parse_query(text, NOW)
    assert query.period_seen_from(at(2023, 8)) == query.period
