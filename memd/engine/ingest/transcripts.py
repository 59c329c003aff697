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
from memd.api import records as api
from memd.core.errors import MemdError
from memd.core.index_keys import message_id
from memd.core.model import Message, Problem
from memd.core.text.sanitize import clean, storable
from memd.engine.app import App
from memd.engine.serializers import absolute_path, problem_views
from memd.sources.files import why_unread
from memd.sources.transcripts.message import TranscriptMessage
from memd.sources.transcripts.tail import Position, find_transcripts, read_new, shared_with_original
from memd.state.namespace import Namespace
from memd.store import erasure, messages, transcripts
from memd.store.database import as_json

_MESSAGES_PER_COMMIT = 1000
_TIME_TO_FINISH_A_LINE = 60  # seconds


def ingest(memory: App, params: api.Ingest) -> api.Ingested:
    unlisted: list[Problem] = []
    files = [file for path in params.paths for file in _files_at(path, unlisted)]
    project = memory.projects.resolve(params.project)
    reader = _Reader(memory, memory.space(params.namespace, create=True), explicit=True)
    reader.read_all(files, project.label if project else "")
    return api.Ingested(
        len(files),
        reader.added,
        reader.moved,
        reader.bad_lines,
        reader.failed,
        problem_views(unlisted + reader.problems),
    )


def watched_folders(memory: App) -> list[Path]:
    return [memory.paths.brain / "sessions", *memory.paths.transcripts]


def catch_up_transcripts(memory: App, only: Iterable[Path] | None = None) -> None:
    """Read what is new in the watched folders, or in `only` these files; the newest file first."""
    space = memory.own
    unlisted: list[Problem] = []
    if only is None:
        files = [file for root in watched_folders(memory) for file in find_transcripts(root, unlisted)]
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
        if (signature := disk.signature(status)) is None or signature != space.transcripts_seen.get(file):
            changed[file] = (status.st_mtime, signature)
    reader = _Reader(memory, space)
    reader.read_all(sorted(changed, key=lambda file: -changed[file][0]), "")
    space.transcripts_seen.update({file: changed[file][1] for file in changed.keys() - reader.to_retry})
    if only is None:
        _forget_vanished_files(space)
        # An agent makes its own folder, but not the one above.
        missing = [root for root in memory.paths.transcripts if not os.path.isdir(root.parent)]
        space.problems["transcripts"] = [Problem(str(root), "no such transcript folder") for root in missing]
        space.problems["transcripts"] += unlisted


def read_known_files(memory: App, space: Namespace) -> None:
    _Reader(memory, space).read_all([path for path in list(space.positions) if path.is_file()], "")


def _files_at(given: str, problems: list[Problem]) -> list[Path]:
    path = absolute_path(given)
    if not os.path.exists(path):
        raise MemdError("not_found", f"no such file or folder: {path}")
    return find_transcripts(path, problems) if path.is_dir() else [path]


def _forget_vanished_files(space: Namespace) -> None:
    if vanished := [path for path in list(space.positions) if not os.path.lexists(path)]:
        with space.writing, space.database.write() as write:
            for path in vanished:
                transcripts.delete(write, path)
                for known in (space.positions, space.transcripts_seen):
                    known.pop(path, None)
                space.problems.pop(str(path), None)


@dataclass
class _Reader:
    memory: App
    space: Namespace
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
            if found:
                self.space.problems[str(path)] = found
            else:
                self.space.problems.pop(str(path), None)
        self._commit(project)

    def _read(self, path: Path, project: str) -> list[str]:
        """Returns what is wrong with the file."""
        stored_project, encoded = self.space.positions.get(path, ("", "{}"))
        position = msgspec.json.decode(encoded, type=Position)
        if project and project != stored_project:
            position = Position()  # its messages are to move
        override, unfinished = project or stored_project, False
        try:
            modified = max(0.0, path.stat().st_mtime)
            shared = 0 if self.explicit else shared_with_original(path)
            for turns, position, unfinished in read_new(path, position, TRANSCRIPT_FORMATS, shared):  # noqa: B020, B007
                self.memory.check_running()
                self.memory.foreground.step_aside()
                made = (
                    self._message(turn, override or self._label(turn, position), modified)
                    for turn in turns
                    if not self._excluded(path, turn, position)
                )
                self._waiting += [
                    message for message in made if message.text and not self.memory.projects.excluded(message.project)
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
        if unfinished and not self.explicit and self.memory.clock() - modified < _TIME_TO_FINISH_A_LINE:
            self.to_retry.add(path)
        elif unfinished:
            causes.append(f"line {position.line + 1} is not whole JSON yet; it is read once it is")
        return causes

    def _excluded(self, path: Path, turn: TranscriptMessage, position: Position) -> bool:
        for place in (str(path), position.cwd, turn.cwd):
            if place not in self._excluded_places:
                self._excluded_places[place] = self.memory.projects.excludes_path(place)
            if self._excluded_places[place]:
                return True
        return False

    def _label(self, turn: TranscriptMessage, position: Position) -> str:
        place = (turn.project, position.cwd)
        if place not in self._labels:
            project = self.memory.projects.resolve(clean(turn.project), position.cwd)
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
        space = self.space
        if not self._positions:
            return
        with space.writing:
            kept = [message for message in self._waiting if not erasure.forbids(space.tombstones, message)]
            with space.database.write() as write:
                added = messages.insert(write, kept, self.memory.clock())
                known = [message.id for message in kept] if project and len(added) < len(kept) else []
                moved = messages.set_project(write, known, project)
                for path, (override, position) in self._positions.items():
                    transcripts.save(write, path, override, position)
            space.index.add(added)
            if moved:
                space.restate(known)
            # Last, since another reader, such as `settle`, takes all before a position for searchable.
            space.positions.update(self._positions)
        self.added += len(added)
        self.moved += moved
        self._waiting, self._positions = [], {}
