"""The one way to change a namespace. `Namespace.write()` yields a `Writer`, and publishes what it did."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace as changed
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from memd.core.errors import MemdError
from memd.core.model import Note
from memd.core.text.erased import Spellings, map_strings
from memd.sources.brain import archive, contexts, links
from memd.sources.brain import writer as files
from memd.sources.brain.folder import BrainFolder
from memd.sources.brain.front_matter import timestamp
from memd.sources.brain.json_files import members
from memd.sources.brain.note_files import ARCHIVE
from memd.state.reconcile import reconcile_notes, take_in_new_note
from memd.state.record_writer import RecordWriter
from memd.store.note_locations import NoteLocation

if TYPE_CHECKING:
    from memd.state.namespace import Namespace


class Writer(RecordWriter):
    """Changes to note files and to rows, made while the namespace's lock is held.

    Viewers see a changed file once the `with` block ends, or after a method that says that it publishes.
    """

    def __init__(self, namespace: Namespace, now: float) -> None:
        super().__init__(namespace, now)
        self._wrote_anything = False
        self._written: list[str] = []  # the ids of the notes whose files were written
        self._new_ids: set[str] = set()

    @property
    def brain(self) -> BrainFolder:
        """The folder, for a change that has no method here. All of it is looked at again afterwards."""
        self._wrote_anything = True
        return self._namespace.brain

    def require_sound_index(self) -> None:
        files.refuse_damaged_index(self._namespace.brain)

    def unused_id(self, date: str) -> str:
        while (note_id := files.new_id(date)) in self._namespace.locations or note_id in self._new_ids:
            pass
        self._new_ids.add(note_id)
        return note_id

    def free_path(self, project_name: str, title: str) -> str:
        folder = f"professional/projects/{files.slug(project_name) or 'project'}" if project_name else "personal/notes"
        return files.free_path(self._namespace.brain, folder, title)

    def create_note(self, note: Note, extra: Mapping[str, Any] | None = None) -> None:
        self.create_notes([(note, extra or {})])

    def create_notes(self, notes: Iterable[tuple[Note, Mapping[str, Any]]]) -> None:
        """Create the notes' files. Their paths are recorded first, so that a start after a crash can finish."""
        new = [(self._note_without_erased(note), extra) for note, extra in notes]
        self.set_locations({one.id: NoteLocation(one.path, "", True, self.now, project=one.project) for one, _ in new})
        self._written += [note.id for note, _ in new]
        for note, extra in new:
            fields = map_strings(dict(extra), self._namespace.erased_texts.without)
            files.create_note(self._namespace.brain, note, self.now, fields)

    def link_related(self, note: Note) -> None:
        if note.related:
            links.add_links(self._namespace.brain.associations, note.id, note.related, self.now)

    def set_section_links(self, stated: dict[str, dict[str, float]] | None) -> None:
        """Publish the wikilinks between sections. None says that they must be worked out again."""
        self._namespace.section_links = stated

    def edit_note(
        self, note: Note, changes: Mapping[str, object], *, body: str | None = None, title: str | None = None
    ) -> None:
        self._written.append(note.id)
        changes, body, title = map_strings((dict(changes), body, title), self._namespace.erased_texts.without)
        files.edit_note(self._namespace.brain, note, changes, self.now, body=body, title=title)
        if note.archived:  # the archive's index has its fields too
            archive.amend_entries(self.brain, {note.id: changes})

    def written(self, note_id: str) -> Note:
        """Publish, and return a note as it now reads."""
        self._publish()
        if (note := self._namespace._snapshot.by_id.get(note_id)) is None:
            raise MemdError("storage", f"{note_id} was written, but can't be read back; `memd status` may say why")
        return note

    def stamp_superseded(self, old: Iterable[Note], successor: str) -> None:
        """Mark notes as replaced, for Brain's sake; to memd the successor's `supersedes` is enough."""
        for note in old:
            if not self._namespace.brain.index.fault:
                until = {} if note.valid_until else {"valid_until": timestamp(self.now), "valid_until_auto": True}
                self.edit_note(note, {"superseded_by": successor, **until})

    def reinstate(self, note: Note) -> None:
        """Take the stamps of supersession off a note."""
        until = {"valid_until": None, "valid_until_auto": None} if note.valid_until_auto else {}
        self.edit_note(note, {"superseded_by": None, **until})

    def archive_notes(self, notes: Iterable[Note], reason: str) -> None:
        if leaving := [(note, reason) for note in notes]:
            archive.archive_notes(self.brain, leaving, self.now)

    def retire(self, notes: Iterable[Note], reason: str) -> None:
        self.retire_each((note, reason) for note in notes)

    def retire_each(self, leaving: Iterable[tuple[Note, str]]) -> None:
        """Archive memd's own notes, and publish. Others' files stay where they are, and only become dormant."""
        own, others = [], {}
        for note, reason in leaving:
            if (location := self._namespace.locations.get(note.id)) and location.ours:
                own.append((note, reason))
            else:
                others[note.id] = reason
        if own:
            archive.archive_notes(self.brain, own, self.now)
        if others:
            self._set_dormant(others)
        self._publish()

    def restore_sources(self, summary: Note, but: Collection[str] = ()) -> list[Note]:
        """Restore the archived sources of a summary, and return them."""
        sources = (self._namespace._snapshot.by_id.get(source) for source in summary.summarises if source not in but)
        self.restore_notes(archived := [source for source in sources if source and source.archived])
        return archived

    def restore_notes(self, notes: Sequence[Note]) -> None:
        """Bring archived notes back as strong as they were, and publish.

        Each counts as read, or upkeep would take it again; but undoing today's `forget` leaves no trace.
        """
        if not notes:
            return
        namespace, brain, ids = self._namespace, self.brain, {note.id for note in notes}
        undone = archive.forgotten_on(brain, self.now)
        namespace.usage.mark_read([note for note in notes if note.id not in undone], self.now)
        moved = [one for one in notes if one.path.startswith(f"{ARCHIVE}/") or not namespace.locations[one.id].dormant]
        if moved:
            archive.restore_notes(brain, moved, self.now)
        self._set_dormant(dict.fromkeys(ids, ""))
        unlisted = ids - members(brain.index.read(), "memories").keys()
        found = brain.files.scan([]).values() if unlisted else ()
        if back := [file for file in found if file.brain_id in unlisted and not file.archived]:
            files.add_entries(brain, back, self.now)
        listed = archive.entries(brain)
        # Brain keeps a title only in its indexes, so an entry made from the file lacks it.
        retitled = (note for note in notes if listed.get(note.id, {}).get("title", note.title) != note.title)
        archive.amend_entries(brain, {note.id: {"title": note.title} for note in retitled})
        namespace.flush()
        self._publish()

    def save_context(self, context: contexts.SessionContext, started: float) -> None:
        namespace = self._namespace
        files.ensure_index(namespace.brain, self.now)
        contexts.save_context(namespace.brain.contexts, context, started)
        saved, _ = contexts.read_contexts(namespace.brain.contexts.read())
        namespace._snapshot = changed(namespace._snapshot, contexts=saved)

    def _note_without_erased(self, note: Note) -> Note:
        if not (found := self._namespace.erased_texts.found_in("\n".join([note.title, note.text, *note.tags]))):
            return note
        spellings = Spellings(found)
        path = spellings.path_without(note.path, starts=True)
        return replace(
            note,
            path=path if path == note.path else archive.unused_path(self._namespace.brain, path),
            title=spellings.without_starts(note.title),
            text=spellings.without(note.text),
            tags=tuple(map(spellings.without, note.tags)),
            context=replace(note.context, topics=tuple(map(spellings.topic_without, note.context.topics))),
        )

    def _set_dormant(self, reasons: Mapping[str, str]) -> None:
        self._wrote_anything, known = True, self._namespace.locations
        self.set_locations({note_id: replace(known[note_id], dormant=reason) for note_id, reason in reasons.items()})

    def _publish(self) -> None:
        written, anything, self._written, self._wrote_anything = self._written, self._wrote_anything, [], False
        one_new = len(written) == 1 and written[0] in self._new_ids and not anything
        self._new_ids.difference_update(written)
        if (written or anything) and not (one_new and take_in_new_note(self._namespace, written[0], self.now)):
            reconcile_notes(self._namespace, self.now, own_writes=not anything)
