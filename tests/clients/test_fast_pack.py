import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memd_client.fast_pack import Incomplete, pack_request, unpack

_VALUES = st.text() | st.integers(-(2**63), 2**63 - 1) | st.floats(allow_nan=False) | st.none()


@given(st.text(), st.dictionaries(st.text(), _VALUES))
def test_msgpack_reads_what_the_hook_packs(method, params):
    expected = {name: value for name, value in params.items() if value is not None}
    assert msgpack.unpackb(pack_request(method, params)) == [0, 1, method, [expected]]


def test_it_unpacks_what_msgpack_packs_and_knows_when_more_is_to_come():
    numbers = [0, 127, 128, 2**8, 2**16, 2**32, 2**63, -1, -33, -(2**8), -(2**16), -(2**40), 0.25]
    texts = ["", "é" * 15, "x" * 32, "x" * 256, "x" * 2**16]
    small = [1, 1, None, {"context": "Tromsø", "hits": [{"pinned": True, "archived": False}, {}], "n": numbers}]
    for value in (small, texts, list(range(2**16)), {str(key): [] for key in range(16)}):
        assert unpack(msgpack.packb(value)) == value
    packed = msgpack.packb(small)
    for end in range(len(packed)):
        with pytest.raises(Incomplete):
            unpack(packed[:end])
