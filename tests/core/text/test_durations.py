import pytest

from memd.core.errors import MemdError
from memd.core.text.durations import seconds


@pytest.mark.parametrize(
    ("span", "hours"),
    [("24h", 24), ("7D", 168), ("90m", 1.5), (" 1.5 d ", 36), ("2 weeks", 336), ("1 month", 720), (1800.0, 0.5)],
)
def test_spans_are_read_as_people_write_them(span, hours):
    assert seconds(span) == hours * 3600


@pytest.mark.parametrize("span", ["", "0", "-1d", "6M", "500ms", "1,5d", "soon", "101y", float("inf"), float("nan")])
def test_a_span_that_is_none_or_could_be_two_is_refused(span):
    with pytest.raises(MemdError, match="write"):
        seconds(span)
