"""The steps that every change to a note goes through. Callers hold `space.writing`."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from memd.core.errors import MemdError
from memd.core.model import Note
from memd.core.text.sanitize import clean, was_masked
from memd.engine.recall.browse import readable
from memd.sources.brain import archive, links, writer
from memd.sources.brain.front_matter import timestamp
from memd.sources.brain.note_files import LARGEST_NOTE
from memd.state.namespace import Namespace
from memd.state.reconcile import reconcile_notes
from memd.store import note_locations
from memd.store.note_locations import NoteLocation

_LARGEST_TEXT = LARGEST_NOTE - 200_000  # bytes; the rest is for the front matter


def note_text(given: str) -> tuple[str, bool]:
    """The text to store, and whether anything had to be left out of it."""
    given = given.replace("\r\n", "\n").replace("\r", "\n").strip()
    text = clean(given)
    if not text:
        raise MemdError("invalid_params", "`text` is empty" + (" without its private part" if given else ""))
    if len(text.encode()) > _LARGEST_TEXT:
        raise MemdError("too_large", f"a note holds at most {_LARGEST_TEXT:,} bytes")
    return text, was_masked(given, text)


def labels(given: Iterable[str]) -> tuple[str, ...]:
    cleaned = (" ".join(clean(label).split()) for label in given)
    return tuple(dict.fromkeys(label for label in cleaned if label))


def live_note(space: Namespace, note_id: str, now: float) -> Note:
    if not isinstance(note := readable(space, note_id, now), Note):
        raise MemdError("invalid_params", f"{note_id} is a {note.kind}, and this needs a note")
    return note


def unused_id(space: Namespace, now: float) -> str:
    while (note_id := writer.new_id(now)) in space.ledger:
        pass
    return note_id


def free_path(space: Namespace, project_name: str, title: str) -> str:
    folder = f"professional/projects/{writer.slug(project_name) or 'project'}" if project_name else "personal/notes"
    return writer.free_path(space.brain, folder, title)


def set_sightings(space: Namespace, sightings: Mapping[str, NoteLocation]) -> None:
    with space.database.write() as write:
        note_locations.save(write, sightings)
    space.ledger.update(sightings)


def write_note(space: Namespace, note: Note, now: float) -> None:
    """A reconcile must follow."""
    # Claimed first: should memd die before the index entry is written, the next start adds it.
    set_sightings(space, {note.id: NoteLocation(note.path, "", True, now, project=note.project)})
    writer.create_note(space.brain, note, now)
    if note.related:
        links.add_links(space.brain.associations, note.id, note.related, now)


def reconciled(space: Namespace, note_id: str, now: float) -> Note:
    reconcile_notes(space, now, own_writes=True)
    if note_id not in space.notes:
        raise MemdError("storage", f"{note_id} was written, but can't be read back; `memd status` may say why")
    return space.notes[note_id]


def stamp_superseded(space: Namespace, old: Iterable[Note], successor: str, now: float) -> None:
    """For Brain's sake; to memd the successor's `supersedes` is enough."""
    for note in old:
        if not space.brain.index.fault:
            until = {} if note.valid_until else {"valid_until": timestamp(now), "valid_until_auto": True}
            amend(space, note, {"superseded_by": successor, **until}, now)


def reinstate(space: Namespace, note: Note, now: float) -> None:
    """Take the stamps of supersession off a note."""
    until = {"valid_until": None, "valid_until_auto": None} if note.valid_until_auto else {}
    amend(space, note, {"superseded_by": None, **until}, now)


def amend(space: Namespace, note: Note, changes: Mapping[str, object], now: float) -> None:
    """Change fields of a note that may be archived, in which case the archive's index has them too."""
    writer.edit_note(space.brain, note, changes, now)
    if note.archived:
        archive.amend_entries(space.brain, note.id, changes)


def restart_fading(space: Namespace, note: Note, now: float) -> None:
    """It is no use of the note, and adds no strength."""
    with space.use.lock:
        usage = space.usage_of(note)
        space.use.set_usage(note.id, replace(usage, last_used=max(now, usage.last_used)))


def set_dormant(space: Namespace, ids: Iterable[str], reason: str) -> None:
    set_sightings(space, {note_id: replace(space.ledger[note_id], dormant=reason) for note_id in ids})
