"""Keep a note: write its file, reconcile, and only then reply."""

from memd.api import records as api
from memd.core import durations
from memd.core.cleaning import clean
from memd.core.decay import first_usage
from memd.core.errors import MemdError
from memd.core.inference import context_of, note_type_of
from memd.core.model import Context, Note
from memd.core.wording import shorten, title_of
from memd.engine import indexing
from memd.engine.browse import readable
from memd.engine.memory import Memory
from memd.engine.reconcile import reconcile_notes
from memd.engine.space import Space
from memd.engine.views import printable
from memd.sources.brain import links, writer
from memd.sources.brain.note_files import LARGEST_NOTE
from memd.store import note_ledger
from memd.store.note_ledger import Sighting

_FRONT_MATTER_ROOM = 200_000  # bytes


def remember(memory: Memory, params: api.Remember) -> api.Remembered:
    text = note_text(params.text)
    space = memory.space(params.namespace, create=True)
    with space.writing:
        for other in params.related:
            readable(space, other, memory.clock())
        note = store_note(memory, space, _draft(memory, space, params, text))
    if memory.embedder.loaded:
        indexing.catch_up(memory, space, most=8, patience=0.05)
    redacted = text != _with_plain_newlines(params.text).strip()
    return api.Remembered(id=note.id, path=printable(space.brain.root / note.path), redacted=redacted)


def note_text(given: str) -> str:
    text = clean(_with_plain_newlines(given))
    if not text:
        raise MemdError("invalid_params", "`text` is empty" + (" without its private part" * bool(given.strip())))
    if len(text.encode()) > LARGEST_NOTE - _FRONT_MATTER_ROOM:
        raise MemdError("too_large", f"a note holds at most {LARGEST_NOTE - _FRONT_MATTER_ROOM:,} bytes")
    return text


def store_note(memory: Memory, space: Space, note: Note) -> Note:
    """The caller holds `space.writing`."""
    # Claimed first: should memd die before the index entry is written, the next start adds it.
    claim = {note.id: Sighting(note.path, "", ours=True)}
    with space.database.write() as write:
        note_ledger.save(write, claim)
    space.ledger.update(claim)
    writer.create_note(space.brain, note)
    if note.related and not space.brain.associations.fault:
        links.add_links(space.brain.associations, note.id, note.related, note.time)
    reconcile_notes(space, memory.clock())
    if note.id not in space.notes:
        raise MemdError("storage", f"{space.brain.root / note.path} was written, but can't be read back")
    return space.notes[note.id]


def unused_id(space: Space, now: float) -> str:
    while (note_id := writer.new_id(now)) in space.ledger:
        pass
    return note_id


def folder_for(project_name: str) -> str:
    return f"professional/projects/{writer.slug(project_name) or 'project'}" if project_name else "personal/notes"


def _draft(memory: Memory, space: Space, params: api.Remember, text: str) -> Note:
    now = memory.clock()
    expires_at = None if params.expires_in is None else now + durations.seconds(params.expires_in)
    project = memory.projects.resolve(params.project and clean(params.project))
    title = shorten(clean(params.title or ""), 200) or title_of(text) or "Note"
    tags, inferred = _labels(params.tags), context_of(text)
    note_type = params.type or note_type_of(text)
    return Note(
        id=unused_id(space, now),
        path=writer.free_path(space.brain, folder_for(project.name if project else ""), title),
        title=title,
        text=text,
        time=now,
        usage=first_usage(note_type, now),
        project=project.label if project else "",
        project_name=project.name if project else "",
        tags=tags,
        context=Context(
            _labels(params.topics) or _labels((*tags, *inferred.topics))[:6],
            params.task_type or inferred.task_type,
        ),
        type=note_type,
        origin=params.origin,
        expires_at=expires_at,
        related=params.related,
    )


def _labels(given: tuple[str, ...]) -> tuple[str, ...]:
    cleaned = (" ".join(clean(label).split()) for label in given)
    return tuple(dict.fromkeys(label for label in cleaned if label))


def _with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
