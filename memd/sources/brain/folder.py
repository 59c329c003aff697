"""One look at a Brain folder: which notes exist, under which ids, and which Brain keeps hidden."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from memd.core.model import Note, Problem, digest
from memd.core.wording import counted
from memd.sources import loose
from memd.sources.brain.json_files import JsonFile, items, members
from memd.sources.brain.note_fields import Consent, consent_in, note_from, withheld
from memd.sources.brain.note_files import ARCHIVE, NoteFile, NoteFiles


class Whereabouts(NamedTuple):
    """Where a note was last seen. It lets a plain file keep its id when it moves."""

    path: str
    digest: str
    ours: bool


@dataclass
class Survey:
    notes: dict[str, Note] = field(default_factory=dict)
    files: dict[str, NoteFile] = field(default_factory=dict)  # by id, withheld ones too
    erased: set[str] = field(default_factory=set)
    lost_entries: list[str] = field(default_factory=list)  # ours, but missing from Brain's index
    problems: list[Problem] = field(default_factory=list)


class _Made(NamedTuple):
    file: NoteFile
    entry: object
    note: Note | None
    faults: list[str]


class BrainFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.index = JsonFile(root / "index.json")
        self.archive_index = JsonFile(root / ARCHIVE / "index.json")
        self.erasures = JsonFile(root / "_erased.json")
        self.associations = JsonFile(root / "associations.json")
        self.contexts = JsonFile(root / "contexts.json", (dict, list))
        self.config = JsonFile(root / "config.json")
        self.files = NoteFiles(root)
        self.consent = Consent()
        self._made: dict[str, _Made] = {}

    def survey(self, known: Mapping[str, Whereabouts]) -> Survey:
        found = Survey()
        # Files first: Brain writes a file before its entry, and the entry may restrict it.
        files = self.files.scan(found.problems)
        has_index = self.index.read() is not None
        entries = members(self.index.read(), "memories")
        archived = members(self.archive_index.read(), "memories")
        found.erased = {loose.text(item.get("erased_id")) for item in items(self.erasures.read(), "erasures")}
        if (consent := consent_in(self.config.read())) != self.consent:
            self.consent, self._made = consent, {}

        made, unvouched = {}, 0
        for note_id, file in self._identify(files, _ids_by_path(entries, archived), known, found.problems).items():
            found.files[note_id] = file
            if note_id in found.erased:
                continue
            shelved = file.archived or note_id in archived
            if file.brain_id and not shelved and note_id not in entries:
                if note_id in known and known[note_id].ours:
                    found.lost_entries.append(note_id)
                elif self.index.fault:  # it may hold what restricts the note
                    unvouched += 1
                    continue
                elif has_index:
                    cause = "not recalled: index.json doesn't list it; remove its id line to make it a note"
                    found.problems.append(Problem(str(self.root / file.path), cause))
                    continue
            made[note_id] = self._make(note_id, file, entries.get(note_id) or archived.get(note_id))
            _, _, note, faults = made[note_id]
            if note:
                found.notes[note_id] = replace(note, archived=True) if shelved and not note.archived else note
                found.problems += [Problem(str(self.root / file.path), fault) for fault in faults]
        if unvouched:
            cause = f"until it is mended, recall leaves out {counted(unvouched, 'note')} of Brain's"
            found.problems.append(Problem(str(self.index.path), cause))
        self._made = made
        return found

    def json_problems(self) -> list[Problem]:
        files = self.index, self.archive_index, self.erasures, self.associations, self.contexts, self.config
        return [Problem(str(file.path), file.fault) for file in files if file.fault]

    def _make(self, note_id: str, file: NoteFile, entry: object) -> _Made:
        before = self._made.get(note_id)
        if before and before.file is file and before.entry == entry:
            return before
        if withheld(file, loose.mapping(entry), self.consent):
            return _Made(file, entry, None, [])
        note, faults = note_from(note_id, file, loose.mapping(entry))
        return _Made(file, entry, note if note.text else None, faults)

    def _identify(
        self,
        files: dict[str, NoteFile],
        listed: Mapping[str, str],
        known: Mapping[str, Whereabouts],
        problems: list[Problem],
    ) -> dict[str, NoteFile]:
        by_id: dict[str, NoteFile] = {}
        unnamed = []
        # Of two files with one id, the archived one counts, then the one that the index names.
        for file in sorted(files.values(), key=lambda file: (not file.archived, file.path not in listed)):
            note_id = file.brain_id or listed.get(file.path)
            if not note_id:
                unnamed.append(file)
            elif note_id not in by_id:
                by_id[note_id] = file
            else:
                cause = f"not read: it has the same id as {by_id[note_id].path}"
                problems.append(Problem(str(self.root / file.path), cause))
        if unnamed:
            _name_plain_files(unnamed, files, known, by_id)
        return by_id


def _ids_by_path(entries: dict[str, Any], archived: dict[str, Any]) -> dict[str, str]:
    """An archived note has left its old path, and a file found there now is another note."""
    live = {str(members(entries, note_id).get("path")): note_id for note_id in entries}
    places = ((members(archived, note_id), note_id) for note_id in archived)
    return {str(at.get("archived_path") or f"{ARCHIVE}/{at.get('path')}"): note_id for at, note_id in places} | live


def _name_plain_files(
    unnamed: list[NoteFile],
    files: dict[str, NoteFile],
    known: Mapping[str, Whereabouts],
    by_id: dict[str, NoteFile],
) -> None:
    free = {note_id: seen for note_id, seen in known.items() if note_id not in by_id}
    at_path = {seen.path: note_id for note_id, seen in free.items()}
    moved = {seen.digest: note_id for note_id, seen in free.items() if seen.path not in files}
    for file in unnamed:
        note_id = at_path.get(file.path) or moved.pop(file.digest, None)
        if not note_id:
            note_id = f"note_{digest(file.path)[:12]}"
            while note_id in known or note_id in by_id:
                note_id = f"note_{digest(note_id)[:12]}"
        by_id[note_id] = file
