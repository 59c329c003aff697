"""Cut a document at its headings."""

import re
from typing import NamedTuple

from memd.core.text.chunking import passage_spans
from memd.core.text.formatting import shorten

_LONGEST = 4000  # characters; a longer section goes on in a further one
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(={3,}|-{3,})\s*")
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})(.*)")


class Section(NamedTuple):
    headings: tuple[str, ...]  # from the outermost in
    text: str


def sections_of(text: str, *, markdown: bool = True) -> list[Section]:
    """A heading with nothing under it makes no section; it stays among the headings of those below."""
    parts = _by_heading(text.split("\n")) if markdown else [Section((), text)]
    pieces = (
        Section(part.headings, part.text[start:end].strip("\n").rstrip())
        for part in parts
        for start, end in passage_spans(part.text, _LONGEST)
    )
    return [piece for piece in pieces if piece.text]


def _by_heading(lines: list[str]) -> list[Section]:
    found: list[Section] = []
    open_headings: dict[int, str] = {}  # by level
    body: list[str] = []
    fence = ""
    for line in lines:
        if marks := _FENCE.fullmatch(line):
            closes = bool(fence) and marks[1].startswith(fence) and not marks[2].strip()
            fence = "" if closes else fence or ("" if "`" in marks[2] else marks[1])
        level, title = (0, "") if fence else _heading(line, body)
        if not level:
            body.append(line)
            continue
        if _UNDERLINE.fullmatch(line):
            body.pop()
        found.append(Section(tuple(open_headings.values()), "\n".join(body)))
        open_headings = {outer: name for outer, name in open_headings.items() if outer < level}
        open_headings[level], body = shorten(title, 120), []
    return [*found, Section(tuple(open_headings.values()), "\n".join(body))]


def _heading(line: str, before: list[str]) -> tuple[int, str]:
    """The level and title, or level 0."""
    if marked := _HEADING.fullmatch(line):
        title = marked[2].rstrip()
        unclosed = title.rstrip("#")
        return len(marked[1]), unclosed if unclosed.endswith(" ") else title
    stands_alone = bool(before and before[-1].strip()) and (len(before) == 1 or not before[-2].strip())
    if stands_alone and _UNDERLINE.fullmatch(line) and not before[-1].lstrip().startswith(("- ", "* ", "|", ">")):
        return 1 if "=" in line else 2, before[-1]
    return 0, ""
