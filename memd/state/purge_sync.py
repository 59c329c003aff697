"""Carry a purge between the machines that share a Brain folder. Callers hold `space.writing`."""

from contextlib import suppress
from functools import partial
from typing import Any

from memd.sources import coerce
from memd.sources.brain import archive
from memd.sources.brain.contexts import drop_contexts
from memd.sources.brain.folder import Survey
from memd.sources.brain.identity import is_plain_id
from memd.sources.brain.json_files import items, members
from memd.sources.brain.repair import Repair
from memd.state.erase import erase_records
from memd.state.namespace import Namespace
from memd.store import erasure


def follow_erasures(space: Namespace, survey: Survey) -> set[str]:
    """Erase memd's copies of what the folder says was erased, and return all such ids."""
    erased = set(survey.erased)
    for record in items(space.brain.erasures.read(), "erased_files"):
        note_id = coerce.text(record.get("erased_id"))
        seen = space.ledger.get(note_id)
        with suppress(ValueError):  # a later plain file at that path has the same id, and is another note
            later = seen and seen.first_seen >= (coerce.moment(record.get("erased_date")) or 0.0) - 0.001
            if note_id not in survey.files and not later:
                erased.add(note_id)
    if held := [note_id for note_id in erased if note_id in space.ledger]:
        erase_records(space, held)
    return erased


def purge_repairs(space: Namespace, survey: Survey, now: float) -> list[Repair]:
    """For what was purged here, and a merge has brought back. Such notes are taken out of `survey`."""
    if not space.tombstones:
        return []
    brain, repairs = space.brain, list[Repair]()
    listed = (members(file.read(), "memories") for file in (brain.index, brain.archive_index))
    for note_id in sorted(set(survey.files).union(*listed).difference(space.ledger, survey.erased)):
        if not is_plain_id(note_id) and erasure.mark("record", note_id) in space.tombstones:
            survey.erased.add(note_id)
            survey.notes.pop(note_id, None)
            repairs += [] if brain.erasures.fault else [partial(archive.record_erasure, brain, note_id, now)]
    purged = {
        context.session
        for context in space.contexts
        if space.is_purged(context.session)
        or context.time < space.tombstones.get(erasure.mark("project", context.project), -1) - 0.001
    } - {""}

    def is_purged(record: dict[str, Any]) -> bool:
        return coerce.text(record.get("session_id")) in purged

    if purged and not brain.contexts.fault:
        repairs.append(partial(drop_contexts, brain.contexts, is_purged))
    return repairs
