"""Sanitising of text before it is stored: private passages, credentials and unstorable characters go."""

import re
from collections.abc import Mapping
from typing import Any

from memd.core.text.credentials import base
from memd.core.text.private import without_private
from memd.core.text.redaction import redact

BLOCK_TAG = "memd-memory"  # wraps what memd puts into a prompt

_BARE_PRIVATE_TAG = re.compile(r"<(/?)private>", re.IGNORECASE)
_UNPRINTABLE = re.compile("[\x00\ud800-\udfff]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;:]*[mK]")


def clean(text: str) -> str:
    """`text` without private passages, credentials and characters that can't be stored."""
    return redact(without_private(storable(text))).strip()


def text_for_id(text: str) -> str:
    """What memd 0.2 stored for `text`. It is only hashed, and must never change: stored and purged ids rest on it."""
    return base.replaced(_outside_bare_tags(storable(text)), base.credentials).strip()


def was_masked(text: str, cleaned: str) -> bool:
    """Whether `cleaned` lacks a private passage or a credential of `text`."""
    return cleaned != storable(text).strip()


def clean_values(fields: Mapping[str, Any]) -> dict[str, Any]:
    """A JSON object with `clean` applied to every string."""

    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return clean_values(value)
        if isinstance(value, list):
            return [cleaned(item) for item in value]
        return clean(value) if isinstance(value, str) else value

    return {storable(key): cleaned(value) for key, value in fields.items()}


def storable(text: str) -> str:
    """Replace NUL and lone surrogates, which SQLite and MessagePack refuse or cut at.

    Colour codes go too: one ends in a letter, which would disguise the word or token after it.
    """
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    if text.isascii() and "\0" not in text:
        return text
    return _UNPRINTABLE.sub("\ufffd", text)


def without_element(text: str, tag: str) -> str:
    """Drop each complete `<tag>…</tag>`. An opening tag alone is just someone writing about it."""
    head, *rest = text.split(f"</{tag}>")
    kept = []
    for piece in rest:
        start = head.rfind(f"<{tag}>")
        kept.append(head[:start] if start >= 0 else f"{head}</{tag}>")
        head = piece
    return "".join([*kept, head])


def _outside_bare_tags(text: str) -> str:
    if "<" not in text:
        return text
    kept, depth, at = [], 0, 0
    for tag in _BARE_PRIVATE_TAG.finditer(text):
        if depth == 0:
            kept.append(text[at : tag.start()])
        depth = max(0, depth - 1) if tag[1] else depth + 1
        at = tag.end()
    return "".join(kept) + ("" if depth else text[at:])
