"""Checks on the text and labels that a caller gives for a note."""

from collections.abc import Iterable

from memd.core.errors import MemdError
from memd.core.text.sanitize import clean, was_masked
from memd.sources.brain.note_files import LARGEST_NOTE

_LARGEST_TEXT = LARGEST_NOTE - 200_000  # bytes; the rest is for the front matter


def note_text(given: str) -> tuple[str, bool]:
    """The text to store, and whether anything had to be left out of it."""
    given = given.replace("\r\n", "\n").replace("\r", "\n").strip()
    text = clean(given)
    if not text:
        raise MemdError("invalid_params", "`text` is empty" + (" without its private part" if given else ""))
    if len(text.encode()) > _LARGEST_TEXT:
        raise MemdError("too_large", f"a note holds at most {_LARGEST_TEXT:,} bytes")
    return text, was_masked(given, text)


def labels(given: Iterable[str]) -> tuple[str, ...]:
    cleaned = (" ".join(clean(label).split()) for label in given)
    return tuple(dict.fromkeys(label for label in cleaned if label))
