"""Strings that were erased. Each is kept as a salted hash, by which it is recognised when it turns up again.

Hashing at every offset would be slow, so a 16-bit sum over a sliding window picks the few offsets that are hashed.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import msgspec
import numpy as np

from memd.core.model import digest

PLACEHOLDER = "ERASED"  # a bare word, which is as valid in YAML, JSON and a file's name as what it replaces
_MARK = re.compile(r"text:([1-9]\d{0,4}):(\d{1,5}):(\w+):(\w+)")
_WORD = re.compile(r"[^\W_]+")
_UNIQUE_ENDING = re.compile(r"-[0-9a-f]{6}$")  # of a name that memd gave
_WINDOWS_AT_ONCE = 1 << 20
_SHORTEST_START = 4  # characters of a string that was cut off

Value = TypeVar("Value")


def folded(text: str) -> str:
    """Lower case, with every character at its old offset."""
    return text.replace("İ", "i").lower().replace("ς", "\N{GREEK SMALL LETTER SIGMA}")


def mark_of(text: str, salt: str) -> str:
    """The tombstone of a string."""
    text = folded(text)
    return f"text:{len(text)}:{_running_sums(text)[-1]}:{salt}:{digest(salt, text)}"


class ErasedTexts:
    """The strings that some of these tombstones stand for, in any letter case."""

    def __init__(self, marks: Iterable[str]) -> None:
        self._known: dict[int, dict[int, list[tuple[str, str]]]] = {}  # salts and hashes, by length and sum
        for found in filter(None, (_MARK.fullmatch(mark) for mark in marks if mark.startswith("text:"))):
            self._known.setdefault(int(found[1]), {}).setdefault(int(found[2]), []).append((found[3], found[4]))
        self._is_known_sum = np.zeros(1 << 16 if self._known else 0, bool)
        self._is_known_sum[[total & 0xFFFF for by_sum in self._known.values() for total in by_sum]] = True

    def __bool__(self) -> bool:
        return bool(self._known)

    def found_in(self, text: str) -> set[str]:
        return {text[start:end] for start, end in self._spans(text)}

    def without(self, text: str) -> str:
        kept, at = [], 0
        for start, end in sorted(self._spans(text)):
            if start >= at:
                kept += [text[at:start], PLACEHOLDER]
            at = max(at, end)
        return "".join([*kept, text[at:]])

    def without_in(self, record: Value, *fields: str) -> Value:
        """A struct without the strings, in these of its fields."""
        if not self:
            return record
        changes = {name: map_strings(getattr(record, name), self.without) for name in fields}
        return msgspec.structs.replace(record, **changes)  # type: ignore[type-var]

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        longest = max(self._known, default=0)
        for offset in range(0, len(text) if longest else 0, _WINDOWS_AT_ONCE):
            piece = folded(text[offset : offset + _WINDOWS_AT_ONCE + longest])
            sums = _running_sums(piece)
            for length, by_sum in self._known.items():
                windows = sums[length:] - sums[:-length]
                for at in np.flatnonzero(self._is_known_sum[windows]).tolist():
                    candidates = by_sum.get(int(windows[at]), ())
                    if any(digest(salt, piece[at : at + length]) == hashed for salt, hashed in candidates):
                        yield offset + at, offset + at + length


class Spellings:
    """Strings that are known in the clear, with what memd makes of them: escaped, cut off, or in a file's name."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = sorted(set(texts), key=len, reverse=True)
        quoted = (form for text in self.texts for form in (text, _escaped(text), text.replace("'", "''")))
        self.forms = list(dict.fromkeys(quoted))
        self._whole = re.compile("|".join(map(re.escape, self.forms)) or "(?!)", re.IGNORECASE)
        words = [_WORD.findall(folded(text)) for text in self.texts]
        self._slugs = ["-".join(its) for its in words if its]
        self._in_name = re.compile("|".join(r"[^\w/]?_?".join(its) for its in words if its) or "(?!)", re.IGNORECASE)

    def are_in(self, text: str) -> bool:
        return bool(self._whole.search(text))

    def without(self, text: str) -> str:
        return self._whole.sub(PLACEHOLDER, text)

    def without_starts(self, text: str) -> str:
        """Also without a string's start before an ellipsis, as in a title. For the record that holds it whole."""
        *cut, last = self.without(text).split("…")
        return "…".join([*(_without_start(piece, map(folded, self.texts), PLACEHOLDER) for piece in cut), last])

    def path_without(self, path: str, *, starts: bool = False) -> str:
        """A file's path without them. `starts` is for a file that holds one, whose name may end halfway through it."""
        stem, dot, suffix = path.rpartition(".") if "." in path.rpartition("/")[2] else (path, "", "")
        stem = self._in_name.sub(PLACEHOLDER.lower(), self._whole.sub(PLACEHOLDER.lower(), stem))
        if starts:
            unique = found[0] if (found := _UNIQUE_ENDING.search(stem)) else ""
            stem = _without_start(stem.removesuffix(unique), self._slugs, PLACEHOLDER.lower()) + unique
        return stem + dot + suffix

    def topic_without(self, topic: str) -> str:
        """A topic is one word, so it can be a part of a string."""
        is_part = any(f"-{'-'.join(_WORD.findall(folded(topic)))}-" in f"-{slug}-" for slug in self._slugs)
        return PLACEHOLDER.lower() if is_part else self.without(topic)


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """A JSON value or a tuple, with every string in it changed. Keys stay."""
    if isinstance(value, dict):
        return {key: map_strings(item, change) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map_strings(item, change) for item in value)
    return change(value) if isinstance(value, str) else value


def _without_start(text: str, wholes: Iterable[str], placeholder: str) -> str:
    for whole in wholes:
        tail = folded(text[-len(whole) :])
        at = tail.find(whole[:_SHORTEST_START])
        while at >= 0:
            if whole.startswith(tail[at:]):
                return text[: len(text) - len(tail) + at] + placeholder
            at = tail.find(whole[:_SHORTEST_START], at + 1)
    return text


def _escaped(text: str) -> str:
    return msgspec.json.encode(text).decode()[1:-1]


def _running_sums(text: str) -> Any:
    mixed = np.frombuffer(f"\0{text}".encode("utf-32-le", "surrogatepass"), "<u4") * np.uint32(2654435761)
    return np.cumsum((mixed ^ mixed >> 15) * np.uint32(2246822519) >> 16, dtype=np.uint16)
