"""The fields of a front matter block. What YAML refuses is read a field at a time, and then a line at a time."""

import re
from contextlib import suppress

import yaml

from memd.sources import coerce

LARGEST = 200_000  # characters, with every alias written out
DEEPEST = 50

KEY = r"[\"']?([\w$@][\w ./$@-]*+)[\"']?[ \t\xa0]*+:"
FIELD = re.compile(rf"([ \t]*+){KEY}(.*)")
_TOP_FIELD = re.compile(rf"^(?={KEY})", re.MULTILINE)
_HASH_TAGS = re.compile(r"^(tags:[ \t]++)(#\w[^\n\"\\]*+)$", re.MULTILINE | re.IGNORECASE)
_NULLS = ("null", "Null", "NULL", "~")
_Parser: type[yaml.BaseLoader] = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class _Loader(_Parser):  # type: ignore[valid-type, misc]
    """A YAML loader that keeps all but nulls as strings, so that a tag "no" or a title "1.10" isn't reinterpreted."""

    def construct_scalar(self, node: yaml.ScalarNode) -> object:
        return None if not node.style and node.value in _NULLS else node.value


class _PastLimit(Exception):
    """Raised for front matter that is too large or too deep to load."""


def read_fields(head: str) -> tuple[dict[str, object], str]:
    """The fields, and what was wrong with them."""
    head = _HASH_TAGS.sub(r'\1"\2"', head)  # to YAML they are a comment
    try:
        whole, top_fields = _as_yaml(head), list(_TOP_FIELD.finditer(head))
        # A quote that was left open can swallow the fields after it.
        if whole is not None and all(field[1].strip() in whole for field in top_fields):
            return coerce.mapping(whole), ""
        # Brain quotes values without escaping them, so a broken field is no fault as long as its lines can be read.
        fields: dict[str, object] = {}
        stray = 0
        starts = [0, *(field.start() for field in top_fields)]
        for start, end in zip(starts, [*starts[1:], len(head)], strict=True):
            part = head[start:end]
            one = _as_yaml(part, room=LARGEST * len(part) // len(head))
            found, unread = (one, 0) if one else _by_line(part)
            fields |= found
            stray += unread
    except _PastLimit as limit:
        return coerce.mapping(_by_line(head)[0]), f"its front matter {limit}, so only its plain fields were read"
    cause = f"its front matter has lines that aren't `key: value` ({stray}), which were ignored"
    return coerce.mapping(fields), cause if stray else ""


def _as_yaml(text: str, room: int = LARGEST) -> dict[str, object] | None:
    with suppress(yaml.YAMLError, ValueError):
        _refuse_past_limits(text, room)
        if isinstance(found := yaml.load(text, _Loader), dict):
            return found
    return None


def _refuse_past_limits(text: str, room: int) -> None:
    """Raise if the text is too large or too deep.

    Before loading: the C loader recurses without a limit, and a few aliases can stand for gigabytes.
    """
    if len(text) > LARGEST:
        raise _PastLimit(f"is longer than {LARGEST:,} characters")
    if "*" not in text and sum(map(text.count, "[{-?:")) <= DEEPEST:
        return
    size, deepest = 0, 0
    opened: list[tuple[str | None, int, int]] = []  # a collection's anchor, and the size and depth reached before it
    anchors: dict[str | None, tuple[int, int]] = {}  # size and depth
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.AliasEvent):
            its_size, its_depth = anchors.get(event.anchor, (0, 0))
            size, deepest = size + its_size, max(deepest, len(opened) + its_depth)
        elif isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = (len(event.value) + 1, 0)
            size += len(event.value) + 1
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size, deepest))
            size, deepest = size + 1, len(opened)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size_before, deepest_before = opened.pop()
            anchors[anchor] = (size - size_before, deepest - len(opened))
            deepest = max(deepest, deepest_before)
        if deepest > DEEPEST:
            raise _PastLimit(f"is nested more than {DEEPEST} levels deep")
        if size > room:
            raise _PastLimit(f"has aliases that stand for more than {LARGEST:,} characters")


def _by_line(text: str) -> tuple[dict[str, object], int]:
    """The fields, and how many lines belong to none."""
    top: dict[str, object] = {}
    nested: dict[str, object] = {}
    items: list[str] = []
    parent, holder, key, stray = "", top, "", 0
    for line in text.split("\n"):
        if line.lstrip().startswith("- ") and key and (items or not holder[key]):
            items.append(line.lstrip()[2:])
            holder[key] = items
        elif field := FIELD.fullmatch(line):
            indent, key, value = field[1], field[2], field[3].strip()
            if indent and parent:
                top[parent] = holder = nested
            else:
                holder, nested, parent = top, {}, "" if value else key
            holder[key], items = None if value in _NULLS else coerce.unquoted(value), []
        elif line.strip() and not line.lstrip().startswith("#"):
            stray += 1
    return top, stray
