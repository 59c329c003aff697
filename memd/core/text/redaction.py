"""Redaction of credentials: each is replaced with a mark, and every other character stays.

A false alarm loses someone's words, so a value goes only if its shape, its setting or its randomness says it is a
secret. Every stored text passes through here, so each rule does a bounded amount of work at each place.
"""

from collections.abc import Iterator

from memd.core.text.credentials import base, layouts, named, random_words, vendors
from memd.core.text.credentials.base import MARK, Span
from memd.core.text.credentials.harmless import is_harmless

__all__ = ["MARK", "redact", "secrets_in"]


def redact(text: str) -> str:
    """`text` with each credential replaced by `[redacted]`. Redacting the result changes nothing."""
    return base.replaced(text, _credentials)


def secrets_in(text: str) -> list[Span]:
    """Where the credentials in `text` are, in order and without overlaps."""
    merged: list[Span] = []
    for start, end in sorted(_credentials(text)):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        elif start < end:
            merged.append((start, end))
    return merged


def _credentials(text: str) -> Iterator[Span]:
    lower = base.lowered(text)
    yield from base.by_shape(text)
    yield from vendors.find(text)
    for rule in (base.by_setting, named.find, layouts.find, random_words.find):
        yield from (span for span in rule(text, lower) if not is_harmless(text, *span))
