from contextlib import suppress

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memd.core.errors import MemdError
from memd.daemon import wire
from memd.daemon.framing import LARGEST_REQUEST, MOST_VALUES, Framer

_EXTENSIONS = st.builds(msgpack.ExtType, st.integers(0, 127), st.binary(max_size=20))
_SCALARS = st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats() | st.text() | st.binary()
VALUES = st.recursive(
    _SCALARS | _EXTENSIONS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8
)
EDITS = st.lists(st.tuples(st.integers(0, 200), st.integers(0, 3), st.binary(max_size=3)), max_size=4)


def frames_in(stream, step=1 << 30):
    framer = Framer()
    for at in range(0, len(stream), step):
        framer.add(stream[at : at + step])
        while found := framer.take():
            yield msgpack.packb(found[0])


def damaged(data, edits):
    for at, removed, added in edits:
        at %= len(data) + 1
        data = data[:at] + added + data[at + removed :]
    return data


@given(st.lists(VALUES), st.integers(1, 50))
def test_messages_are_found_wherever_the_stream_is_cut_and_extensions_are_nil(messages, step):
    frames = [msgpack.packb(message) for message in messages]
    expected = [msgpack.packb(msgpack.unpackb(frame, ext_hook=lambda *_: None)) for frame in frames]
    assert list(frames_in(b"".join(frames), step)) == expected


@given(VALUES, EDITS)
def test_a_damaged_request_is_a_call_or_is_refused(value, edits):
    framer = Framer()
    framer.add(damaged(msgpack.packb([0, 1, "get", [{"id": value}]]) * 2, edits))
    with suppress(MemdError):
        while found := framer.take():
            wire.parameter_map(wire.parse(found[0]).params)


@pytest.mark.parametrize(
    ("within", "more", "refusal"),
    [
        ("x" * (LARGEST_REQUEST - 5), "x" * (LARGEST_REQUEST - 4), "16,777,216 bytes"),
        ([0] * (MOST_VALUES - 1), [0] * MOST_VALUES, "100,000 values"),
        ([[0] * 49_998] * 2, [[0] * 49_999] * 2, "100,000 values"),
        (dict.fromkeys(range(49_999)), dict.fromkeys(range(50_000)), "100,000 values"),
        ({}, dict.fromkeys(range(MOST_VALUES)), "100,000 values"),
    ],
    ids=["bytes", "values", "values in several lists", "pairs", "one huge map"],
)
def test_a_limit_is_exact(within, more, refusal):
    frame = msgpack.packb(within)
    assert list(frames_in(frame * 2)) == [frame, frame]
    with pytest.raises(MemdError, match=f"too_large: .* {refusal}"):
        list(frames_in(msgpack.packb(more)))


def test_an_answer_survives_a_lone_surrogate_and_has_a_limit(monkeypatch):
    assert msgpack.unpackb(wire.success(1, {"text": "a\udc80b"}))[3] == {"text": "a?b"}
    monkeypatch.setattr(wire, "LARGEST_ANSWER", 1000)
    with pytest.raises(MemdError, match=r"too_large: .* ask for less"):
        wire.success(1, "x" * 1000)


def test_an_error_that_quotes_a_huge_value_keeps_its_code_and_its_end():
    error = msgpack.unpackb(wire.failure(1, MemdError("not_found", f"{'x' * 10**6} is unknown")))[2]
    assert error.startswith("not_found: xx") and error.endswith("xx is unknown") and len(error) == wire.LONGEST_ERROR
