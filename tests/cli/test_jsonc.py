import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memd.cli.setup import jsonc

_KEYS = st.text('ab/*"\\ {,é', max_size=4)
_VALUES = st.recursive(
    st.none() | st.integers() | _KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=8,
)
_OBJECTS = st.dictionaries(_KEYS, _VALUES, max_size=4)


def written(content, indent, comment):
    text = json.dumps(content, indent=indent)
    return text.replace("\n", ' // "}, note\n') if comment else text


@given(_OBJECTS, _VALUES, st.sampled_from([None, 2, "\t"]), st.booleans())
def test_a_member_goes_in_and_out_without_disturbing_the_rest(content, value, indent, comment):
    text = written(content, indent, comment)
    added = jsonc.put(text, ["hooks", "Stop", 0], value)
    assert jsonc.loads(added) == {**content, "hooks": {"Stop": [value]}}
    removed = jsonc.remove(added, ["hooks", "Stop", 0])
    assert jsonc.loads(removed) == content
    assert added.count("note") == removed.count("note") == text.count("note")


@given(_OBJECTS.filter(bool), st.sampled_from([None, 2]), st.booleans(), st.data())
def test_any_member_can_be_replaced_or_removed(content, indent, comment, data):
    text, key = written(content, indent, comment), data.draw(st.sampled_from(sorted(content)))
    assert jsonc.loads(jsonc.put(text, [key], [1])) == {**content, key: [1]}
    assert jsonc.loads(jsonc.remove(text, [key])) == {other: value for other, value in content.items() if other != key}


@pytest.mark.parametrize("text", ["{,}", '{"a": [,]}', '{"a": 1,,}'])
def test_a_comma_after_nothing_is_no_trailing_comma(text):
    with pytest.raises(ValueError):
        jsonc.loads(text, trailing_commas=True)


def test_line_ends_and_a_byte_order_mark_are_kept():
    assert (
        jsonc.put('\ufeff{\r\n\t"a": 1\r\n}\r\n', ["b"], [2])
        == '\ufeff{\r\n\t"a": 1,\r\n\t"b": [\r\n\t\t2\r\n\t]\r\n}\r\n'
    )
