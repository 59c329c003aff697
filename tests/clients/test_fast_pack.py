import msgpack
from hypothesis import given
from hypothesis import strategies as st

from memd_client.fast_pack import pack_request

_VALUES = st.text() | st.integers(-(2**63), 2**63 - 1) | st.floats(allow_nan=False) | st.none()


@given(st.text(), st.dictionaries(st.text(), _VALUES))
def test_msgpack_reads_what_the_hook_packs(method, params):
    expected = {name: value for name, value in params.items() if value is not None}
    assert msgpack.unpackb(pack_request(method, params)) == [0, 1, method, [expected]]
