"""Read an export back in. The file may have been edited, so its paths and texts are checked like any others."""

import os
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import asdict, astuple

from memd import disk
from memd.api import upkeep as api
from memd.core.index_keys import is_message_id
from memd.core.lifecycle.reinforcement import Link
from memd.core.model import DAY, Message, Problem, SessionDetails, Usage, digest
from memd.core.text.sanitize import clean, clean_values, storable
from memd.engine.request import Request
from memd.engine.serializers import problem_views
from memd.engine.transfer import import_paths
from memd.sources import export_file, files
from memd.sources.brain import archive, links
from memd.sources.brain.identity import is_plain_id, plain_id
from memd.sources.brain.json_files import items
from memd.sources.brain.writer import add_entries, ensure_index, insert_entries
from memd.sources.export_file import (
    DeletedLine,
    FolderLine,
    Header,
    Line,
    LinkLine,
    MessageLine,
    NoteLine,
    SessionLine,
    StateLine,
)
from memd.state.recording import Recording
from memd.state.writer import Writer
from memd.store import session_details, versions
from memd.store.folders import Folder
from memd.store.note_locations import NoteLocation

_AT_ONCE = 2000  # messages


def import_export(request: Request, writer: Writer, file: Path) -> api.Imported:
    importer = _Importer(request, writer)
    problems: list[Problem] = []
    with files.open_as_utf8(file) as opened:
        for number, data in enumerate(files.lines_of(opened, export_file.LONGEST_LINE), 1):
            request.app.check_running()
            try:
                if data is None:
                    raise ValueError(f"longer than {export_file.LONGEST_LINE:,} bytes")
                line = export_file.decode(data) if data.strip(b" \t\r\n\xef\xbb\xbf") else None
                if line and not isinstance(line, Header):
                    importer.take(line)
            except (ValueError, msgspec.ValidationError) as error:
                files.note_problem(problems, file, f"line {number} was skipped: {error}")
                continue
            if isinstance(line, Header) and line.format > export_file.FORMAT:
                raise ValueError(f"it has format {line.format}, and this memd reads up to {export_file.FORMAT}")
    importer.finish()
    return api.Imported(importer.notes, importer.messages, importer.known, problem_views(problems))


