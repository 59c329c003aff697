"""Take records out of circulation, and put them back. Callers hold `space.writing`, and reconcile afterwards."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from memd.api.records import Forget
from memd.api.upkeep import Restore
from memd.core.errors import MemdError
from memd.core.model import Extract, Message, Note
from memd.engine.app import App
from memd.sources.brain import archive, writer
from memd.sources.brain.note_files import ARCHIVE
from memd.state.namespace import Namespace
from memd.state.writer import restart_fading, set_dormant
from memd.store import extracts, messages, session_digests


class Chosen(NamedTuple):
    notes: list[Note]
    messages: list[Message]
    labels: list[str]  # of the project, if one was named
    extracts: Sequence[Extract] = ()  # facts go with their messages, and are never among these

    @property
    def stored(self) -> list[Message | Extract]:
        return [*self.messages, *self.extracts]


def chosen_by(memory: App, space: Namespace, params: Forget | Restore) -> Chosen:
    """The records of one id, one session or one project, whatever their state."""
    if sum(given is not None for given in (params.id, params.session, params.project)) != 1:
        raise MemdError("invalid_params", "give exactly one of `id`, `session` and `project`")
    if params.id is not None:
        record = space.record(params.id)
        if isinstance(record, Extract) and record.kind == "fact":
            record = space.record(record.source)  # which would go on saying it
        if isinstance(record, Extract):
            return Chosen([], [], [], [record])
        return Chosen([record] if isinstance(record, Note) else [], [record] if isinstance(record, Message) else [], [])
    if params.session is not None:
        return Chosen([], messages.in_session(space.database, params.session), [])
    project = memory.projects.resolve(params.project, record=False)
    if project is None:
        raise MemdError("invalid_params", "`project` is empty")
    if len(keys := memory.projects.namesakes(params.project or "")) > 1:
        raise MemdError("conflict", f"{params.project!r} names several projects; give one's key: {', '.join(keys)}")
    known = {*messages.projects(space.database), *extracts.projects(space.database)}
    labels = [label for label in known if memory.projects.belongs(label, project)]
    drawn = [extract for extract in extracts.in_projects(space.database, labels) if extract.kind != "fact"]
    notes = [note for note in space.notes.values() if memory.projects.belongs(note.project, project)]
    return Chosen(notes, messages.in_projects(space.database, labels), [*labels, *project.keys, project.name], drawn)


def set_archived(space: Namespace, records: Sequence[Message | Extract], archived: bool) -> None:
    said = [record for record in records if isinstance(record, Message)]
    if records:
        with space.database.write() as write:
            messages.set_archived(write, [message.id for message in said], archived)
            session_digests.drop_digests(write, {message.session for message in said})
            extracts.save(write, [replace(one, archived=archived) for one in records if isinstance(one, Extract)])
        space.restate([record.id for record in records])


def retire(space: Namespace, notes: Iterable[Note], reason: str, now: float) -> None:
    """For upkeep, which moves no file that memd didn't write."""
    for note in notes:
        if is_ours(space, note):
            archive.archive_note(space.brain, note, reason, now)
        else:
            set_dormant(space, [note.id], reason)


def is_ours(space: Namespace, note: Note) -> bool:
    return note.id in space.ledger and space.ledger[note.id].ours


def bring_sources_back(space: Namespace, summary: Note, now: float, but: Collection[str] = ()) -> list[Note]:
    """Returns those that were archived."""
    sources = (space.notes.get(source) for source in summary.summarises if source not in but)
    back = [source for source in sources if source and source.archived]
    bring_back(space, back, now)
    return back


def bring_back(space: Namespace, notes: Sequence[Note], now: float) -> None:
    """Each starts to fade afresh, or the next upkeep would take it again."""
    if not notes:
        return
    for note in notes:
        if note.path.startswith(f"{ARCHIVE}/") or not space.ledger[note.id].dormant:
            archive.restore_note(space.brain, note, now)
        restart_fading(space, note, now)
    ids = {note.id for note in notes}
    set_dormant(space, ids, "")
    if files := [file for file in space.brain.files.scan([]).values() if file.brain_id in ids and not file.archived]:
        writer.add_entries(space.brain, files, now)
    listed = archive.entries(space.brain)
    for note in notes:  # Brain keeps a title only in its indexes, so an entry made from the file lacks it
        if listed.get(note.id, {}).get("title", note.title) != note.title:
            archive.amend_entries(space.brain, note.id, {"title": note.title})
    space.flush()
