"""Which project a folder or a name means.

A record carries a label: a project's key, or a plain name as Brain and session files write it.
A name matches every project so named; a key matches one.
"""

import os
import re
import sqlite3
import threading
from collections.abc import Collection, Iterable, Iterator, Set
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from memd.config import Settings, absolute
from memd.core.model import Problem, digest
from memd.core.text.sanitize import storable
from memd.sources.workspace import (
    BIRTH_MARK,
    COMMIT_MARK,
    Workspace,
    birth_marks,
    fingerprints,
    folder_name,
    folder_with_hash,
    former_checkout,
    has_commits,
    in_repository,
    is_checkout,
    key_for,
    likely_checkouts,
    workspace_of,
    worktrees_of,
)
from memd.state.coverage import Coverage
from memd.state.folder_index import FolderIndex, above, is_within
from memd.store import folders
from memd.store.database import Database
from memd.store.folders import Folder

_LOCAL_KEY = re.compile(r"(.+)-[0-9a-f]{8}")


class Project(NamedTuple):
    """One project, with every key and name that its records may carry."""

    label: str  # what its new records carry
    name: str
    keys: frozenset[str]
    names: frozenset[str]  # case-folded
    root: str = ""  # its checkout, if known
    cwd: str = ""


class Projects:
    """The known projects, and what the settings say of each."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._isolated = [Coverage("projects.isolated", entry.strip()) for entry in settings.projects.isolated]
        self._excluded = [Coverage("projects.excluded", entry.strip()) for entry in settings.projects.excluded]
        self._coverages = [*self._isolated, *self._excluded]
        self._excluded_paths = [os.path.realpath(absolute(path)) for path in settings.sources.excluded_paths]
        self._asked_git: set[str] = set()  # so that a git that fails isn't run on every prompt
        self._unsaved: dict[str, Folder] = {}
        self._lock = threading.Lock()
        self._index = FolderIndex()
        self._publish(folders.load(database))
        self._note_covered_folders()

    def resolve(self, project: str | None, cwd: str | None = None, *, record: bool = True) -> Project | None:
        """The project that a key, a name or a folder means.

        With `record`, a new folder is noted. One that a setting covers always is, so that its label tells.
        """
        project = project and project.strip()
        if project and not project.startswith(("/", "~/")):
            return self.named(project)
        folder = os.path.expanduser(storable(project or cwd or ""))
        if not os.path.isabs(folder):  # old transcripts have such paths, and only the name is of use
            name = os.path.basename(os.path.normpath(folder)).strip(".")
            return self.named(name) if name else None
        place = workspace_of(folder)
        found = self._owner(place, record and not self.excludes_path(folder))
        known = {place.root: found} if not self._index.has_key(found.key) else self._index.with_key(found.key)
        return self._project(found.key, found.names[0], known, found)._replace(root=place.tree, cwd=folder)

    def of_transcript(self, cwd: str, remote: str, branch: str) -> Project | None:
        """The project of a transcript's folder. If that is gone, it may have been a worktree of a known one."""
        if not os.path.isabs(cwd := storable(cwd)) or os.path.lexists(cwd) or in_repository(cwd):
            return self.resolve(None, cwd)
        known = self._index.by_root.get(root := workspace_of(cwd).root)
        # What was seen as a project of its own, or is named by a setting, stays so.
        seen = known and (known.fingerprints or known.has_remote)
        if seen or self.excludes_path(cwd) or any(one.names_place(root) for one in self._coverages):
            return self.resolve(None, cwd)
        project = self._former_project(root, remote, branch)
        # A guess never takes it out of a setting's reach.
        covering = self._covering(root, known or Folder("", ()))
        if project is None or not all(project.label in one.keys for one in covering):
            return self.resolve(None, cwd)
        if known and known.key != project.label:  # its records were filed under a key of its own
            with self._lock:
                self._record({root: Folder(project.label, (project.name,), (known.key,), moved_away=True)})
        return project

    def known_folders(self) -> dict[str, Folder]:
        """By root. The database may not have yet what another thread has just recorded."""
        return self._index.by_root.copy()

    def folder_with_hash(self, sha256: str) -> str:
        """The known folder whose path has this hash, or nothing. Those that the settings keep apart count as known."""
        known = (place for root, folder in self.known_folders().items() for place in (root, *folder.places))
        named = (path for one in self._coverages for path in one.paths)
        return folder_with_hash(sha256, (*known, *named, *self._excluded_paths))

    def named(self, label: str) -> Project:
        if known := self._index.with_key(label):
            first = next(iter(known.values()))
            return self._project(first.key, first.names[0], known)
        namesakes = self._project(label, label, self._index.with_name(label))
        return namesakes._replace(names=namesakes.names | {label.casefold()})

    def name(self, label: str) -> str:
        return next((folder.names[0] for folder in self._index.with_key(label).values()), label)

    def belongs(self, label: str, project: Project | None) -> bool:
        return project is not None and self._is_among(label, project.keys, project.names)

    def isolated(self, label: str) -> bool:
        return any(self._is_among(label, one.keys, one.names) for one in self._isolated)

    def confines(self, here: Project | None) -> bool:
        """Whether a caller is in an isolated project."""
        return here is not None and self.isolated(here.label)

    def excluded(self, label: str) -> bool:
        return any(self._is_among(label, one.keys, one.names) for one in self._excluded)

    def excludes_path(self, path: str) -> bool:
        """Whether a path is in one of `sources.excluded_paths`, or in a worktree of a repository there."""
        if not (self._excluded_paths and os.path.isabs(path)):
            return False
        places = [os.path.realpath(path), workspace_of(path).root]
        if not os.path.lexists(path) and not in_repository(path):
            places.append(former_checkout(places[0], ""))
        return any(is_within(place, excluded) for place in places for excluded in self._excluded_paths)

    def records(self, here: Project | None) -> bool:
        """Whether what is said here may be kept."""
        return here is None or not (self.excluded(here.label) or self.excludes_path(here.cwd))

    def namesakes(self, name: str) -> list[str]:
        """The keys of the different projects that have a name."""
        known = self._index.with_name(name).values()
        former = {key for folder in known for key in folder.former_keys}
        return sorted({self.named(folder.key).label for folder in known if folder.key not in former})

    def adopt(self, root: str, folder: Folder) -> None:
        """Note a folder from an export, so that its records' keys have names here."""
        with self._lock:
            if root not in self._index.by_root and folder.names:
                self._record({root: folder})

    def set_apart_at(self, folder: str) -> Project | None:
        """The project of a folder, or of the repository whose removed worktree it is, if isolated or excluded."""
        if not (self._coverages and os.path.isabs(folder)):
            return None
        gone = not os.path.lexists(folder) and not in_repository(folder)
        places = filter(None, (folder, former_checkout(folder, "") if gone else ""))
        found = filter(None, (self.resolve(None, place, record=False) for place in places))
        return next((one for one in found if self.isolated(one.label) or self.excluded(one.label)), None)

    def unmatched(self, labels: Collection[str]) -> list[Problem]:
        """A warning for each entry of the settings that covers no folder, and none of the records' labels."""
        entries = [
            (one.setting, one.entry)
            for one in self._coverages
            if not one.keys and not any(map(os.path.isdir, one.paths))
            if not any(self._is_among(label, one.keys, one.names) for label in labels)
        ]
        entries += [("sources.excluded_paths", path) for path in self._excluded_paths if not os.path.exists(path)]
        advice = "check its spelling, unless that project is still to come"
        return [Problem(setting, f"{entry!r} matches no project so far; {advice}") for setting, entry in entries]

    def _is_among(self, label: str, keys: Set[str], names: Set[str]) -> bool:
        if not label:
            return False
        if label in keys or label.casefold() in names:
            return True
        # A folder's key from another machine says nothing here, except for its name.
        foreign = not self._index.has_key(label) and _LOCAL_KEY.fullmatch(label)
        return bool(foreign and foreign[1].casefold() in names)

    def _project(self, label: str, name: str, known: dict[str, Folder], *also: Folder) -> Project:
        own = (*known.values(), *also)
        keys = {label, *(key for folder in own for key in folder.keys), *self._keys_below(known)}
        names = {name.casefold() for folder in own for name in folder.names}
        return Project(label, name, frozenset(keys), frozenset(names))

    def _keys_below(self, known: dict[str, Folder]) -> Iterator[str]:
        """The projects that count as part of a covered one: wholly inside it, with no setting of their own."""
        inside = {
            inner_root: inner
            for root, folder in known.items()
            if (settings := self._settings_of(folder))
            for place in (root, *folder.places)
            for inner_root, inner in self._index.below(place).items()
            if self._settings_of(inner) == settings
        }
        for inner in inside.values():
            yield from (key for key in inner.keys if self._index.with_key(key).keys() <= inside.keys())

    def _settings_of(self, folder: Folder) -> list[Coverage]:
        return [one for one in self._coverages if folder.key in one.keys]

    def _covering(self, root: str, folder: Folder) -> list[Coverage]:
        """Like `_settings_of`, for a folder that may not be noted yet."""
        return [one for one in self._coverages if one.includes(root, folder)]

    def _note_covered_folders(self) -> None:
        """Look at what the settings cover while it is there, to know it again once it is moved or removed."""
        for one in self._coverages:
            if one.paths and os.path.isdir((place := workspace_of(one.paths[0])).root):
                self._note_places(place.root, self._folder(place, record=True), one.paths)
        for root, folder in self.known_folders().items():
            if self._settings_of(folder) and not folder.moved_away and os.path.isdir(root):
                self._owner(workspace_of(root), record=False)

    def _former_project(self, root: str, remote: str, branch: str) -> Project | None:
        """The project that a folder which is gone most likely belonged to."""
        if remote and self._index.has_key(key_for(remote)):
            return self.named(key_for(remote))
        if remote and self._covering(root, _sketch(place := Workspace(root, remote, root))):
            return self.named(self._folder(place, record=True).key)
        if covered := self._last_covered_at((root, *above(root))):
            return self.named(covered.key)
        if (main := former_checkout(root, branch)) and remote in ("", workspace_of(main).remote):
            return self.resolve(main)
        covered = None if remote else self._last_covered_at(likely_checkouts(root))
        return self.named(covered.key) if covered else None

    def _last_covered_at(self, places: Iterable[str]) -> Folder | None:
        """The covered project that was in one of these places, which is gone now."""
        found = (folder for place in places if not os.path.lexists(place) for folder in self._index.at(place).values())
        return next((folder for folder in found if folder.fingerprints and self._settings_of(folder)), None)

    def _owner(self, place: Workspace, record: bool) -> Folder:
        """The folder whose project a checkout's records are filed under. Those around it are noted on the way.

        A repository inside a covered one is filed under that, as other projects may have the same submodule.
        """
        host: Folder | None = None
        for outer in reversed(above(place.tree)) if record or self._coverages else ():
            if is_checkout(outer):
                if not (host and self._is_part_of(host, workspace_of(outer))):
                    around = self._folder(workspace_of(outer), record)
                    host = around if self._settings_of(around) else None
            elif not host and self._may_be_covered(outer):
                self._folder(workspace_of(outer), record=False)
        if host and self._is_part_of(host, place):
            return host
        if self._coverages and place.root not in self._index.by_root and not os.path.lexists(place.root):
            return self._last_covered_at((place.root, *above(place.root))) or self._folder(place, record)
        return self._folder(place, record)

    def _may_be_covered(self, folder: str) -> bool:
        """Whether a setting names a plain folder, or a covered one was moved there."""
        if not self._coverages or not os.path.isdir(folder):
            return False
        same = (known for mark in birth_marks(folder) for known in self._index.with_mark(mark).values())
        return any(one.names_place(folder) for one in self._coverages) or any(map(self._settings_of, same))

    def _is_part_of(self, host: Folder, place: Workspace) -> bool:
        """Whether a checkout inside a covered repository has no setting of its own."""
        inner = self._index.by_root.get(place.root) or _sketch(place)
        others = (one for one in self._coverages if host.key not in one.keys)
        return not any(one.names_folder(place.root, inner) or inner.key in one.own_keys for one in others)

    def _record(self, changes: dict[str, Folder]) -> None:
        self._publish(changes)
        self._unsaved |= changes
        with suppress(sqlite3.OperationalError):  # on a full disk the prompt is still served, and the next tries again
            with self._database.write() as write:
                for root, folder in self._unsaved.items():
                    folders.save(write, root, folder)
            self._unsaved = {}

    def _publish(self, changes: dict[str, Folder]) -> None:
        for root, folder in changes.items():
            self._index.add(root, folder)
            for one in self._coverages:
                one.notice(root, folder, self._index)

    def _folder(self, place: Workspace, record: bool) -> Folder:
        found = self._index.by_root.get(place.root)
        if not (found and _still_describes(found, place)):
            found = self._new_folder(place, found, record)
        covered = self._coverages and self._covering(place.root, replace(found, places=(place.tree,)))
        if not (record or covered):
            return found
        found = self._with_missing_marks(place, found)
        return self._note_places(place.root, found, (place.tree, *(worktrees_of(place.root) if covered else ())))

    def _new_folder(self, place: Workspace, known: Folder | None, record: bool) -> Folder:
        marks = birth_marks(place.root) if place.remote else tuple(map(storable, fingerprints(place.root)))
        with self._lock:
            latest = self._index.by_root.get(place.root)
            if latest and latest is not known and _still_describes(latest, place):
                return latest  # another thread noted it meanwhile; a second key would orphan the first one's records
            changes = self._with_remote(place, known, marks) if place.remote else self._without_remote(place, marks)
            found = changes[place.root]
            if known and known.key not in found.keys:
                # Another project has taken its path. It is kept, as its records still carry its key.
                displaced = replace(known, moved_away=True, places=_distinct(*known.places, place.root))
                changes = {f"{place.root} ({known.key})": displaced} | changes
            if record or self._covering(place.root, replace(found, places=(*found.places, place.tree))):
                self._record(changes)
        return found

    def _note_places(self, root: str, known: Folder, places: Iterable[str]) -> Folder:
        new = [place for place in map(storable, places) if place != storable(root) and place not in known.places]
        if new or self._unsaved:
            with self._lock:
                known = self._index.by_root.get(root, known)
                self._record({root: (known := replace(known, places=_distinct(*known.places, *new)))})
        return known

    def _with_missing_marks(self, place: Workspace, known: Folder) -> Folder:
        """A folder needs new marks to be recognised after a move if it was made anew, or has had its first commit."""
        marks = born = birth_marks(place.root)
        lacks_it = not known.has_remote and not any(mark.startswith(COMMIT_MARK) for mark in known.fingerprints)
        if lacks_it and place.root not in self._asked_git and has_commits(place.root):
            self._asked_git.add(place.root)
            marks = (*born, *map(storable, fingerprints(place.root)))
        if not set(marks) <= set(known.fingerprints):
            with self._lock:
                known = self._index.by_root.get(place.root, known)
                self._record(
                    {place.root: (known := replace(known, fingerprints=_distinct(*known.fingerprints, *marks)))}
                )
        return known

    def _with_remote(self, place: Workspace, known: Folder | None, marks: tuple[str, ...]) -> dict[str, Folder]:
        new = replace(_sketch(place), fingerprints=marks, places=())
        changes, old = self._moved_here(place.root, marks)
        if not old and known and not known.moved_away:
            born = {mark for mark in known.fingerprints if mark.startswith(BIRTH_MARK)}
            is_another = known.has_remote and born and marks and born.isdisjoint(marks)
            old = None if is_another else known
        if old:
            former_keys = tuple(key for key in old.keys if key != new.key)
            new = replace(new, names=_distinct(*new.names, *old.names), former_keys=former_keys, places=old.places)
        return changes | {place.root: new}

    def _without_remote(self, place: Workspace, marks: tuple[str, ...]) -> dict[str, Folder]:
        name = folder_name(place.root)
        changes, old = self._moved_here(place.root, marks)
        if old:
            return changes | {place.root: replace(old, names=_distinct(name, *old.names), fingerprints=marks)}
        salt = digest(place.root)
        while self._index.has_key(key := f"{key_for(name)}-{salt[:8]}"):
            salt = digest(salt)
        return {place.root: Folder(key, (name,), fingerprints=marks)}

    def _moved_here(self, root: str, marks: tuple[str, ...]) -> tuple[dict[str, Folder], Folder | None]:
        """The known folder that has these marks, if any, with the change to its old root."""
        for mark in marks:
            for old_root, old in self._index.with_mark(mark).items():
                if mark.startswith(BIRTH_MARK) or not (old.moved_away or os.path.exists(old_root)):
                    # A second mount, or another letter case, is the same folder too.
                    left = {} if mark in birth_marks(old_root) else {old_root: replace(old, moved_away=True)}
                    places = tuple(at for at in _distinct(*old.places, storable(old_root)) if at != root)
                    return left, replace(old, moved_away=False, places=places)
        return {}, None


def _still_describes(known: Folder, place: Workspace) -> bool:
    if place.remote:
        return known.key == key_for(place.remote) and not known.moved_away
    if not os.path.exists(place.root):
        return True  # an old transcript's folder
    return not known.moved_away


def _sketch(place: Workspace) -> Folder:
    """What a checkout's path and remote alone say of it. Without a remote it has no key."""
    names = _distinct(*filter(None, (place.remote.rpartition("/")[2], folder_name(place.root))))
    return Folder(place.remote and key_for(place.remote), names, has_remote=bool(place.remote), places=(place.tree,))


def _distinct(*values: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(values))
