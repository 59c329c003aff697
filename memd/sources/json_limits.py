"""Bounds on a JSON text. Parsed, a few megabytes of brackets would fill gigabytes."""

import re
from itertools import islice

MOST_VALUES = 1_000_000
DEEPEST = 100
TOO_DEEP = "nested too deeply"

_TOKEN = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|([,\[{])', re.DOTALL)


def refuse_crowded(data: bytes) -> None:
    """Raise ValueError if a JSON text has too many values. It counts without parsing, and only in a long text."""
    if len(data) <= MOST_VALUES or data.count(b",") + data.count(b"[") + data.count(b"{") <= MOST_VALUES:
        return
    # A value has at most three tokens: its key, itself and a comma.
    tokens = _TOKEN.finditer(data)
    if sum(token.lastindex or 0 for token in islice(tokens, 3 * MOST_VALUES)) > MOST_VALUES or next(tokens, None):
        raise ValueError(f"more than {MOST_VALUES:,} JSON values")


def refuse_deep(value: object) -> None:
    """Raise ValueError if a value is nested too deep.

    For what will be walked or written again. The parsers themselves stop at Python's limit on recursion.
    """
    level = [value]
    for _ in range(DEEPEST + 1):
        containers = (item for item in level if isinstance(item, dict | list))
        level = [inner for item in containers for inner in (item.values() if isinstance(item, dict) else item)]
        if not level:
            return
    raise ValueError(f"nested more than {DEEPEST} levels deep")
