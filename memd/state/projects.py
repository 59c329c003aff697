"""Which project a folder or a name means.

A record carries a label: a project's key, or a plain name as Brain and session files write it.
A name matches every project so named; a key matches one.
"""

import os
import re
import sqlite3
import threading
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from memd.config import Settings, absolute
from memd.core.model import digest
from memd.core.text.sanitize import storable
from memd.sources.workspace import (
    COMMIT_MARK,
    Workspace,
    fingerprints,
    folder_with_hash,
    former_checkout,
    has_commits,
    in_repository,
    workspace_of,
)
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
        self._settings = settings.projects
        self._excluded_paths = [os.path.realpath(absolute(path)) + "/" for path in settings.sources.excluded_paths]
        self._resolved: dict[str, Project | None] = {}  # the projects that the settings name
        self._asked_git: set[str] = set()  # so that a git that fails isn't run on every prompt
        self.trees: set[str] = set()  # the checkouts seen since the start; a worktree or local clone is no root
        self._lock = threading.Lock()
        self._publish(folders.load(database))

    def resolve(self, project: str | None, cwd: str | None = None, *, record: bool = True) -> Project | None:
        """The project that a key, a name or a folder means. With `record`, a new folder is noted."""
        project = project and project.strip()
        if project and not project.startswith(("/", "~/")):
            return self.named(project)
        folder = os.path.expanduser(storable(project or cwd or ""))
        if not os.path.isabs(folder):  # old transcripts have such paths, and only the name is of use
            name = os.path.basename(os.path.normpath(folder)).strip(".")
            return self.named(name) if name else None
        place = workspace_of(folder)
        found = self._folder(place, record and not self.excludes_path(folder))
        known = [found, *self._by_key.get(found.key, [])]
        if record:
            self.trees.add(place.tree)
        return _project(found.key, found.names[0], known)._replace(root=place.tree, cwd=folder)

    def of_transcript(self, cwd: str, remote: str, branch: str) -> Project | None:
        """The project of a transcript's folder. If that is gone, it may have been a worktree of a known one."""
        if not os.path.isabs(cwd := storable(cwd)) or os.path.lexists(cwd) or in_repository(cwd):
            return self.resolve(None, cwd)
        alone, known = self.resolve(None, cwd, record=False), self._folders.get(root := workspace_of(cwd).root)
        # What was seen as a project of its own, or is kept apart by a setting, stays so.
        if alone is None or (known and (known.fingerprints or known.has_remote)) or self._is_set_apart(alone):
            return self.resolve(None, cwd)
        project = self.named(_key(remote)) if remote and _key(remote) in self._by_key else None
        if not project and (main := former_checkout(cwd, branch)) and remote in ("", workspace_of(main).remote):
            project = self.resolve(main)
        if project and known and known.key != project.label:  # its records were filed under a key of its own
            with self._lock:
                self._record({root: Folder(project.label, (project.name,), (known.key,), moved_away=True)})
        return project or self.resolve(None, cwd)

    def folder_with_hash(self, sha256: str) -> str:
        """The known folder whose path has this hash, or nothing. Those that the settings keep apart count as known."""
        named = (str(absolute(name)) for name in (*self._settings.excluded, *self._settings.isolated))
        return folder_with_hash(sha256, (*self._folders, *named, *(path[:-1] for path in self._excluded_paths)))

    def named(self, label: str) -> Project:
        if known := self._by_key.get(label):
            return _project(known[0].key, known[0].names[0], known)
        namesakes = _project(label, label, self._by_name.get(label.casefold(), []))
        return namesakes._replace(names=namesakes.names | {label.casefold()})

    def name(self, label: str) -> str:
        return known[0].names[0] if (known := self._by_key.get(label)) else label

    def belongs(self, label: str, project: Project | None) -> bool:
        if project is None or not label:
            return False
        if label in project.keys or label.casefold() in project.names:
            return True
        # A folder's key from another machine says nothing here, except for its name.
        foreign = label not in self._by_key and _LOCAL_KEY.fullmatch(label)
        return bool(foreign and foreign[1].casefold() in project.names)

    def isolated(self, label: str) -> bool:
        return self._among(label, self._settings.isolated)

    def confines(self, here: Project | None) -> bool:
        """Whether a caller is in an isolated project. Its folder may not have been noted yet."""
        named = (name.strip().casefold() for name in self._settings.isolated)
        return here is not None and (self.isolated(here.label) or not here.names.isdisjoint(named))

    def excluded(self, label: str) -> bool:
        return self._among(label, self._settings.excluded)

    def excludes_path(self, path: str) -> bool:
        return bool(self._excluded_paths and os.path.isabs(path)) and f"{os.path.realpath(path)}/".startswith(
            tuple(self._excluded_paths)
        )

    def records(self, here: Project | None) -> bool:
        """Whether what is said here may be kept."""
        return here is None or not (self.excluded(here.label) or self.excludes_path(here.cwd))

    def namesakes(self, name: str) -> list[str]:
        return sorted({self._by_key[folder.key][0].key for folder in self._by_name.get(name.casefold(), [])})

    def adopt(self, root: str, folder: Folder) -> None:
        """Note a folder from an export, so that its records' keys have names here."""
        with self._lock:
            if root not in self._folders and folder.names:
                self._record({root: folder})

    def set_apart_at(self, folder: str) -> Project | None:
        """The project of a folder, if it is isolated or excluded."""
        configured = (self._settings.isolated or self._settings.excluded) and os.path.isabs(folder)
        project = self.resolve(None, folder, record=False) if configured else None
        return self.resolve(None, folder) if project and self._is_set_apart(project) else None

    def _is_set_apart(self, project: Project) -> bool:
        excluded = (name.strip().casefold() for name in self._settings.excluded)
        return self.confines(project) or not self.records(project) or not project.names.isdisjoint(excluded)

    def _record(self, changes: dict[str, Folder]) -> None:
        with suppress(sqlite3.OperationalError):  # on a full disk the prompt is still served, and the next tries again
            with self._database.write() as write:
                for root, folder in changes.items():
                    folders.save(write, root, folder)
            self._publish(self._folders | changes)

    def _among(self, label: str, named: Iterable[str]) -> bool:
        resolved = self._resolved
        for name in named:
            if name not in resolved:
                resolved[name] = self.resolve(name, record=False)
        return any(self.belongs(label, resolved[name]) for name in named)

    def _folder(self, place: Workspace, record: bool) -> Folder:
        known = self._folders.get(place.root)
        if known and _still_describes(known, place):
            return self._with_first_commit(place, known) if record else known
        marks = tuple(map(storable, fingerprints(place.root))) if not place.remote else ()
        with self._lock:
            if (latest := self._folders.get(place.root)) and latest is not known and _still_describes(latest, place):
                return latest  # another thread noted it meanwhile; a second key would orphan the first one's records
            changes = self._with_remote(place, known) if place.remote else self._without_remote(place, marks)
            if record:
                self._record(changes)
        return changes[place.root]

    def _with_first_commit(self, place: Workspace, known: Folder) -> Folder:
        """A repository first seen before its first commit needs that commit to be recognised after a move."""
        lacks_it = not known.has_remote and not any(mark.startswith(COMMIT_MARK) for mark in known.fingerprints)
        if lacks_it and place.root not in self._asked_git and has_commits(place.root):
            self._asked_git.add(place.root)
            known = replace(known, fingerprints=tuple(map(storable, fingerprints(place.root))))
            with self._lock:
                self._record({place.root: known})
        return known

    def _with_remote(self, place: Workspace, known: Folder | None) -> dict[str, Folder]:
        names = tuple(dict.fromkeys([place.remote.rpartition("/")[2], _folder_name(place.root)]))
        gained_remote = known and not known.has_remote and not known.moved_away
        former_keys = (known.key,) if known and gained_remote else ()
        return {place.root: Folder(_key(place.remote), names, former_keys, has_remote=True)}

    def _without_remote(self, place: Workspace, marks: tuple[str, ...]) -> dict[str, Folder]:
        name = _folder_name(place.root)
        for root, old in self._folders.items():
            if not old.moved_away and set(marks) & set(old.fingerprints) and not os.path.exists(root):
                moved = replace(old, names=tuple(dict.fromkeys([name, *old.names])), fingerprints=marks)
                return {root: replace(old, moved_away=True), place.root: moved}
        salt = digest(place.root)
        while (key := f"{_key(name)}-{salt[:8]}") in self._by_key:
            salt = digest(salt)
        return {place.root: Folder(key, (name,), fingerprints=marks)}

    def _publish(self, known: dict[str, Folder]) -> None:
        by_key: dict[str, list[Folder]] = {}
        by_name: dict[str, list[Folder]] = {}
        for folder in sorted(known.values(), key=lambda folder: (folder.moved_away, not folder.has_remote)):
            for key in (folder.key, *folder.former_keys):
                by_key.setdefault(key, []).append(folder)
            for name in folder.names:
                by_name.setdefault(name.casefold(), []).append(folder)
        self._folders, self._by_key, self._by_name = known, by_key, by_name
        self._resolved = {}


def _still_describes(known: Folder, place: Workspace) -> bool:
    if place.remote:
        return known.key == _key(place.remote)
    if not os.path.exists(place.root):
        return True  # an old transcript's folder
    return not known.moved_away


def _project(label: str, name: str, known: list[Folder]) -> Project:
    keys = {label, *(key for folder in known for key in (folder.key, *folder.former_keys))}
    names = {name.casefold() for folder in known for name in folder.names}
    return Project(label, name, frozenset(keys), frozenset(names))


def _folder_name(root: str) -> str:
    return storable(os.path.basename(root)).removesuffix(".git") or "root"


def _key(name: str) -> str:
    key = re.sub(r"/|[^A-Za-z0-9._/-]+", "_", name).strip("._") or "project"
    # Without the hash, all of an owner's repositories that are named in another script would be one.
    return key if name.isascii() else f"{key}_{digest(name)[:8]}"
