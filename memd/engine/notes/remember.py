"""`remember`: keep a note. The reply comes only once its file is on disk and can be recalled."""

from msgspec.structs import replace

from memd.api import methods
from memd.api import records as api
from memd.core.errors import MemdError
from memd.core.lifecycle.decay import first_usage
from memd.core.model import Context, Note
from memd.core.text import durations
from memd.core.text.classify import context_of, note_type_of
from memd.core.text.formatting import shorten, title_of
from memd.core.text.sanitize import clean
from memd.engine.handlers import Request, handles
from memd.engine.notes import duplicates
from memd.engine.notes.editing import follow_pin
from memd.engine.notes.validation import labels, note_text
from memd.engine.serializers import brief_view, printable
from memd.sources.brain.entries import pin_fields
from memd.sources.cited_files import existing_files
from memd.state.projects import Project
from memd.state.writer import Writer


@handles(methods.REMEMBER, check=lambda params: _checked_text(params))
def remember(request: Request, params: api.Remember) -> api.Remembered:
    text, redacted = _checked_text(params)
    project = request.app.projects.resolve(params.project and clean(params.project))
    if not request.viewer.may_write(project.label if project else ""):
        raise MemdError("forbidden", "that project can't be reached from here: one of the two is isolated")
    namespace, near = request.namespace, request.within(project)
    namespace.usage.note_day(request.now)
    with namespace.write(scan=False) as writer:
        note = _draft(request, writer, params, text, project)
        peers = duplicates.peers(near.viewer, note)
        if (before := duplicates.twin_of(note, peers)) and (twin := _confirm(request, before, note)):
            disputes = filter(None, map(near.viewer.find_note, near.viewer.rivals(twin.id)))
            return api.Remembered(
                id=twin.id,
                path=_path(request, twin),
                redacted=redacted,
                confirmed=True,
                newly_pinned=twin.pinned and not before.pinned,
                new_tags=tuple(tag for tag in twin.tags if tag not in before.tags),
                contradicts=tuple(brief_view(request, rival) for rival in disputes),
            )
        replaced = {
            old.id: old for old in (*map(request.viewer.note, params.supersedes), *duplicates.namesakes(note, peers))
        }
        if not all(request.viewer.may_write(old.project) for old in replaced.values()):
            raise MemdError("forbidden", "a note of an isolated project can't replace a global one")
        rivals = duplicates.rivals(note, [peer for peer in peers if peer.id not in replaced])
        writer.create_note(replace(note, supersedes=tuple(replaced)))
        writer.link_related(note)
        writer.stamp_superseded(replaced.values(), note.id)
        writer.add_contests([(note.id, rival.id) for rival in rivals])
        note = writer.written(note.id)
    namespace.indexer.catch_up(request.app.embedder.loaded, most=8, patience=0.05)
    related = duplicates.related(near, note, {rival.id for rival in rivals})
    return api.Remembered(
        id=note.id,
        path=_path(request, note),
        redacted=redacted,
        superseded=tuple(replaced),
        related=tuple(brief_view(request, other) for other in related),
        contradicts=tuple(brief_view(request, rival) for rival in rivals),
    )


def _checked_text(params: api.Remember) -> tuple[str, bool]:
    if params.kind == "colleague" and not (params.about or "").strip():
        raise MemdError("invalid_params", "a colleague needs `about`, the person's name")
    if params.about and params.kind not in ("colleague", "trait"):
        raise MemdError("invalid_params", "`about` is for a colleague or a trait")
    if params.pinned and params.origin != "user":
        raise MemdError("invalid_params", "only the user can pin a note")
    return note_text(params.text)


def _confirm(request: Request, twin: Note, new: Note) -> Note | None:
    """Strengthen the note that says this already. None means that its file has changed or gone meanwhile."""
    with request.namespace.write() as writer:
        if (current := request.viewer.find_note(twin.id)) is None or current.text != twin.text or current.archived:
            return None
        changes = pin_fields(current) if new.pinned and not current.pinned else {}
        if not set(new.tags) <= set(current.tags):
            changes["tags"] = list(labels((*current.tags, *new.tags)))
        if new.origin == "user" and current.origin != "user":
            changes["origin"] = "user"
        if changes:
            writer.edit_note(current, changes)
        if new.pinned and not current.pinned:
            follow_pin(request, writer, current)
        usage, before = request.usage, request.usage.of(current)
        usage.reinforce(current, request.now, confirmed=True)
        usage.last_observed[current.id] = before, usage.of(current)  # so that it can be taken back like any use
        usage.count("reinforcements")
        request.namespace.flush()
        return writer.written(current.id)


def _draft(request: Request, writer: Writer, params: api.Remember, text: str, project: Project | None) -> Note:
    title = shorten(clean(params.title or ""), 200) or title_of(text) or "Note"
    now, tags, inferred = request.now, labels(params.tags), context_of(text)
    note_type = params.type or ("preference" if params.kind in ("rule", "voice", "trait") else note_type_of(text))
    return Note(
        id=writer.unused_id(request.day(now)),
        kind=params.kind,
        path=writer.free_path(project.name if project else "", title),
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
        related=tuple(request.viewer.note(other).id for other in params.related),
        cites=existing_files(text, project.root if project else ""),
    )


def _path(request: Request, note: Note) -> str:
    return printable(request.namespace.brain.root / note.path)
