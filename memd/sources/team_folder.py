"""A repository's `.memd` folder. Whoever can commit decides what lies there, so no link in it is followed."""

import os
import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memd import disk
from memd.core.errors import MemdError
from memd.core.model import Problem
from memd.core.text import obsidian
from memd.core.text.decoding import decode_text
from memd.core.text.formatting import shorten, title_of
from memd.core.text.sanitize import clean
from memd.sources import coerce, files
from memd.sources.brain import front_matter

FOLDER = ".memd"
LARGEST_TEAM_NOTE = 200_000  # bytes
MOST_TEAM_NOTES = 5000
_LINK = "a symbolic link, which memd doesn't follow in a repository"
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)


class TeamFile(NamedTuple):
    """What is read of a team note. Every other field of its front matter is ignored."""

    shared_id: str  # the id that its author's record has; only ever compared
    title: str
    text: str


def find(folder: Path, problems: list[Problem]) -> list[Path]:
    if folder.is_symlink():
        problems.append(Problem(str(folder), f"not read: {_LINK}"))
        return []
    found = []
    entries = files.walk(folder, problems, lambda name: name.startswith("."))
    notes = (entry for path, entry in entries if entry.is_symlink() or path.lower().endswith((".md", ".markdown")))
    for entry in islice(notes, MOST_TEAM_NOTES):
        if entry.is_symlink():
            problems.append(Problem(entry.path, f"not read: {_LINK}"))
        else:
            found.append(Path(entry.path))
    if next(notes, None):
        problems.append(Problem(str(folder), f"only its first {MOST_TEAM_NOTES:,} notes are read"))
    return found


def read(path: Path) -> TeamFile:
    """A file's cleaned title and text. Raises OSError, or ValueError with the cause."""
    text = decode_text(files.read_at_most(path, LARGEST_TEAM_NOTE))
    if "\0" in text:
        raise ValueError("not a text file: it holds NUL bytes")
    if _CONFLICT.search(text) and "\n>>>>>>> " in text:
        raise ValueError("it has a merge conflict")
    return parse(text)


def parse(text: str) -> TeamFile:
    parsed = front_matter.parse(text)
    fields = coerce.mapping(parsed.fields)
    # As in the Brain folder, %% is text in what memd wrote, and a comment in a person's file.
    body = clean(parsed.body if fields.get("id") else obsidian.visible(parsed.body))
    title = shorten(clean(coerce.text(fields.get("title"))), 200) or title_of(body)
    return TeamFile(coerce.text(fields.get("id")), title, body)


def render(note: TeamFile) -> str:
    text = front_matter.render({"id": note.shared_id, "title": note.title}, note.text)
    if len(text.encode()) > LARGEST_TEAM_NOTE:
        raise MemdError("too_large", f"a team note holds at most {LARGEST_TEAM_NOTE:,} bytes")
    return text


def refuse_detour(folder: Path, path: Path) -> None:
    """Raise unless writing `path` would write a plain file inside `folder`."""
    for step in (path, *path.parents):
        if step.is_relative_to(folder) and step.is_symlink():
            raise MemdError("conflict", f"nothing was written: {step} is {_LINK}")
    if os.path.lexists(folder) and not folder.is_dir():
        raise MemdError("conflict", f"nothing was written: {folder} is not a folder")


def write(folder: Path, path: Path, text: str) -> None:
    refuse_detour(folder, path)
    folder.mkdir(exist_ok=True)
    disk.sweep_drafts(folder)  # one that a crash left could be committed
    disk.write_atomically(path, text.encode(), 0o644)
    disk.sync(folder.parent)
