"""Find and read the Markdown files of a Brain folder. A file is read again only when it changes."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from memd import disk
from memd.core.cleaning import clean, storable
from memd.core.encodings import decode_text
from memd.core.model import Problem, digest
from memd.sources import loose
from memd.sources.brain import front_matter
from memd.sources.brain.memory_paths import is_memory_file

ARCHIVE = "_archived"
LARGEST_NOTE = 2_000_000  # bytes
_NOT_NOTES = {"_skills", "node_modules", "_expertise.md"}
_SCRATCH_FILE = re.compile(r"(?:[~#]|\.tmp(?:\.\w+)?|\.sw[a-p]|\.bak|\.orig|/_meta\.json)$")
_CONFLICT_COPY = re.compile(
    r"\.sync-conflict-|conflicted copy|[(\[]conflict|_(?:BACKUP|BASE|LOCAL|REMOTE)_\d+\.", re.IGNORECASE
)


def is_note_path(path: str) -> bool:
    if path.lower().endswith((".md", ".markdown")):
        return True
    return is_memory_file(path.removeprefix(f"{ARCHIVE}/")) and not _SCRATCH_FILE.search(path)


class NoteFile(Struct, frozen=True):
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
        given = loose.text(self.fields.get("id"))
        return given if given.startswith("mem_") or "cognitive_type" in self.fields else ""


class NoteFiles:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._known: dict[str, tuple[disk.Signature | None, NoteFile]] = {}

    def scan(self, problems: list[Problem]) -> dict[str, NoteFile]:
        """Every note file by path. An unchanged file comes back as the same object."""
        found = {}
        for path, entry in self._walk("", problems):
            try:
                found[path] = self._read(path, entry)
            except FileNotFoundError:
                continue  # a dangling link, or gone since it was listed
            except (OSError, ValueError) as error:
                problems.append(Problem(entry.path, f"not read: {disk.cause(error)}"))
        self._known = found
        return {path: file for path, (_, file) in found.items()}

    def _walk(self, folder: str, problems: list[Problem]) -> Iterator[tuple[str, os.DirEntry[str]]]:
        try:
            with os.scandir(self._root / folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except FileNotFoundError:
            return
        except OSError as error:
            problems.append(Problem(str(self._root / folder), f"not read: {disk.cause(error)}"))
            return
        for entry in entries:
            name = entry.name
            if name.startswith((".", "~$")) or name in _NOT_NOTES:
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from self._walk(f"{folder}{name}/", problems)
            elif not is_note_path(folder + name):
                if entry.is_symlink() and os.path.isdir(entry.path) and folder + name != "sessions":
                    problems.append(Problem(entry.path, "not read: links to folders aren't followed"))
            elif _CONFLICT_COPY.search(name):
                problems.append(Problem(entry.path, "not read: a conflict copy; merge it or rename it"))
            else:
                yield folder + name, entry

    def _read(self, path: str, entry: os.DirEntry[str]) -> tuple[disk.Signature | None, NoteFile]:
        status = entry.stat()
        signature = disk.signature(status)
        known_signature, known = self._known.get(path, (None, None))
        if known and signature and signature == known_signature:
            return signature, known
        if not entry.is_file():
            raise ValueError("not a regular file")
        if status.st_size > LARGEST_NOTE:
            raise ValueError(f"larger than the {LARGEST_NOTE:,} bytes that a note may have")
        text = decode_text(Path(entry.path).read_bytes())
        if known and known.digest == digest(text):
            return signature, known
        if "\0" in text:
            raise ValueError("not a text file")
        fields, body, fault = front_matter.parse(text)
        cleaned, modified = clean(body), max(0, status.st_mtime)
        masked = cleaned != storable(body).strip()
        return signature, NoteFile(path, fields, cleaned, digest(text), modified, fault, masked)
