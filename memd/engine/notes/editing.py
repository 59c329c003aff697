"""Change a note. Its earlier versions are kept, and an edit applies only to the version that it was made from."""

from collections.abc import Sequence

from memd.api import editing as api
from memd.api import methods
from memd.core.errors import MemdError
from memd.core.model import DAY, Note, digest
from memd.core.text import durations
from memd.core.text.formatting import shorten, title_of
from memd.core.text.sanitize import clean
from memd.engine.handlers import Request, handles
from memd.engine.notes.validation import labels, note_text
from memd.engine.serializers import edit_version, fields_of
from memd.sources.brain.entries import pin_fields
from memd.sources.brain.front_matter import timestamp
from memd.state.writer import Writer
from memd.store import choices, versions

_LATELY_PINNED = "lately pinned"


@handles(methods.UPDATE)
def update(request: Request, params: api.Update) -> api.Updated:
    text, redacted = (None, False) if params.text is None else note_text(params.text)
    with request.namespace.write() as writer:  # which saves a hand edit as a version before it is overwritten
        note = _unchanged(request, params.id, params.if_version)
        changes = _field_changes(note, params, request.now)
        title = shorten(clean(params.title or ""), 200) or None
        if not (changes or text or title or params.supersedes):
            raise MemdError("invalid_params", "nothing to change was given")
        if params.pinned and not note.pinned and note.outdated(request.now):
            cause = f"was replaced by {note.superseded_by}" if note.superseded_by else "is no longer valid"
            raise MemdError("conflict", f"{note.id} {cause}, so no session would start with it; nothing was changed")
        replaced = replaceable(request, note, params.supersedes)
        if changes or text or title:
            _rewrite(request, writer, note, changes, text, title)
        if params.pinned not in (None, note.pinned):
            follow_pin(request, writer, note)
        supersede(writer, note, replaced)
        return api.Updated(**fields_of(request, writer.written(note.id)), redacted=redacted)


@handles(methods.HISTORY)
def history(request: Request, params: api.OfNote) -> api.History:
    request.namespace.rescan()
    seen = request.namespace.locations.get(params.id)
    # A deleted file's versions are how it is got back.
    if not (seen and seen.gone_at) or params.id in request.namespace.being_purged:
        request.viewer.record(params.id, archived=True)
    if not (found := versions.history(request.database, params.id)):
        raise MemdError("not_found", f"{params.id} has no versions; only notes do")
    return api.History(params.id, [api.Version(*version) for version in found])


@handles(methods.REVERT)
def revert(request: Request, params: api.Revert) -> api.Updated:
    with request.namespace.write() as writer:
        note = _unchanged(request, params.id, params.if_version)
        kept = versions.history(request.database, note.id)
        wanted = kept[1:2] if params.number is None else [old for old in kept if old.number == params.number]
        if not wanted:
            numbers = ", ".join(str(old.number) for old in reversed(kept))
            raise MemdError("not_found", f"{note.id} has no such earlier version; it has {numbers}")
        old = wanted[0]
        changes: dict[str, object] = {"tags": list(old.tags)} if old.title and old.tags != note.tags else {}
        text = None if old.text == note.text else old.text
        # Named even if it is the same, or it might follow the text.
        title = old.title if text is not None or old.title != note.title else None
        _rewrite(request, writer, note, changes, text, title or None)
        return api.Updated(**fields_of(request, writer.written(note.id)))


def supersede(writer: Writer, note: Note, replaced: Sequence[Note]) -> None:
    if replaced:
        writer.edit_note(note, {"supersedes": list(dict.fromkeys((*note.supersedes, *(old.id for old in replaced))))})
        writer.stamp_superseded(replaced, note.id)


def replaceable(request: Request, note: Note, old_ids: Sequence[str]) -> list[Note]:
    if old_ids and (note.id in old_ids or note.outdated(request.now)):
        raise MemdError("conflict", f"{note.id} can replace neither itself nor, while it is outdated, any other note")
    return [request.viewer.note(old_id) for old_id in old_ids]


def _unchanged(request: Request, note_id: str, version: str | None) -> Note:
    note = request.viewer.note(note_id)
    # A client may still hold the version that an earlier release gave, which was of the text alone.
    if version not in (None, edit_version(note), digest(note.text)):
        raise MemdError("conflict", f"{note_id} has changed since it was read; read it again")
    return note


def follow_pin(request: Request, writer: Writer, before: Note) -> None:
    """Let an unpinned note fade from now, or its pinned time would count at once. A pin of today leaves no trace."""
    known = choices.load(request.database, _LATELY_PINNED) or {}
    lately = {note_id: time for note_id, time in known.items() if request.now - time < DAY}
    if not before.pinned:
        lately[before.id] = request.now
    elif lately.pop(before.id, None) is None:
        request.usage.restart_fading(before, request.now)
    writer.save_choice(_LATELY_PINNED, lately)


def _field_changes(note: Note, params: api.Update, now: float) -> dict[str, object]:
    changes: dict[str, object] = {}
    if params.tags is not None:
        changes["tags"] = list(labels(params.tags))
    if params.pinned is not None:
        changes |= pin_fields(note) if params.pinned else {"pinned": False, "pin": None, "pin_scope": None}
    if params.expires_in is not None:
        never = str(params.expires_in).strip().lower() == "never"
        end = None if never else timestamp(now + durations.seconds(params.expires_in))
        changes["expires_at"] = end
        if note.valid_until in (None, note.expires_at):
            changes["valid_until"] = end
    return changes


def _rewrite(
    request: Request, writer: Writer, note: Note, changes: dict[str, object], text: str | None, title: str | None
) -> None:
    if text is not None:
        if note.masked:
            cause = "holds private passages, credentials, comments or image data, which a new text would lose"
            raise MemdError("conflict", f"{request.namespace.brain.root / note.path} {cause}; edit the file by hand")
        changes = {**changes, "updated": timestamp(request.now)}
        # A title that nobody chose follows the text, even if a hand edit has left it behind.
        if title is None and note.title in {title_of(old.text) for old in versions.history(request.database, note.id)}:
            title = title_of(text)
    with (
        writer.transaction() as write
    ):  # an earlier release, or an edit of Brain's index alone, left none that is whole
        versions.record(write, note, request.now)
    writer.edit_note(note, changes, body=text, title=title)
