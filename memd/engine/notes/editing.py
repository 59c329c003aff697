"""Change a note. Its earlier texts are kept, and an edit applies only to the text that it was made from."""

from collections.abc import Sequence

from memd.api import editing as api
from memd.core.errors import MemdError
from memd.core.model import Note
from memd.core.prompt.session import version_of
from memd.core.text import durations
from memd.core.text.formatting import shorten, title_of
from memd.core.text.sanitize import clean
from memd.engine.app import App
from memd.engine.recall.browse import readable
from memd.engine.serializers import fields_of
from memd.sources.brain import writer
from memd.sources.brain.entries import pin_fields
from memd.sources.brain.front_matter import timestamp
from memd.state.namespace import Namespace
from memd.state.reconcile import reconcile_notes
from memd.state.writer import labels, live_note, note_text, reconciled, restart_fading, stamp_superseded
from memd.store import versions


def update(memory: App, params: api.Update) -> api.Updated:
    space, now = memory.space(params.namespace), memory.clock()
    text, redacted = (None, False) if params.text is None else note_text(params.text)
    with space.writing:
        note = _unchanged(space, params.id, params.if_version, now)
        changes = _field_changes(note, params, now)
        title = shorten(clean(params.title or ""), 200) or None
        if not (changes or text or title or params.supersedes):
            raise MemdError("invalid_params", "nothing to change was given")
        _replaceable(space, note, params.supersedes, now)
        if changes or text or title:
            _rewrite(space, note, changes, text, title, now)
        if note.pinned and params.pinned is False:  # or all the time that it was pinned would count at once
            restart_fading(space, note, now)
        supersede(space, note, params.supersedes, now)
        note = reconciled(space, note.id, now)
    return api.Updated(**fields_of(memory, space, note), redacted=redacted)


def history(memory: App, params: api.OfNote) -> api.History:
    space = memory.space(params.namespace)
    reconcile_notes(space, memory.clock())
    seen = space.ledger.get(params.id)
    if not (seen and seen.gone_at):  # a deleted file's versions are how it is got back
        readable(space, params.id, memory.clock(), archived=True)
    if not (found := versions.history(space.database, params.id)):
        raise MemdError("not_found", f"{params.id} has no versions; only notes do")
    return api.History(params.id, [api.Version(*version) for version in found])


def revert(memory: App, params: api.Revert) -> api.Updated:
    space, now = memory.space(params.namespace), memory.clock()
    with space.writing:
        note = _unchanged(space, params.id, params.if_version, now)
        kept = versions.history(space.database, note.id)
        wanted = kept[1:2] if params.number is None else [old for old in kept if old.number == params.number]
        if not wanted:
            numbers = ", ".join(str(old.number) for old in reversed(kept))
            raise MemdError("not_found", f"{note.id} has no such earlier version; it has {numbers}")
        _rewrite(space, note, {}, wanted[0].text, None, now)
        return api.Updated(**fields_of(memory, space, reconciled(space, note.id, now)))


def supersede(space: Namespace, note: Note, old_ids: Sequence[str], now: float) -> None:
    if old := _replaceable(space, note, old_ids, now):
        writer.edit_note(space.brain, note, {"supersedes": list(dict.fromkeys((*note.supersedes, *old_ids)))}, now)
        stamp_superseded(space, old, note.id, now)


def _replaceable(space: Namespace, note: Note, old_ids: Sequence[str], now: float) -> list[Note]:
    if old_ids and (note.id in old_ids or note.outdated(now)):
        raise MemdError("conflict", f"{note.id} can replace neither itself nor, while it is outdated, any other note")
    return [live_note(space, old_id, now) for old_id in old_ids]


def _unchanged(space: Namespace, note_id: str, version: str | None, now: float) -> Note:
    reconcile_notes(space, now)  # which also saves a hand edit as a version before it is overwritten
    note = live_note(space, note_id, now)
    if version is not None and version != version_of(note):
        raise MemdError("conflict", f"{note_id} has changed since it was read; read it again")
    return note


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
    space: Namespace, note: Note, changes: dict[str, object], text: str | None, title: str | None, now: float
) -> None:
    if text is not None:
        if note.masked:
            cause = "holds private passages or credentials that memd never kept, and a new text would lose them"
            raise MemdError("conflict", f"{space.brain.root / note.path} {cause}; edit the file by hand")
        changes = {**changes, "updated": timestamp(now)}
        # A title that nobody chose follows the text, even if a hand edit has left it behind.
        if title is None and note.title in {title_of(old.text) for old in versions.history(space.database, note.id)}:
            title = title_of(text)
    writer.edit_note(space.brain, note, changes, now, body=text, title=title)
