"""Writing many imported notes, a few at a time, so that other writers get their turn."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from msgspec.structs import replace

from memd.core.model import Note
from memd.engine.request import Request
from memd.sources.brain.note_files import ARCHIVE
from memd.state.writer import Writer

_FEWEST_AT_ONCE = 25
_SHARE_AT_ONCE = 0.02  # of the notes there are: each batch rewrites the index, and the cost must stay linear


class Draft(NamedTuple):
    """A note that has no path yet, and the further fields of its file."""

    note: Note
    extra: Mapping[str, Any]
    archived: bool


def is_known(request: Request, note_id: str) -> bool:
    return bool(request.viewer.find_note(note_id)) or request.namespace.was_erased(note_id)


def create_notes(request: Request, drafts: Iterator[Draft]) -> dict[str, Note]:
    """Create the notes, and return them by id. `drafts` is advanced while the lock is free."""
    namespace, created = request.namespace, dict[str, Note]()
    while batch := list(islice(drafts, max(_FEWEST_AT_ONCE, int(_SHARE_AT_ONCE * len(namespace.locations))))):
        request.app.pause()
        with namespace.write(scan=False) as writer:
            # Another import, or a purge, may have come in between.
            placed = _placed(writer, [draft for draft in batch if not is_known(request, draft.note.id)])
            writer.create_notes(placed)
        created |= {note.id: note for note, _ in placed}
    return created


def _placed(writer: Writer, drafts: list[Draft]) -> list[tuple[Note, Mapping[str, Any]]]:
    by_path = {}
    for note, extra, archived in drafts:
        while (path := writer.free_path(note.project_name, note.title)) in by_path:
            pass
        by_path[path] = replace(note, path=f"{ARCHIVE}/{path}" if archived else path), extra
    return list(by_path.values())
