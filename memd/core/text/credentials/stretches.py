"""A quick search for long stretches of certain characters, which spares the rules most of a text."""

import re
import string
from collections.abc import Iterator

from memd.core.text.credentials.base import Span


class Stretches:
    """Finds each run of at least `least` ASCII letters, digits and characters of `punctuation`."""

    def __init__(self, punctuation: str, least: int) -> None:
        members = (string.ascii_letters + string.digits + punctuation).encode()
        self._table = bytes(ord("x" if byte in members else " ") for byte in range(256))
        self._run = re.compile(b"x" * least + b"x*")  # `re` finds a literal ten times as fast as a class

    def __call__(self, text: str) -> Iterator[Span]:
        classes = text.encode("ascii", "replace").translate(self._table)
        return (run.span() for run in self._run.finditer(classes))
