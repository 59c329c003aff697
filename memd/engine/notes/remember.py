"""Keep a note: write its file, reconcile, and only then reply."""

from msgspec.structs import replace

from memd.api import records as api
from memd.core.errors import MemdError
from memd.core.lifecycle.decay import first_usage
from memd.core.lifecycle.reinforcement import reinforced
from memd.core.model import Context, Note
from memd.core.text import durations
from memd.core.text.classify import context_of, note_type_of
from memd.core.text.formatting import shorten, title_of
from memd.core.text.sanitize import clean
from memd.engine.app import App
from memd.engine.ingest import indexing
from memd.engine.notes import duplicates
from memd.engine.notes.contests import mark_contested
from memd.engine.serializers import brief_view, printable
from memd.sources.brain import writer
from memd.sources.brain.entries import pin_fields
from memd.sources.cited_files import existing_files
from memd.state.namespace import Namespace
from memd.state.projects import Project
from memd.state.reconcile import reconcile_notes
from memd.state.validity import rivals_of
from memd.state.writer import (
    free_path,
    labels,
    live_note,
    note_text,
    reconciled,
    stamp_superseded,
    unused_id,
    write_note,
)


def remember(memory: App, params: api.Remember) -> api.Remembered:
    _check(params)
    text, redacted = note_text(params.text)
    space, now = memory.space(params.namespace, create=True), memory.clock()
    project = memory.projects.resolve(params.project and clean(params.project))
    space.use.note_day(now)
    with space.writing:
        note = _draft(space, params, text, project, now)
        peers = duplicates.peers(memory, space, note, project)
        if (twin := duplicates.twin_of(note, peers)) and (twin := _confirm(space, twin, note, now)):
            disputes = (space.notes[rival] for rival in rivals_of(space, twin.id, now) if rival)
            return api.Remembered(
                id=twin.id,
                path=_path(space, twin),
                redacted=redacted,
                confirmed=True,
                contradicts=tuple(brief_view(memory, space, rival) for rival in disputes),
            )
        replaced = {
            old.id: old
            for old in (*(live_note(space, old, now) for old in params.supersedes), *duplicates.namesakes(note, peers))
        }
        rivals = duplicates.rivals(note, [peer for peer in peers if peer.id not in replaced])
        write_note(space, replace(note, supersedes=tuple(replaced)), now)
        stamp_superseded(space, replaced.values(), note.id, now)
        mark_contested(space, [(note.id, rival.id) for rival in rivals])
        note = reconciled(space, note.id, now)
    if memory.embedder.loaded:
        indexing.catch_up(memory, space, most=8, patience=0.05)
    related = duplicates.related(memory, space, note, project, {rival.id for rival in rivals})
    return api.Remembered(
        id=note.id,
        path=_path(space, note),
        redacted=redacted,
        superseded=tuple(replaced),
        related=tuple(brief_view(memory, space, other) for other in related),
        contradicts=tuple(brief_view(memory, space, rival) for rival in rivals),
    )


def _check(params: api.Remember) -> None:
    if params.kind == "colleague" and not (params.about or "").strip():
        raise MemdError("invalid_params", "a colleague needs `about`, the person's name")
    if params.about and params.kind not in ("colleague", "trait"):
        raise MemdError("invalid_params", "`about` is for a colleague or a trait")
    if params.pinned and params.origin != "user":
        raise MemdError("invalid_params", "only the user can pin a note")


def _confirm(space: Namespace, twin: Note, new: Note, now: float) -> Note | None:
    """Returns None if the twin's file has changed or gone since it was last read."""
    reconcile_notes(space, now)
    if (current := space.notes.get(twin.id)) is None or current.text != twin.text or current.archived:
        return None
    changes = pin_fields(current) if new.pinned and not current.pinned else {}
    if not set(new.tags) <= set(current.tags):
        changes["tags"] = list(labels((*current.tags, *new.tags)))
    if new.origin == "user" and current.origin != "user":
        changes["origin"] = "user"
    if changes:
        writer.edit_note(space.brain, current, changes, now)
    with space.use.lock:
        usage = reinforced(space.usage_of(current), now)
        space.use.set_usage(current.id, replace(usage, confirmations=usage.confirmations + 1))
    space.flush()
    return reconciled(space, current.id, now) if changes else current


def _draft(space: Namespace, params: api.Remember, text: str, project: Project | None, now: float) -> Note:
    title = shorten(clean(params.title or ""), 200) or title_of(text) or "Note"
    tags, inferred = labels(params.tags), context_of(text)
    note_type = params.type or ("preference" if params.kind in ("rule", "voice", "trait") else note_type_of(text))
    return Note(
        id=unused_id(space, now),
        kind=params.kind,
        path=free_path(space, project.name if project else "", title),
        title=title,
        text=text,
        time=now,
        usage=first_usage(note_type, now),
        project=project.label if project else "",
        project_name=project.name if project else "",
        tags=tags,
        context=Context(
            labels(params.topics) or labels((*tags, *inferred.topics))[:6], params.task_type or inferred.task_type
        ),
        type=note_type,
        about="".join(labels([params.about or ""])),
        origin=params.origin,
        pinned=params.pinned,
        expires_at=None if params.expires_in is None else now + durations.seconds(params.expires_in),
        supersedes=params.supersedes,
        related=tuple(live_note(space, other, now).id for other in params.related),
        cites=existing_files(text, project.root if project else ""),
    )


def _path(space: Namespace, note: Note) -> str:
    return printable(space.brain.root / note.path)
