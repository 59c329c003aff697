"""The Markdown files of a Brain folder. A file is read again only when it changes."""

import os
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from memd import disk
from memd.core.model import Problem, digest
from memd.core.text import obsidian
from memd.core.text.decoding import decode_text
from memd.core.text.sanitize import clean, was_masked
from memd.sources import coerce, copy_names, files
from memd.sources.brain import front_matter
from memd.sources.brain.memory_paths import is_memory_file
from memd.sources.vaults import Layout

ARCHIVE = "_archived"
LARGEST_NOTE = 2_000_000  # bytes
VERBATIM = "verbatim"  # the field which says that the markers in a text are part of it
_NOT_NOTES = {"_skills", "node_modules", "_expertise.md"}
_SHARED_WORDS_OF_A_COPY = 0.6

_Likeness = Literal["nothing new", "close", "different"]


def is_note_path(path: str) -> bool:
    if path.lower().endswith((".md", ".markdown")):
        return True
    in_memories = is_memory_file(path.removeprefix(f"{ARCHIVE}/"))
    return in_memories and not (copy_names.is_scratch(path) or path.endswith("/_meta.json"))


class NoteFile(Struct, frozen=True):
    """One Markdown file, parsed and cleaned."""

    path: str  # relative to the folder
    fields: dict[str, object]
    body: str  # cleaned; the file itself keeps what its author wrote
    digest: str
    modified: float
    fault: str
    masked: bool

    @property
    def archived(self) -> bool:
        return self.path.startswith(f"{ARCHIVE}/")

    @property
    def brain_id(self) -> str:
        """Its id, if it is one of Brain's memories. Other tools put an `id` in front matter too."""
        given = coerce.text(self.fields.get("id"))
        return given if given.startswith("mem_") or "cognitive_type" in self.fields else ""

    @property
    def live_path(self) -> str:
        return self.path.removeprefix(f"{ARCHIVE}/")

    @property
    def handwritten(self) -> bool:
        """Whether it is a person's file, and not one that an agent saved."""
        return not (self.brain_id or is_memory_file(self.live_path))


def with_text(file: NoteFile, text: str, layout: Layout) -> NoteFile:
    """`file` with the fields and the cleaned body of `text`. In what an agent saved, %% is text, except in a vault."""
    fields, body, fault = front_matter.parse(text)
    file = replace(file, fields=fields, fault=fault)
    commented = file.handwritten or (layout.vault_of(file.live_path) and not coerce.flag(fields.get(VERBATIM)))
    cleaned = clean(obsidian.visible(body) if commented else obsidian.without_inline_data(body))
    return replace(file, body=cleaned, masked=was_masked(body, cleaned))


class NoteFiles:
    """A cache of the folder's parsed note files, which leaves out the copies that sync tools make."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.layout = Layout()
        self._known: dict[str, tuple[disk.Signature | None, NoteFile]] = {}
        self._compared: dict[tuple[str, str], _Likeness] = {}

    def scan(self, problems: list[Problem]) -> dict[str, NoteFile]:
        """Every note file by path. An unchanged file comes back as the same object."""
        found = {}
        for path, entry in files.walk(self._root, problems, _is_left_out):
            if not is_note_path(path):
                if path.endswith(".json") and (original := copy_names.conflicts_with(path)):
                    problems.append(Problem(entry.path, copy_names.unread_conflict(original)))
                elif path != "sessions":
                    problems += files.unfollowed_link(entry)
                continue
            try:
                found[path] = self._read(path, entry.path, entry.stat())
            except (OSError, ValueError) as error:
                if os.path.lexists(entry.path):  # else it went since it was listed
                    problems.append(Problem(entry.path, files.why_unread(entry.path, error)))
        self._known = found
        return self._without_copies({path: file for path, (_, file) in found.items()}, problems)

    def shown(self, path: str, text: str) -> str:
        """The text of one of the memory tool's files, without image data and, in a vault, without comments."""
        return obsidian.visible(text) if self.layout.vault_of(path) else obsidian.without_inline_data(text)

    def with_copies(self) -> list[NoteFile]:
        """All that the last scan read."""
        return [file for _, file in self._known.values()]

    def _read(self, path: str, location: str, status: os.stat_result) -> tuple[disk.Signature | None, NoteFile]:
        signature = disk.signature(status)
        known_signature, known = self._known.get(path, (None, None))
        if known and signature and signature == known_signature:
            return signature, known
        text = decode_text(files.read_at_most(location, LARGEST_NOTE))
        if known and known.digest == digest(text):
            return signature, known
        if "\0" in text:
            raise ValueError("not a text file: it holds NUL bytes")
        # A file that was only archived or restored needn't be parsed and cleaned again.
        other_side = path.removeprefix(f"{ARCHIVE}/") if path.startswith(f"{ARCHIVE}/") else f"{ARCHIVE}/{path}"
        if type(moved := self._known.get(other_side, (None, None))[1]) is NoteFile and moved.digest == digest(text):
            return signature, replace(moved, path=path, modified=max(0, status.st_mtime))
        unread = NoteFile(path, {}, "", digest(text), max(0, status.st_mtime), "", masked=False)
        return signature, with_text(unread, text, self.layout)

    def _without_copies(self, found: dict[str, NoteFile], problems: list[Problem]) -> dict[str, NoteFile]:
        """The files that aren't copies.

        Where only the content tells that a file is a copy, one with words of its own stays a note.
        """
        notes, twins = {}, {}
        compared, self._compared = self._compared, {}
        for path, file in found.items():
            if not (names := copy_names.originals(path)):
                notes[path] = file
                continue
            certain = copy_names.conflicts_with(path)
            original = next((found[at] for name in names for at in (name, f"{ARCHIVE}/{name}") if at in found), None)
            likeness: _Likeness = "different"
            if original:
                pair = (file.digest, original.digest)
                likeness = self._compared[pair] = compared.get(pair) or _likeness(file, original)
            cause = ""
            if original and file.brain_id and not certain:
                twins[path] = file  # ids tell these apart, and of two files with one id the first counts
            elif original and likeness == "nothing new":
                cause = copy_names.unread_twin(original.path)
            elif certain:
                cause = copy_names.unread_conflict(certain)
            else:
                notes[path] = file
                if original and likeness == "close":
                    cause = f"it looks like an edited copy of {original.path}, and both are read; merge or rename it"
            if cause:
                problems.append(Problem(str(self._root / path), cause))
        return notes | twins


def _is_left_out(name: str) -> bool:
    return name.startswith((".", "~$")) or name in _NOT_NOTES


def has_no_other_fields(copy: NoteFile, original: NoteFile) -> bool:
    return all(original.fields.get(key) == value for key, value in copy.fields.items())


def is_close(copy: NoteFile, original: NoteFile) -> bool:
    one, other = set(copy.body.split()), set(original.body.split())
    return len(one & other) >= _SHARED_WORDS_OF_A_COPY * max(len(one), len(other)) > 0


def _likeness(copy: NoteFile, original: NoteFile) -> _Likeness:
    same_lines = not copy.masked and set(copy.body.split("\n")) <= {"", *original.body.split("\n")}
    if copy.digest == original.digest or (same_lines and has_no_other_fields(copy, original)):
        return "nothing new"
    return "close" if is_close(copy, original) else "different"
