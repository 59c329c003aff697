"""The block of fields at the top of a Markdown file: read leniently, written so that Brain can read it."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from memd.sources import coerce
from memd.sources.brain.yaml_fields import FIELD, KEY, read_fields

_OPENING = re.compile(rf"[\s\ufeff]*+---[ \t]*+\n(?=\s*+(?:#.*+\n\s*+)*+(?:(?:-[ \t]*+)?{KEY}|---))")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.MULTILINE)
_BARE = re.compile(r"[a-z][a-z0-9_]*(?:-[a-z0-9_]+)*")
_BARE_FIELDS = ("id", "type", "cognitive_type", "kind", "origin")


class Document(NamedTuple):
    """A Markdown file as its front matter's fields and its body, with any fault in the former."""

    fields: dict[str, object]
    body: str
    fault: str = ""


def parse(text: str) -> Document:
    head, body, closed = _split(text)
    fields, fault = read_fields(head) if head else ({}, "")
    return Document(fields, body, fault if closed else "its front matter has no closing --- line")


def render(fields: Mapping[str, object], body: str) -> str:
    lines = [line for key, value in fields.items() if value is not None for line in _lines(key, value)]
    return "\n".join(["---", *lines, "---", body]) + "\n"


def edit(text: str, changes: Mapping[str, object], body: str | None = None) -> str:
    """Set fields (None removes one) and perhaps the body. Every other line stays as it was."""
    head, old_body, _ = _split(text)
    lines, dropping = [], False
    for line in head.removesuffix("\n").split("\n") if head else ():
        field = FIELD.fullmatch(line)
        if field and not field[1]:
            dropping = any(key in changes for key in coerce.mapping({field[2]: ""}))
        if not dropping:
            lines.append(line)
    lines += [line for key, value in changes.items() if value is not None for line in _lines(key, value)]
    rest = old_body if body is None else body + "\n"
    return "\n".join(["---", *lines, "---", rest]) if lines or _OPENING.match(rest) else rest


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _split(text: str) -> tuple[str, str, bool]:
    opening = _OPENING.match(text)
    if not opening:
        return "", text, True
    rest = text[opening.end() :]
    if closing := _CLOSING.search(rest):
        return rest[: closing.start()], rest[closing.end() :], True
    lines = re.findall(r".*\n|.+", rest)
    count = next((n for n, line in enumerate(lines) if not FIELD.match(line)), len(lines))
    return "".join(lines[:count]), "".join(lines[count:]), False


def _lines(key: str, value: object) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{key}:", *(f"  {name}: {_quoted(item)}" for name, item in value.items())]
    bare = key in _BARE_FIELDS and isinstance(value, str) and _BARE.fullmatch(value) and value != "null"
    return [f"{key}: {value if bare else _quoted(value)}"]


def _quoted(value: object) -> str:
    written = json.dumps(value, ensure_ascii=False)
    written = re.sub("[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda odd: f"\\u{ord(odd[0]):04x}", written)
    # Brain ends the front matter at the next three dashes, wherever they are.
    return re.sub("(?<=--)-", r"\\u002d", written)
