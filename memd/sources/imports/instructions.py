"""A reader of an agent's instruction file, such as CLAUDE.md or AGENTS.md: a memory for each section."""

import re
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt

from memd.core.model import Problem
from memd.core.text import obsidian
from memd.core.text.decoding import decode_text
from memd.core.text.sanitize import clean
from memd.core.text.sections import sections_of
from memd.sources import files
from memd.sources.brain import front_matter
from memd.sources.imports.base import Memory

LARGEST_INSTRUCTIONS = 1_000_000  # bytes
_BLOCKS = MarkdownIt("commonmark").disable("inline")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_IMPORT = re.compile(r"\s*(?:[-*]\s+)?@(?:\\ |\S)+\s*")


def read(file: Path, problems: list[Problem]) -> Iterator[Memory]:
    try:
        text = decode_text(files.read_at_most(file, LARGEST_INSTRUCTIONS))
    except OSError as error:
        raise ValueError(files.why_unread(file, error)) from None
    if "\0" in text:
        raise ValueError("not a text file: it holds NUL bytes")
    text = _for_the_agent(file, text, problems)
    if not (parsed := front_matter.parse(text)).fault:
        text = parsed.body
    # Cleaned whole, since a private passage or a key can span a heading.
    for number, (headings, section) in enumerate(sections_of(clean(obsidian.visible(text))), 1):
        title, body = " > ".join(headings), re.sub(r"\A\s*\n", "", section)
        yield Memory(f"section {number}", f"{title}:\n{body}" if title else body, title)


def _for_the_agent(file: Path, text: str, problems: list[Problem]) -> str:
    """The text without block comments, which Claude Code drops too, and without lines that only import a file."""
    lines: list[str | None] = list(text.split("\n"))
    for token in _BLOCKS.parse(text):
        start, end = token.map or (0, 0)
        if token.type == "html_block":
            lines[start:end] = [
                _COMMENT.sub("", "\n".join(filter(None, lines[start:end]))),
                *[None] * (end - start - 1),
            ]
        elif token.type == "inline":
            for at in range(start, end):
                if _IMPORT.fullmatch(lines[at] or ""):
                    lines[at] = None
                    files.note_problem(problems, file, f"line {at + 1} was skipped: import the file that it names")
    return "\n".join(line for line in lines if line is not None)
