"""Which records an id, a session or a project stands for, and the archiving of them."""

from collections.abc import Sequence
from typing import NamedTuple

from memd.api.records import Forget
from memd.api.upkeep import Restore
from memd.core.errors import MemdError
from memd.core.model import Extract, Message, Note
from memd.engine.request import Request
from memd.sources.brain.note_files import ARCHIVE
from memd.state.writer import Writer


class Chosen(NamedTuple):
    """The records that a call to `forget` or `restore` names."""

    notes: list[Note]
    messages: list[Message]
    labels: list[str]  # of the project, if one was named
    extracts: Sequence[Extract] = ()  # facts go with their messages, and are never among these

    @property
    def stored(self) -> list[Message | Extract]:
        return [*self.messages, *self.extracts]


def chosen_by(request: Request, params: Forget | Restore) -> Chosen:
    """The records of one id, one session or one project, whatever their state."""
    if sum(given is not None for given in (params.id, params.session, params.project)) != 1:
        raise MemdError("invalid_params", "give exactly one of `id`, `session` and `project`")
    if params.id is not None:
        record = request.viewer.find(params.id)
        if isinstance(record, Extract) and record.kind == "fact":
            record = request.viewer.find(record.source)  # which would go on saying it
        if isinstance(record, Extract):
            return Chosen([], [], [], [record])
        return Chosen([record] if isinstance(record, Note) else [], [record] if isinstance(record, Message) else [], [])
    if params.session is not None:
        return Chosen([], request.viewer.session(params.session), [])
    project = request.app.projects.resolve(params.project, record=False)
    if project is None:
        raise MemdError("invalid_params", "`project` is empty")
    if len(keys := request.app.projects.namesakes(params.project or "")) > 1:
        raise MemdError("conflict", f"{params.project!r} names several projects; give one's key: {', '.join(keys)}")
    viewer = request.viewer.within(project).only_here()
    labels, said, drawn = viewer.stored()
    labels += [*project.keys, project.name]
    return Chosen(viewer.notes(), said, labels, [extract for extract in drawn if extract.kind != "fact"])


def archive_records(request: Request, writer: Writer, chosen: Chosen) -> int:
    """Archive them, with any summary that quotes one, and return their number."""
    # A dormant one moves too, or the next change to its file would wake it.
    locations = request.namespace.locations
    notes = [
        note
        for note in chosen.notes
        if not note.archived or (locations[note.id].dormant and not note.path.startswith(f"{ARCHIVE}/"))
    ]
    said = [record for record in chosen.stored if not record.archived]
    writer.archive_notes(notes, "forget")
    writer.set_archived(said, True)
    ids, quoted = {note.id for note in chosen.notes}, set()
    for summary in request.viewer.notes("summary"):
        if not summary.archived and summary.id not in ids and ids.intersection(summary.summarises):
            writer.restore_sources(summary, but=ids)
            writer.retire([summary], "one of its sources was forgotten")
            quoted |= ids.intersection(summary.summarises)
    return len(quoted.union(note.id for note in notes)) + len(said)