class _Importer:
    def __init__(self, request: Request, writer: Writer) -> None:
        self.notes = self.messages = self.known = 0
        self._projects, self._namespace, self._now = request.app.projects, request.namespace, request.now
        self._writer = writer
        self._said: list[MessageLine] = []
        self._details: dict[str, SessionDetails] = {}
        self._notes: dict[str, NoteLine] = {}
        self._places = import_paths.ImportPaths(request.namespace.brain.root)
        self._tombstones: dict[str, float] = {}
        self._erased_in_brain = {
            str(item.get("erased_id")) for item in items(request.namespace.brain.erasures.read(), "erasures")
        }

    def take(self, line: Line) -> None:
        match line:
            case NoteLine():
                self._take_note(line)
            case DeletedLine() if line.id not in self._namespace.locations and not self._was_erased(line.id):
                import_paths.refuse_escape(line.path)
                gone = NoteLocation(line.path, "", False, self._now, self._now, project=clean(line.project))
                self._plan_erasure([line])
                self._take_versions([line])
                self._writer.set_locations({line.id: gone})
                self._take_use(line)
            case MessageLine():
                if not all(map(is_message_id, (line.id, line.turn or line.id))) or not clean(line.text):
                    raise ValueError("not a message's id, or no text")
                self._said.append(line)
                if len(self._said) >= _AT_ONCE:
                    self._store_messages()
            case SessionLine() if session_details.load(self._namespace.database, line.session) == SessionDetails():
                details = clean_values(msgspec.to_builtins(line.details))
                self._details[storable(line.session)] = msgspec.convert(details, SessionDetails)
            case LinkLine() if line.ids[1] not in self._namespace.usage.links.get(line.ids[0], {}):
                self._namespace.usage.set_link(*line.ids, Link(line.weight, line.last_used))
            case FolderLine():
                self._projects.adopt(line.root, msgspec.convert(line.facts, Folder))
            case StateLine():
                self._tombstones |= line.tombstones
                for day in line.days:
                    self._namespace.usage.note_day(day * DAY)
                for name, value in line.counters.items():  # the larger, so that a second import adds nothing
                    self._namespace.usage.count(name, max(0, value - self._namespace.usage.counters[name]))

    def finish(self) -> None:
        self._store_messages()
        self._writer.record(Recording(details=self._details))
        self._writer.make_turns()
        self._store_notes()
        self._writer.add_tombstones(self._tombstones)

    def _take_note(self, line: NoteLine) -> None:
        if self._is_here(line.id) and is_plain_id(line.id) and line.versions:
            # A plain file's id comes from its path, so with no text in common these are two notes.
            texts_here = {old.text for old in versions.history(self._namespace.database, line.id)}
            if texts_here and texts_here.isdisjoint(clean(old[2]) for old in line.versions):
                line.id = plain_id(line.id, min(line.versions)[2])
        if self._is_here(line.id) or line.id in self._notes or self._was_erased(line.id):
            self.known += 1
        else:
            line.path = self._places.claim(line.path)
            self._notes[line.id] = line

    def _is_here(self, note_id: str) -> bool:
        return note_id in self._namespace.locations and not self._namespace.locations[note_id].gone_at

    def _was_erased(self, note_id: str) -> bool:
        return note_id in self._erased_in_brain or self._namespace.was_erased(note_id)

    def _plan_erasure(self, lines: Sequence[NoteLine | DeletedLine]) -> None:
        """An export may be older than the erasure of a string. That is then done again, names and versions included."""
        if erased := self._namespace.erased_texts:
            texts = [old[2] for line in lines for old in line.versions]
            texts += [line.file for line in lines if isinstance(line, NoteLine)]
            for found in {found for text in texts for found in erased.found_in(text)}:
                self._writer.plan_text_erasure(found)

    def _take_versions(self, lines: Sequence[NoteLine | DeletedLine]) -> None:
        with self._writer.transaction() as write:
            for line in lines:
                labelled = line.version_labels if isinstance(line, NoteLine) else []
                labels = {number: (clean(title), tuple(map(clean, tags))) for number, title, tags in labelled}
                kept = [
                    versions.Version(number, time, clean(text), *labels.get(number, ("", ())))
                    for number, time, text in line.versions
                ]
                versions.adopt(write, line.id, kept)

    def _store_notes(self) -> None:
        brain, lines = self._writer.brain, list(self._notes.values())
        if not lines:
            return
        self._plan_erasure(lines)
        ensure_index(brain, self._now)
        for line in lines:
            line.file = export_file.cleaned_file(line.file)
        # Entries and ids first: they carry the flags that hide a note, and a second import finishes a first.
        insert_entries(
            brain, {line.id: clean_values(line.entry) | {"path": line.path} for line in lines if line.entry}, self._now
        )
        shelved = (line for line in lines if line.archive_entry)
        archive.set_archive_entries(
            brain, {line.id: clean_values(line.archive_entry) | {"archived_path": line.path} for line in shelved}
        )
        self._writer.set_locations(
            {
                line.id: NoteLocation(line.path, digest(line.file), line.ours, self._now, self._now, line.dormant)
                for line in lines
            }
        )
        self._take_versions(lines)
        for line in lines:
            disk.write_atomically(brain.root / line.path, line.file.encode())
            os.utime(brain.root / line.path, (line.modified, line.modified))
            self._take_use(line)
        # From a folder without an index. Here there is one, which hides what it doesn't list.
        bare = {line.path for line in lines if not (line.entry or line.archive_entry)}
        written = (file for path, file in brain.files.scan([]).items() if path in bare)
        add_entries(brain, [file for file in written if file.brain_id and not file.archived], self._now)
        links.merge_edges(brain.associations, {line.id: line.edges for line in lines if line.edges})
        self._writer.add_contests([(line.id, rival) for line in lines for rival in line.rivals])
        self.notes += len(lines)

    def _store_messages(self) -> None:
        lines, self._said = {line.id: line for line in self._said}, []
        fields = set(Message.__struct_fields__) - {"seq"}
        said = [
            Message(**clean_values({name: value for name, value in asdict(line).items() if name in fields}))
            for line in lines.values()
        ]
        wanted = {one.id: one for one in said if not self._projects.excluded(one.project)}
        added, _ = self._writer.record(Recording(wanted, amends=False))
        for message in added:
            self._take_use(lines[message.id])
        self.messages += len(added)
        self.known += len(said) - len(added)

    def _take_use(self, line: NoteLine | DeletedLine | MessageLine) -> None:
        if line.usage:
            self._namespace.usage.set_usage(line.id, Usage(*astuple(line.usage)))
        if line.unhelpful:
            self._namespace.usage.set_unhelpful(line.id, line.unhelpful)
