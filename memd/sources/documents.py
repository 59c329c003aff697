"""A reader of the Markdown and text files in a folder of documents."""

import filecmp
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memd.core.model import Problem
from memd.core.text import obsidian
from memd.core.text.decoding import decode_text
from memd.core.text.sanitize import clean
from memd.core.text.sections import Section, sections_of
from memd.sources import copy_names, files
from memd.sources.brain import front_matter, properties

LARGEST_DOCUMENT = 5_000_000  # bytes
MOST_HEADINGS = 50_000
MOST_LINES = 200_000  # the Markdown parser takes up to a kilobyte for each
_HEADING_MARK = re.compile(r"^ {0,3}(?:#{1,6}[ \t]|===|---)", re.MULTILINE)
_MARKDOWN = (".md", ".markdown", ".mdx")
SUFFIXES = (*_MARKDOWN, ".txt", ".text", ".rst")
MEMORY_INDEX = "MEMORY.md"  # in an agent's memory folder
_INDEX_LINE = re.compile(r"\s*(?:#.*|[-*] \[.*\]\([^)]+\.md\).*)?")
_NOT_THE_USERS = {"node_modules", "site-packages", "__pycache__"}


class Document(NamedTuple):
    """A file's cleaned sections, and what its name and properties say of them all."""

    sections: list[Section]
    names: tuple[str, ...]
    tags: tuple[str, ...]
    links: tuple[str, ...]
    markdown: bool


def find_documents(root: Path, problems: list[Problem]) -> Iterator[Path]:
    """The documents below `root`. Hidden files and folders are passed over, and links to folders aren't followed."""
    if not os.path.lexists(root):
        problems.append(Problem(str(root), "not read: No such file or directory"))
    for path, entry in files.walk(root, problems, lambda name: name.startswith((".", "~$")) or name in _NOT_THE_USERS):
        if not path.lower().endswith(SUFFIXES):
            if entry.is_symlink() and not Path(os.path.realpath(entry)).is_relative_to(os.path.realpath(root)):
                problems += files.unfollowed_link(entry)
        elif cause := _why_left_out(root, path, entry):
            problems.append(Problem(entry.path, cause))
        else:
            yield Path(entry.path)


def read_document(path: Path) -> Document:
    """Read one file. Raises OSError, or ValueError with the cause."""
    text, suffix = decode_text(files.read_at_most(path, LARGEST_DOCUMENT)), path.suffix.lower()
    if "\0" in text:
        raise ValueError("not a text file: it holds NUL bytes")
    has_headings = suffix in (*_MARKDOWN, ".rst")
    if has_headings and any(islice(_HEADING_MARK.finditer(text), MOST_HEADINGS, None)):
        raise ValueError(f"more than {MOST_HEADINGS:,} headings")
    if has_headings and text.count("\n") > MOST_LINES:
        raise ValueError(f"more than {MOST_LINES:,} lines")
    fields: dict[str, object] = {}
    if markdown := suffix in _MARKDOWN:
        if not (parsed := front_matter.parse(text)).fault:  # a broken one may hold prose
            fields, text = parsed.fields, parsed.body
        text = obsidian.visible(text)
    # Cleaned whole, since a private passage or a key can span a heading.
    text = clean(text)
    if properties.says_nothing(text):
        text = f"{text}\n{properties.text_of(fields)}"
    labels = properties.names_of(path.name, fields), properties.tags_of(fields), properties.links_of(fields)
    return Document(sections_of(text, markdown=has_headings), *labels, markdown)


def is_memory_index(path: Path) -> bool:
    """Whether a file only lists an agent's memories. Older releases kept the memories themselves there."""
    if path.name == MEMORY_INDEX:
        with suppress(OSError, ValueError):
            return all(map(_INDEX_LINE.fullmatch, decode_text(files.read_at_most(path, LARGEST_DOCUMENT)).splitlines()))
    return False


def _why_left_out(root: Path, path: str, entry: os.DirEntry[str]) -> str:
    if original := copy_names.conflicts_with(path):
        return copy_names.unread_conflict(original)
    for original in copy_names.possible_originals(path):
        with suppress(OSError):
            if filecmp.cmp(root / original, entry.path, shallow=False):
                return copy_names.unread_twin(original)
    if entry.is_symlink():
        try:
            entry.stat()
        except OSError as error:
            return files.why_unread(entry.path, error)
    return ""
