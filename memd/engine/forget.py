"""Forgetting archives. Only a purge erases."""

from collections.abc import Sequence

from memd.api import records as api
from memd.core.indexing import message_key
from memd.core.model import Message, Note
from memd.engine.browse import existing
from memd.engine.erase import erase_records
from memd.engine.memory import Memory
from memd.engine.reconcile import reconcile_notes
from memd.engine.space import Space
from memd.sources.brain import archive
from memd.store import erasure, messages


def forget(memory: Memory, params: api.Forget) -> api.Forgotten:
    space, now = memory.space(params.namespace), memory.clock()
    with space.writing:
        reconcile_notes(space, now)  # the file may have moved a moment ago
        record = existing(space, params.id or "")
        if params.purge:
            _purge(space, record, now)
        elif isinstance(record, Message):
            set_archived(space, [record], True)
        elif not record.archived:
            archive.archive_note(space.brain, record, "forget", now)
            reconcile_notes(space, now)
    return api.Forgotten(id=record.id, action="purged" if params.purge else "archived", count=1)


def set_archived(space: Space, said: Sequence[Message], archived: bool) -> None:
    with space.database.write() as write:
        messages.set_archived(write, [message.id for message in said], archived)
    keys = [message_key(message.id) for message in said]
    space.index.restate(keys, [message.project for message in said], [archived] * len(said))


def _purge(space: Space, record: Note | Message, now: float) -> None:
    if isinstance(record, Note):
        archive.erase_note(space.brain, record.id, record.path, now)
        reconcile_notes(space, now)
    else:
        marks = [erasure.mark("record", record.id)]
        with space.database.write() as write:
            erasure.add_tombstones(write, marks, now)
        space.tombstones.update(dict.fromkeys(marks, now))
        space.index.remove([message_key(record.id)])
    erase_records(space, [record.id])
