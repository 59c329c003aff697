"""Incremental scanning of a folder of notes, reading through the markers of a merge."""

import os
from pathlib import Path

from memd import disk
from memd.core.model import Problem
from memd.core.text.decoding import decode_text
from memd.sources import copy_names
from memd.sources.brain import conflict_markers
from memd.sources.brain.file_stats import FileStats, stat_files
from memd.sources.brain.note_conflicts import read_conflict
from memd.sources.brain.note_files import LARGEST_NOTE, NoteFile, NoteFiles
from memd.sources.vaults import Rules, read_layout

_RETRY_EVERY = 10  # looks, for a file that could not be read and hasn't changed
_FEW = 50  # files


class NoteScanner(NoteFiles):
    """The current note files of a folder, kept up to date by reading only what changed."""

    def __init__(self, root: Path, rules: Rules) -> None:
        super().__init__(root)
        self._rules = rules
        self.layout_problems: list[Problem] = []
        self.found: dict[str, NoteFile] = {}  # a new object only when something has changed
        self.problems: list[Problem] = []
        self.written: set[str] = set()  # by memd, since the last look
        self.stats = FileStats()
        self._unread: list[Problem] = []
        self._looks = 0

    def look(self) -> None:
        """Ask every file for its times, and read only those that differ."""
        self._looks += 1
        stats = stat_files(self._root)
        changed = stats.changed_since(self.stats)
        self.layout_problems = []
        if (layout := read_layout(self._root, self._rules, stats.vaults, self.layout_problems)) != self.layout:
            self.layout, self._known, changed = layout, {}, None  # it decides what is a comment
        retry = self._unread and self._looks % _RETRY_EVERY == 0
        same_files = changed is not None and changed <= self._known.keys() <= stats.notes.keys()
        if retry or not same_files or not self._read_only(self.written.union(changed or ())):
            problems: list[Problem] = []
            self._publish(self.scan(problems), problems)
        self.stats = stats
        self.written.clear()

    def look_at_written(self) -> None:
        """Read only the files that memd has just written. The next look covers the rest."""
        if not self._read_only(self.written):
            self.look()
        self.written.clear()

    def read_new(self, path: str) -> bool:
        """Read the one file that memd has written. False if that may have changed what is found of any other."""
        if self.written != {path} or copy_names.originals(path) or not self._read_only(self.written):
            return False
        self.written.clear()
        return True

    def _read_only(self, paths: set[str]) -> bool:
        """Read just these paths. False if it takes a scan after all."""
        if len(paths) > _FEW:
            return False
        for path in paths:
            location = os.path.join(self._root, path)
            try:
                self._known[path] = self._read(path, location, os.stat(location))
            except (OSError, ValueError):
                return False
        read = {path: self._known[path][1] for path in paths}
        if any(self.found.get(path) is not file for path, file in read.items()):
            if self.problems == self._unread and not self._compared and not any(map(copy_names.originals, paths)):
                self.found = self.found | read
            else:
                problems = list(self._unread)
                every = {path: file for path, (_, file) in self._known.items()}
                self._publish(self._without_copies(every, problems), problems)
        return True

    def _publish(self, found: dict[str, NoteFile], problems: list[Problem]) -> None:
        if found != self.found or problems != self.problems:
            self.found, self.problems = found, problems

    def _without_copies(self, found: dict[str, NoteFile], problems: list[Problem]) -> dict[str, NoteFile]:
        self._unread = list(problems)
        return super()._without_copies(found, problems)

    def _read(self, path: str, location: str, status: os.stat_result) -> tuple[disk.Signature | None, NoteFile]:
        signature, file = super()._read(path, location, status)
        if path not in self._known or self._known[path][1] is not file:
            with open(location, "rb", buffering=0) as opened:
                data = opened.read(min(status.st_size, LARGEST_NOTE))
            if conflict_markers.OPENING in data:
                file = read_conflict(file, decode_text(data), self.layout)
        return signature, file
