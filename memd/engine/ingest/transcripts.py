"""The reading of transcripts, on request and in the watched folders.

A message's id comes from its content, so reading anything twice adds nothing, and readers need no lock.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import msgspec

from memd.agents import TRANSCRIPT_FORMATS
from memd.api import methods
from memd.api import records as api
from memd.core.errors import MemdError
from memd.core.model import Message, Problem, SessionDetails
from memd.core.text.sanitize import clean
from memd.engine.app import App
from memd.engine.handlers import Request, handles
from memd.engine.ingest import withholding
from memd.engine.ingest.reading_order import active_first
from memd.engine.serializers import absolute_path, problem_views
from memd.sources.files import why_unread
from memd.sources.transcripts.containers import find_transcripts
from memd.sources.transcripts.history_files import is_history_file, names_in_projects, signature_of
from memd.sources.transcripts.position import Position
from memd.sources.transcripts.recorder import Cursor, Row, Store
from memd.sources.transcripts.tail import faults_of, read_new, shared_with_original
from memd.state.namespace import Namespace
from memd.state.projects import Project
from memd.state.recording import Recording
from memd.store import erasure, session_details
from memd.store.database import as_json

_MESSAGES_PER_COMMIT = 1000
_TIME_TO_FINISH_A_LINE = 60  # seconds


@handles(methods.INGEST, check=lambda params: [_files_at(path, []) for path in params.paths])
def ingest(request: Request, params: api.Ingest) -> api.Ingested:
    unlisted: list[Problem] = []
    files = [file for path in params.paths for file in _files_at(path, unlisted)]
    project = request.app.projects.resolve(params.project)
    reader = _Reader(request.app, request.namespace, explicit=True)
    reader.read_all(files, project.label if project else "")
    return api.Ingested(
        len(files),
        reader.added,
        reader.moved,
        reader.bad_lines,
        reader.failed,
        problem_views(unlisted + reader.problems),
    )


def watched_folders(app: App) -> list[Path]:
    formats = TRANSCRIPT_FORMATS.values()
    places = (place for place in app.paths.transcripts if not is_history_file(place, formats))
    return [app.paths.brain / "sessions", *(place for place in places if not names_in_projects([place], formats))]


def history_files(app: App) -> list[Path]:
    """The histories that are one file each, whether or not they exist yet."""
    formats = TRANSCRIPT_FORMATS.values()
    named = [place for place in app.paths.transcripts if is_history_file(place, formats)]
    names = names_in_projects(app.paths.transcripts, formats)
    known = app.projects.known_folders() if names else {}
    return list(dict.fromkeys([*named, *(Path(root, name) for root in known for name in names)]))


def catch_up_transcripts(app: App, only: Iterable[Path] | None = None) -> None:
    """Read what is new in the watched places, or in `only` these files."""
    if only is not None:
        _read_changed(app, [file for file in only if not os.path.isdir(file)])
        return
    unlisted: list[Problem] = []
    roots, named = watched_folders(app), history_files(app)
    found = [file for root in roots for file in find_transcripts(root, TRANSCRIPT_FORMATS.values(), unlisted)]
    _read_changed(app, [*found, *named])
    _read_changed(app, set(history_files(app)).difference(named))  # of the projects that those made known
    _forget_vanished_files(app)
    for opened in app.open_namespaces():
        read_known_files(app, opened, only_outdated=True)
    # An agent makes its own folder, but not the one above.
    missing = [root for root in roots[1:] if not os.path.isdir(root.parent)]
    app.own.report("transcripts", [Problem(str(root), "no such transcript folder") for root in missing] + unlisted)


def _read_changed(app: App, files: Iterable[Path]) -> None:
    """Read the files that changed: the active projects' first, and then the newest."""
    changed: dict[Path, tuple[float, tuple[int, ...] | None]] = {}
    for file in files:
        try:
            status, signature = file.stat(), signature_of(file)
        except OSError:
            if os.path.islink(file):  # reading it tells what is wrong
                changed[file] = (0, None)
            continue
        if signature is None or signature != app.transcripts_seen.get(file):
            changed[file] = (status.st_mtime, signature)
    reader = _Reader(app, app.own)
    reader.read_all(active_first(sorted(changed, key=lambda file: -changed[file][0]), app.active_projects), "")
    app.transcripts_seen.update({file: changed[file][1] for file in changed.keys() - reader.to_retry})


def read_known_files(app: App, namespace: Namespace, *, only_outdated: bool = False) -> None:
    """Read files that were read before, watched or not. An outdated one was read by a release that kept less."""
    known = list(namespace.positions.items())
    due = (path for path, (_, encoded) in known if not only_outdated or _position(encoded).is_outdated)
    _Reader(app, namespace).read_all(filter(Path.is_file, due), "")


def _position(encoded: str) -> Position:
    return msgspec.json.decode(encoded, type=Position)


def _files_at(given: str, problems: list[Problem]) -> list[Path]:
    path = absolute_path(given)
    if not os.path.exists(path):
        raise MemdError("not_found", f"no such file or folder: {path}")
    return find_transcripts(path, TRANSCRIPT_FORMATS.values(), problems) if path.is_dir() else [path]


def _forget_vanished_files(app: App) -> None:
    if vanished := [path for path in list(app.own.positions) if not os.path.lexists(path)]:
        with app.own.write(scan=False) as writer:
            writer.drop_positions(vanished)
        for path in vanished:
            app.transcripts_seen.pop(path, None)
            app.own.report(str(path), [])


