"""The reader of a Brain folder: which notes exist, under which ids, and which Brain keeps hidden."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from memd.core.model import Note, Problem
from memd.core.text.formatting import counted
from memd.sources import coerce
from memd.sources.brain.entries import is_behind, is_own, without_mirrored
from memd.sources.brain.identity import Identities, LastLocation
from memd.sources.brain.json_files import JsonFile, items, members
from memd.sources.brain.note_fields import Consent, consent_in, note_from, withheld
from memd.sources.brain.note_files import ARCHIVE, NoteFile
from memd.sources.brain.scanning import NoteScanner
from memd.sources.brain.vault_notes import as_in_obsidian
from memd.sources.vaults import Layout, Rules

_UNLISTED = "not recalled: index.json doesn't list it; run `memd restore {}`, or remove its id line to make it a note"
_ERASED = "not recalled: it was purged; delete the file, or remove its id line to make it a new note"


@dataclass
class Survey:
    """The result of reading the folder: its notes, its problems, and what the indexes have wrong."""

    notes: dict[str, Note] = field(default_factory=dict)
    files: dict[str, NoteFile] = field(default_factory=dict)  # by id, withheld ones too
    erased: set[str] = field(default_factory=set)
    unlisted: set[str] = field(default_factory=set)  # Brain's, and hidden because its index lacks them
    to_list: set[str] = field(default_factory=set)  # live, and the indexes say otherwise or are behind
    to_archive: set[str] = field(default_factory=set)  # in the archive, and the indexes say otherwise
    problems: list[Problem] = field(default_factory=list)


class _CachedNote(NamedTuple):
    """A parsed note, cached for as long as its file and index entry stay the same."""

    file: NoteFile
    entry: object
    note: Note | None
    faults: list[str]
    behind: bool
    ordinary: bool = False  # a live note with a sound entry, and nothing to report


class BrainFolder:
    """One Brain folder: its note files and JSON files, each read again only when it changes."""

    def __init__(self, root: Path, rules: Rules | None = None) -> None:
        self.root = root
        self.index = JsonFile(root / "index.json")
        self.archive_index = JsonFile(root / ARCHIVE / "index.json")
        self.erasures = JsonFile(root / "_erased.json", keeps_both=True)
        self.associations = JsonFile(root / "associations.json", keeps_both=True)
        self.contexts = JsonFile(root / "contexts.json", (dict, list), keeps_both=True)
        self.config = JsonFile(root / "config.json")
        self.files = NoteScanner(root, rules or Rules())
        self.consent = Consent()
        self.settled: tuple[object, dict[str, Any]] | None = None  # what the last pass left nothing to do for
        self._read = (self.index, self.archive_index, self.erasures, self.associations, self.contexts, self.config)
        self._others: dict[str, JsonFile] = {}
        self._identities = Identities(root)
        self._made: dict[str, _CachedNote] = {}
        self._made_under = Layout()
        self._index_at_last_look = -1

    def look(self, *, own_writes: bool = False) -> object:
        """Read what has changed, and return something that is equal for as long as nothing does.

        With `own_writes`, note files that memd didn't write wait for the next look, unless the index has changed too.
        """
        self.index.read()
        if own_writes and self.index.outside_changes == self._index_at_last_look:
            self.files.look_at_written()
        else:
            self.files.look()  # files first: Brain writes a file before its entry, and the entry may restrict it
        names = ("pinned.json", "review-queue.json", *self.files.stats.meta_files)
        self._others = {name: self._others.get(name) or JsonFile(self.root / name) for name in names}
        for file in (*self.mergeable_files(), self.config):
            file.read()
        self._index_at_last_look = self.index.outside_changes
        return self.sight()

    def sight(self) -> object:
        """What `look` would return if only memd had written since the last one."""
        notes = self.files.found, self.files.problems, self.files.layout, self.files.layout_problems
        return notes, [file.state for file in (*self.mergeable_files(), self.config)], self.obstacle()

    @property
    def index_is_as_seen(self) -> bool:
        """Whether the index, as last read, is sound and has had no other writer since the last look."""
        content, fault, conflicted = self.index.state
        return self.index.outside_changes == self._index_at_last_look and bool(content) and not (fault or conflicted)

    def ordinary_note(self, file: NoteFile) -> Note | None:
        """The note that a survey would make of a file that was just listed, unless there is more to say about it."""
        entry = members(self.index.state[0], "memories").get(file.brain_id)
        one = self._make(file.brain_id, file, entry)
        if entry is None or one.faults or one.behind or file.archived or self.files.layout != self._made_under:
            return None
        self._made[file.brain_id] = one._replace(ordinary=True)
        return one.note

    def mergeable_files(self) -> list[JsonFile]:
        """The JSON files that programs write, and that nobody should have to merge by hand."""
        return [*(file for file in self._read if file is not self.config), *self._others.values()]

    def obstacle(self) -> str:
        """Why there can be no folder, if so."""
        if self.root.is_dir():
            return ""
        place = next(path for path in (self.root, *self.root.parents) if os.path.lexists(path))
        if place.is_dir():
            return ""
        what = "is a file, not a folder" if place.exists() else f"is a link to {os.readlink(place)}, which is missing"
        return what if place == self.root else f"lies in {place}, and that {what}"

    def survey(self, known: Mapping[str, LastLocation], *, looked: bool = False) -> Survey:
        if not looked:
            self.look()
        found = Survey(problems=self.files.problems + self.files.layout_problems)
        has_index = (index := self.index.read()) is not None
        entries, archived = members(index, "memories"), members(self.archive_index.read(), "memories")
        found.erased = {coerce.text(item.get("erased_id")) for item in items(self.erasures.read(), "erasures")}
        if (consent := consent_in(self.config.read())) != self.consent or self.files.layout != self._made_under:
            self.consent, self._made_under, self._made = consent, self.files.layout, {}

        made, unvouched = {}, 0
        found.files = self._identities.assign(self.files.found, entries, archived, known, found.problems)
        for note_id, file in found.files.items():
            if note_id in found.erased:
                found.problems.append(Problem(str(self.root / file.path), _ERASED))
                continue
            before, entry = self._made.get(note_id), entries.get(note_id)
            same = before and before.file is file and (before.entry is entry or before.entry == entry)
            if before and same and before.ordinary and before.note and note_id not in archived:
                made[note_id] = before if before.entry is entry else before._replace(entry=entry)
                found.notes[note_id] = before.note
                continue
            shelved = file.archived or (note_id in archived and not _was_restored(file, entry, archived[note_id]))
            if file.brain_id and not shelved and note_id not in entries:
                if self._lost_its_entry(note_id, file, known) or note_id in archived:
                    if has_index or (note_id in known and known[note_id].ours):
                        found.to_list.add(note_id)
                elif self.index.fault:  # it may hold what restricts the note
                    unvouched += 1
                    continue
                elif has_index:
                    found.unlisted.add(note_id)
                    found.problems.append(Problem(str(self.root / file.path), _UNLISTED.format(note_id)))
                    continue
            one = self._make(note_id, file, entry or archived.get(note_id) or self.index.disputed.get(note_id))
            sound = self._check_entries(found, note_id, one, entry, note_id in archived, shelved)
            made[note_id] = one._replace(ordinary=sound and not (shelved or one.faults))
            if one.note:
                found.notes[note_id] = replace(one.note, archived=True) if shelved > one.note.archived else one.note
                found.problems += [Problem(str(self.root / file.path), fault) for fault in one.faults]
        if unvouched:
            cause = f"until it is mended, recall leaves out {counted(unvouched, 'note')} of Brain's"
            found.problems.append(Problem(str(self.index.path), cause))
        self._made = made
        return found

    def json_problems(self) -> list[Problem]:
        problems = [Problem(str(file.path), file.fault) for file in self._read if file.fault]
        return problems + [Problem(str(self.config.path), "it holds a merge conflict")] * self.config.conflicted

    def _lost_its_entry(self, note_id: str, file: NoteFile, known: Mapping[str, LastLocation]) -> bool:
        """Whether a file that the index lacks has lost its entry, rather than been dropped from it."""
        ours = note_id in known and known[note_id].ours
        return ours or note_id in self.index.disputed or (is_own(file) and not self.index.fault)

    def _check_entries(
        self, found: Survey, note_id: str, one: _CachedNote, entry: Any, listed: bool, shelved: bool
    ) -> bool:
        """Check a note's index entries, and return whether there is nothing to repair.

        `listed` is for the archive's index.
        """
        file = one.file
        if file.archived:
            if file.brain_id and (entry or not listed) and note_id not in self._identities.doubled:
                found.to_archive.add(note_id)
        elif not shelved:
            watched = isinstance(entry, dict) and (is_own(file) or note_id in self.index.disputed)
            astray = watched and (entry.get("path") != file.path or not {"strength", "decay_rate"} <= entry.keys())
            if listed or astray or one.behind:
                found.to_list.add(note_id)
        return note_id not in found.to_list and (entry is not None or not file.brain_id)

    def _make(self, note_id: str, file: NoteFile, entry: object) -> _CachedNote:
        before = self._made.get(note_id)
        if before and before.file is file and before.entry == entry:
            return before
        fields = coerce.mapping(entry)
        behind = is_behind(fields, file)
        layout = self.files.layout
        use = layout.use_of(file.live_path, handwritten=file.handwritten)
        if use == "excluded" or withheld(file, fields, self.consent):
            return _CachedNote(file, entry, None, [], behind)
        note, faults = note_from(note_id, file, without_mirrored(fields) if behind else fields)
        note = as_in_obsidian(note, file, in_vault=layout.vault_of(file.live_path) is not None)
        if use == "on-request":
            note = replace(note, on_request=True)
        return _CachedNote(file, entry, note if note.text else None, faults, behind)


def _was_restored(file: NoteFile, entry: object, archive_entry: object) -> bool:
    """Whether a file outside the archive, which the archive's index lists, was restored.

    Brain's own sync leaves such files behind. memd always moves a file, so there its place decides.
    """
    archived_by_memd = not file.brain_id or is_own(file) or "decay_rate" in coerce.mapping(archive_entry)
    return bool(coerce.mapping(archive_entry).get("archived_path")) and (archived_by_memd or entry is not None)
