"""Obsidian's additions to Markdown: comments, inline tags and wikilinks. None of them counts inside code."""

import re
from collections.abc import Iterable

MOST_LABELS = 100  # tags or aliases, which are indexed with every passage

_CODE = (
    r"^[ \t>]*+(?:(?:[-*+]|\d++[.)])[ \t]++)?(?P<fence>`{3,}+(?![^\n`]*+`)|~{3,}+)"
    r".*?(?:^[ \t>]*+(?P=fence)[`~]*+[ \t]*+$|\Z)"
    r"|\\[`%\[]"
    r"|(?<!`)(?P<ticks>`++)[^\n]{1,2000}?(?<!`)(?P=ticks)(?!`)"
)
# Left open, a comment that starts a line runs to the end. Within a line, a lone %% is just text.
_COMMENT = r"^ {0,3}%%.*?(?:%%|\Z)|%%.*?%%"
_CODE_ONLY = re.compile(_CODE, re.MULTILINE | re.DOTALL)
_CODE_OR_COMMENT = re.compile(rf"{_CODE}|(?P<comment>{_COMMENT})", re.MULTILINE | re.DOTALL)
_INLINE_DATA = re.compile(
    r"data:[\w.+/;=-]{0,100};base64,[\w+/=%-]{16,}+"
    r"(?:\n[ \t]*+(?:[\w+/=]{40,}+|[\w+/=]++(?=[)\"'>])))*+"  # wrapped over lines
    r"|(?<=\]\()data:image/(?:[^()\n]++|\([^()\n]*+\))++"
    r"|(?<=\")data:image/[^\"\n,]{1,100},[^\"\n]{16,}+",
    re.IGNORECASE | re.ASCII,
)
_WIKILINK = re.compile(r"\[\[([^\[\]\n]++)\]\]")
_HEADING_OR_INDENTED_CODE = re.compile(
    r"^(?: {0,3}#{1,6}[ \t]|(?: {4}|\t)[ \t]*+(?![-*+>] |\d++[.)] )).*", re.MULTILINE
)
# Letters of any script with their marks, digits, _ - / and emoji; but no punctuation.
_TAG = re.compile(r"(?<!\S)#((?:[\w/-]|[^\x00-\xbf\u2000-\u206f\u3000-\u303f\uff00-\uff65])++)")
_NUMBER_OR_COLOUR = re.compile(r"[\d/_-]+|(?=.*\d)(?:[\da-f]{6}|[\da-f]{8})", re.IGNORECASE)


def without_comments(text: str) -> str:
    if "%%" not in text:
        return text
    return _CODE_OR_COMMENT.sub(lambda found: "" if found["comment"] else found[0], text)


def without_inline_data(text: str) -> str:
    """`text` without the content of its `data:` URLs. An image's description stays."""
    return _INLINE_DATA.sub("", text)


def visible(text: str) -> str:
    """`text` without comments and inline data."""
    return without_comments(without_inline_data(text))


def tags_in(text: str) -> list[str]:
    if "#" not in text:
        return []
    prose = _HEADING_OR_INDENTED_CODE.sub("", _WIKILINK.sub("_", _without_code(text)))
    return [tag.rstrip("/") for tag in _TAG.findall(prose) if not _NUMBER_OR_COLOUR.fullmatch(tag)]


def links_in(text: str) -> tuple[str, ...]:
    """What each wikilink or embed points at, as `file` or `file#heading`, without its label."""
    if "[[" not in text:
        return ()
    targets = (link.partition("|")[0].rstrip("\\").strip() for link in _WIKILINK.findall(_without_code(text)))
    return tuple(dict.fromkeys(filter(None, targets)))


def distinct_labels(labels: Iterable[str]) -> tuple[str, ...]:
    """Tags or names, each in the letter case that it first had."""
    first: dict[str, str] = {}
    for label in filter(None, labels):
        first.setdefault(label.casefold(), label)
    return tuple(first.values())[:MOST_LABELS]


def _without_code(text: str) -> str:
    return _CODE_ONLY.sub("_", text)
