"""Turn transcripts into stored messages.

A message's id comes from its content, so reading anything twice adds nothing, and readers need no
lock among themselves. A file's position is committed together with its messages.
"""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from memd import disk
from memd.agents import TRANSCRIPT_FORMATS
from memd.api import methods
from memd.api import records as api
from memd.core.errors import MemdError
from memd.core.index_keys import message_id
from memd.core.model import Message, Problem
from memd.core.text.sanitize import clean, storable
from memd.engine.app import App
from memd.engine.handlers import Request, handles
from memd.engine.serializers import absolute_path, problem_views
from memd.sources.files import why_unread
from memd.sources.transcripts.message import TranscriptMessage
from memd.sources.transcripts.tail import Position, find_transcripts, read_new, shared_with_original
from memd.state.namespace import Namespace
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
    return [app.paths.brain / "sessions", *app.paths.transcripts]


def catch_up_transcripts(app: App, only: Iterable[Path] | None = None) -> None:
    """Read what is new in the watched folders, or in `only` these files; the newest file first."""
    namespace = app.own
    unlisted: list[Problem] = []
    if only is None:
        files = [file for root in watched_folders(app) for file in find_transcripts(root, unlisted)]
    else:
        files = [file for file in only if not os.path.isdir(file)]
    changed: dict[Path, tuple[float, disk.Signature | None]] = {}
    for file in files:
        try:
            status = file.stat()
        except OSError:
            if os.path.islink(file):  # reading it tells what is wrong
                changed[file] = (0, None)
            continue
        if (signature := disk.signature(status)) is None or signature != app.transcripts_seen.get(file):
            changed[file] = (status.st_mtime, signature)
    reader = _Reader(app, namespace)
    reader.read_all(sorted(changed, key=lambda file: -changed[file][0]), "")
    app.transcripts_seen.update({file: changed[file][1] for file in changed.keys() - reader.to_retry})
    if only is None:
        _forget_vanished_files(app)
        # An agent makes its own folder, but not the one above.
        missing = [root for root in app.paths.transcripts if not os.path.isdir(root.parent)]
        namespace.report(
            "transcripts", [Problem(str(root), "no such transcript folder") for root in missing] + unlisted
        )


def read_known_files(app: App, namespace: Namespace) -> None:
    _Reader(app, namespace).read_all([path for path in list(namespace.positions) if path.is_file()], "")


def _files_at(given: str, problems: list[Problem]) -> list[Path]:
    path = absolute_path(given)
    if not os.path.exists(path):
        raise MemdError("not_found", f"no such file or folder: {path}")
    return find_transcripts(path, problems) if path.is_dir() else [path]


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
    _waiting: list[Message] = field(default_factory=list)
    _positions: dict[Path, tuple[str, str]] = field(default_factory=dict)
    _excluded_places: dict[str, bool] = field(default_factory=dict)
    _labels: dict[tuple[str, str], str] = field(default_factory=dict)

    def read_all(self, files: Iterable[Path], project: str) -> None:
        for path in files:
            found = [Problem(str(path), cause) for cause in self._read(path, project)]
            self.problems += found
            self.namespace.report(str(path), found)
        self._commit(project)

    def _read(self, path: Path, project: str) -> list[str]:
        """Read one file, and return what is wrong with it."""
        stored_project, encoded = self.namespace.positions.get(path, ("", "{}"))
        position = msgspec.json.decode(encoded, type=Position)
        if project and project != stored_project:
            position = Position()  # its messages are to move
        override, unfinished = project or stored_project, False
        try:
            modified = max(0.0, path.stat().st_mtime)
            shared = 0 if self.explicit else shared_with_original(path)
            for turns, position, unfinished in read_new(path, position, TRANSCRIPT_FORMATS, shared):  # noqa: B020, B007
                self.app.pause()
                made = (
                    self._message(turn, override or self._label(turn, position), modified)
                    for turn in turns
                    if not self._excluded(path, turn, position)
                )
                self._waiting += [
                    message for message in made if message.text and not self.app.projects.excluded(message.project)
                ]
                self._positions[path] = (override, as_json(position))
                if len(self._waiting) >= _MESSAGES_PER_COMMIT:
                    self._commit(project)
        except OSError as error:
            self.failed += 1
            self.to_retry.add(path)
            self._positions.setdefault(path, (stored_project, encoded))
            return [why_unread(path, error)]
        self.bad_lines += position.bad_lines
        self.failed += not position.format and bool(position.bad_lines or unfinished)
        more = f" (and {position.bad_lines - 1} more)" if position.bad_lines > 1 else ""
        causes = [position.fault + more] if position.fault else []
        if unfinished and not self.explicit and self.app.clock() - modified < _TIME_TO_FINISH_A_LINE:
            self.to_retry.add(path)
        elif unfinished:
            causes.append(f"line {position.line + 1} is not whole JSON yet; it is read once it is")
        return causes

    def _excluded(self, path: Path, turn: TranscriptMessage, position: Position) -> bool:
        for place in (str(path), position.cwd, turn.cwd):
            if place not in self._excluded_places:
                self._excluded_places[place] = self.app.projects.excludes_path(place)
            if self._excluded_places[place]:
                return True
        return False

    def _label(self, turn: TranscriptMessage, position: Position) -> str:
        place = (turn.project, position.cwd)
        if place not in self._labels:
            project = self.app.projects.resolve(clean(turn.project), position.cwd)
            self._labels[place] = project.label if project else ""
        return self._labels[place]

    def _message(self, turn: TranscriptMessage, project: str, modified: float) -> Message:
        text = clean(turn.text)
        return Message(
            id=message_id(*turn.identity, text),
            session=storable(turn.session),
            source_id=turn.source_id,
            role=turn.role,
            name=turn.name and clean(turn.name),
            agent=turn.agent,
            project=project,
            time=modified if turn.time is None else turn.time,
            text=text,
        )

    def _commit(self, project: str) -> None:
        if self._positions:
            with self.namespace.write(scan=False) as writer:
                added, moved = writer.add_messages(self._waiting, self._positions, project)
            self.added += len(added)
            self.moved += moved
            self._waiting, self._positions = [], {}
