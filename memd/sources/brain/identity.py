"""The assignment of ids to note files, so that a note keeps its id through edits and moves."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

from memd.core.model import Problem, digest
from memd.sources.brain.entries import is_own
from memd.sources.brain.json_files import members
from memd.sources.brain.note_conflicts import ConflictedFile
from memd.sources.brain.note_files import ARCHIVE, NoteFile

_PLAIN = "note_"


def plain_id(*identity: str) -> str:
    """The id of a file that states none. It comes from the path, so a later file there gets the same one."""
    return _PLAIN + digest(*identity)[:12]


def is_plain_id(note_id: str) -> bool:
    return note_id.startswith(_PLAIN)


class LastLocation(Protocol):
    """Where a note was last seen. It lets a plain file keep its id when it moves."""

    @property
    def path(self) -> str: ...
    @property
    def digest(self) -> str: ...
    @property
    def ours(self) -> bool: ...


class Identities:
    """The assigner of ids to a folder's files. It notes the ids that several files claim."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._stated: dict[str, tuple[NoteFile, str]] = {}  # by path, the id that a file states
        self.doubled: set[str] = set()  # the ids that several files have

    def assign(
        self,
        files: dict[str, NoteFile],
        entries: dict[str, Any],
        archived: dict[str, Any],
        known: Mapping[str, LastLocation],
        problems: list[Problem],
    ) -> dict[str, NoteFile]:
        """The files by id."""
        before, self._stated, self.doubled = self._stated, {}, set()
        named, unnamed = [], []
        for path, file in files.items():
            stated = before.get(path)
            self._stated[path] = stated = stated if stated and stated[0] is file else (file, file.brain_id)
            if isinstance(file, ConflictedFile) and file.holds_several_notes:
                named += [(side, side.brain_id) for side in file.sides if side.brain_id]
                unnamed += [side for side in file.sides if not side.brain_id][:1]
            elif stated[1]:
                named.append(stated)
            else:
                unnamed.append(file)
        by_id = {note_id: file for file, note_id in named}
        if not unnamed and len(by_id) == len(named):
            return by_id
        listed, by_id = _ids_by_path(entries, archived), {}
        named += [(file, listed[file.path]) for file in unnamed if file.path in listed]

        def rank(file: NoteFile, note_id: str) -> tuple[bool, bool]:
            """Of two files with one id, the archived one counts, then the one that the index names."""
            # Git puts a copy of a new note in an archived one's place when it takes the one for the other, renamed.
            at = members(entries, note_id).get("path")
            if file.archived and is_own(file) and at and note_id not in archived and file.path != f"{ARCHIVE}/{at}":
                return True, True
            return not file.archived, file.path not in listed

        for file, note_id in sorted(named, key=lambda pair: rank(*pair)):
            if by_id.setdefault(note_id, file) is not file:
                self.doubled.add(note_id)
                cause = f"not read: it has the same id as {by_id[note_id].path}"
                problems.append(Problem(str(self._root / file.path), cause))
        unnamed.sort(key=lambda file: not file.archived)
        _name_plain_files([file for file in unnamed if file.path not in listed], files, known, by_id)
        return by_id


def _ids_by_path(entries: dict[str, Any], archived: dict[str, Any]) -> dict[str, str]:
    """The indexes' ids by path. An archived note has left its old path, and a file found there now is another note."""
    live = {str(members(entries, note_id).get("path")): note_id for note_id in entries}
    places = ((members(archived, note_id), note_id) for note_id in archived)
    return {str(at.get("archived_path") or f"{ARCHIVE}/{at.get('path')}"): note_id for at, note_id in places} | live


def _name_plain_files(
    unnamed: list[NoteFile], files: dict[str, NoteFile], known: Mapping[str, LastLocation], by_id: dict[str, NoteFile]
) -> None:
    free = {note_id: seen for note_id, seen in known.items() if note_id not in by_id}
    at_path = {seen.path: note_id for note_id, seen in free.items()}
    moved = {seen.digest: note_id for note_id, seen in free.items() if seen.path not in files}
    for file in unnamed:
        note_id = at_path.get(file.path) or moved.pop(file.digest, None)
        if not note_id:
            note_id = plain_id(file.path)
            while note_id in known or note_id in by_id:
                note_id = plain_id(note_id)
        by_id[note_id] = file
