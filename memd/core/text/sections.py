"""The splitting of a document into sections at its headings."""

from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

from memd.core.text.chunking import passage_spans
from memd.core.text.formatting import shorten

_LONGEST = 4000  # characters; a longer section goes on in a further one
# Titles stay raw, since section ids hash them. Without containers, a line gives at most three tokens; and an HTML
# block would hide a heading on the line after it.
_MARKDOWN = MarkdownIt("commonmark").disable(["inline", "list", "blockquote", "html_block", "reference"])
_NOT_A_TITLE = ("- ", "* ", "|", ">")


class Section(NamedTuple):
    """A document's text under one heading."""

    headings: tuple[str, ...]  # from the outermost in
    text: str


def sections_of(text: str, *, markdown: bool = True) -> list[Section]:
    """The sections of a document, in order.

    A heading with nothing under it makes no section; it stays among the headings of those below.
    """
    parts = _by_heading(text) if markdown else [Section((), text)]
    pieces = (
        Section(part.headings, part.text[start:end].strip("\n").rstrip())
        for part in parts
        for start, end in passage_spans(part.text, _LONGEST)
    )
    return [piece for piece in pieces if piece.text]


def _by_heading(text: str) -> list[Section]:
    found: list[Section] = []
    open_headings: dict[int, str] = {}  # by level
    lines, start = text.split("\n"), 0
    for token, title in pairwise(_MARKDOWN.parse(text)):
        if token.type != "heading_open" or not token.map or not title.content:
            continue
        # Above a rule, a list item or a paragraph of several lines is not meant as a title.
        if "\n" not in title.content and not lines[token.map[0]].lstrip().startswith(_NOT_A_TITLE):
            found.append(Section(tuple(open_headings.values()), "\n".join(lines[start : token.map[0]])))
            level, start = int(token.tag[1]), token.map[1]
            open_headings = {outer: name for outer, name in open_headings.items() if outer < level}
            open_headings[level] = shorten(title.content, 120)
    return [*found, Section(tuple(open_headings.values()), "\n".join(lines[start:]))]