@dataclass
class _Reader:
    app: App
    namespace: Namespace
    explicit: bool = False
    added: int = 0
    moved: int = 0
    bad_lines: int = 0
    failed: int = 0
    problems: list[Problem] = field(default_factory=list)
    to_retry: set[Path] = field(default_factory=set)  # changed or not
    _waiting: Recording = field(default_factory=Recording)
    _labels: dict[tuple[str, ...], str | None] = field(default_factory=dict)

    def read_all(self, files: Iterable[Path], project: str) -> None:
        for path in files:
            found = [Problem(str(path), cause) for cause in self._read(path, project)]
            self.problems += found
            self.namespace.report(str(path), found)
        self._commit(project)

    def _read(self, path: Path, project: str) -> list[str]:
        """Read one file, and return what is wrong with it."""
        stored_project, encoded = self.namespace.positions.get(path, ("", "{}"))
        position = Position() if project and project != stored_project else _position(encoded)  # to move its messages
        override, unfinished = project or stored_project, False
        store = Store(
            partial(self._label, str(path), override), self._message, self._details, self.namespace.was_erased
        )
        try:
            modified = max(0.0, path.stat().st_mtime)
            grew_in_pause = self._grew_in_pause(position, modified)
            shared = 0 if self.explicit else shared_with_original(path)
            for recorded, position, unfinished in read_new(path, position, TRANSCRIPT_FORMATS, store, shared):  # noqa: B020, B007
                self.app.pause()
                if self.app.pauses:
                    self._withhold(recorded.messages.values(), grew_in_pause)
                self._waiting.messages |= recorded.messages
                self._waiting.rewound += recorded.rewound
                self._waiting.details |= recorded.details
                self._waiting.positions[path] = (override, as_json(position))
                if len(self._waiting.messages) >= _MESSAGES_PER_COMMIT:
                    self._commit(project)
        except OSError as error:
            self.failed += 1
            self.to_retry.add(path)
            self._waiting.positions.setdefault(path, self.namespace.positions.get(path, ("", "{}")))
            return [why_unread(path, error)]
        self.bad_lines += position.bad_lines + len(position.faults)
        self.failed += not position.format and bool(position.bad_lines or unfinished)
        causes = [] if self.app.projects.excludes_path(str(path)) else faults_of(position)
        if unfinished and not self.explicit and self.app.clock() - modified < _TIME_TO_FINISH_A_LINE:
            self.to_retry.add(path)
        elif unfinished:
            causes.append(f"line {position.line + 1} is not whole JSON yet; it is read once it is")
        return causes

    def _grew_in_pause(self, position: Position, modified: float) -> bool:
        """Whether an agent last added to a known transcript in a pause. Some date a line by its session."""
        if position.format == "aider" and self.app.pauses.cover(modified):
            return True  # only here once the pause is over: a database's time stands still while its log grows
        pause = self.app.pauses.in_force(self.app.clock())
        return bool(pause and modified >= pause.start and position.format not in ("", "session"))

    def _withhold(self, read: Iterable[Message], grew_in_pause: bool) -> None:
        pauses, tombstones = self.app.pauses, self.namespace.tombstones
        if marks := withholding.marks_for(read, pauses, tombstones, self._message, grew_in_pause=grew_in_pause):
            with self.namespace.write(scan=False) as writer:
                writer.add_tombstones(marks)

    def _label(self, path: str, override: str, row: Row, cursor: Cursor) -> str | None:
        """The project of a line, or None if it is not to be recorded."""
        if cursor.cwd_hash:
            cursor.cwd, cursor.cwd_hash = cursor.cwd or self.app.projects.folder_with_hash(cursor.cwd_hash), ""
        if (place := (path, row.project, row.cwd, cursor.cwd)) not in self._labels:
            projects, label = self.app.projects, None
            if not any(map(projects.excludes_path, (path, cursor.cwd, row.cwd))):
                entered = projects.set_apart_at(row.cwd) if row.cwd != cursor.cwd else None
                label = override or (entered.label if entered else self._own_label(clean(row.project), cursor))
            self._labels[place] = None if label is None or projects.excluded(label) else label
        return self._labels[place]

    def _own_label(self, named: str, cursor: Cursor) -> str:
        projects = self.app.projects
        if (place := (named, cursor.cwd)) not in self._labels:
            found = projects.resolve(named) or self._purged_project(cursor.cwd)
            found = found or projects.of_transcript(cursor.cwd, cursor.remote, cursor.branch)
            self._labels[place] = found.label if found else ""
        return self._labels[place] or ""

    def _purged_project(self, cwd: str) -> Project | None:
        """A folder's own project, if that was purged. Taken for another's worktree, its sessions would come back."""
        tombstones = self.namespace.tombstones
        own = self.app.projects.resolve(None, cwd, record=False) if tombstones else None
        return (
            self.app.projects.resolve(None, cwd) if own and erasure.mark("project", own.label) in tombstones else None
        )

    def _message(self, record_id: str) -> Message | None:
        viewer = Request.unrestricted(self.app, self.namespace).viewer
        found = self._waiting.messages.get(record_id) or viewer.find(record_id)
        return found if isinstance(found, Message) else None

    def _details(self, session: str) -> SessionDetails:
        return self._waiting.details.get(session) or session_details.load(self.namespace.database, session)

    def _commit(self, project: str) -> None:
        if self._waiting.positions:
            self._waiting.project = project
            with self.namespace.write(scan=False) as writer:
                added, moved = writer.record(self._waiting)
            self.added += len(added)
            self.moved += moved
            self._waiting = Recording()
