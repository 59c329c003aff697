"""The notes of a namespace at one moment. A read sees one whole, while a writer prepares the next."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from memd.core.index_keys import index_key
from memd.core.model import Note
from memd.core.wikilinks import Linkable, linked_pairs
from memd.sources.brain.contexts import SessionContext
from memd.sources.brain.links import add_stated


@dataclass(frozen=True)
class NoteSnapshot:
    """Every note, with the look-ups and relations that must agree with each other."""

    by_id: Mapping[str, Note] = field(default_factory=dict)
    by_key: Mapping[int, Note] = field(default_factory=dict)
    by_kind: Mapping[str, Sequence[Note]] = field(default_factory=dict)
    summary_keys: Mapping[int, int] = field(default_factory=dict)  # of each archived source, its live summary's
    links: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    contests: Mapping[str, Collection[str]] = field(default_factory=dict)
    contexts: Sequence[SessionContext] = ()

    def with_note(self, note: Note) -> "NoteSnapshot":
        """The next snapshot, with one more note that has no relation to any other."""
        return replace(
            self,
            by_id={**self.by_id, note.id: note},
            by_key={**self.by_key, index_key(note): note},
            by_kind={**self.by_kind, note.kind: [*self.by_kind.get(note.kind, ()), note]},
        )

    def followed_by(
        self, notes: dict[str, Note], links: dict[str, dict[str, float]], contexts: Sequence[SessionContext]
    ) -> "NoteSnapshot":
        """The next snapshot. `links` are Brain's, and gain those that the notes state."""
        known = {id(note): key for key, note in self.by_key.items()}  # spares hashing unchanged notes
        keys = {note.id: known.get(id(note)) or index_key(note) for note in notes.values()}
        by_kind: dict[str, list[Note]] = {}
        for note in notes.values():
            by_kind.setdefault(note.kind, []).append(note)
        add_stated(links, ((note.id, other) for note in notes.values() for other in note.related))
        if any(note.links for note in notes.values()):
            live = [Linkable(one.id, one.path, "", one.names, one.links) for one in notes.values() if not one.archived]
            add_stated(links, linked_pairs(live))
        summary_keys = {
            keys[source]: keys[summary.id]
            for summary in by_kind.get("summary", ())
            for source in summary.summarises
            if not summary.archived and source in notes and notes[source].archived
        }
        by_key = {keys[note.id]: note for note in notes.values()}
        return NoteSnapshot(notes, by_key, by_kind, summary_keys, links, self.contests, contexts)
