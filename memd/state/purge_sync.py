"""Carry a purge between the machines that share a Brain folder."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from memd.sources import coerce
from memd.sources.brain import archive
from memd.sources.brain.contexts import SessionContext, drop_contexts
from memd.sources.brain.folder import Survey
from memd.sources.brain.identity import is_plain_id
from memd.sources.brain.json_files import items, members
from memd.sources.brain.repair import Repair
from memd.state.erase import erase_records
from memd.store import erasure

if TYPE_CHECKING:
    from memd.state.namespace import Namespace


def follow_erasures(namespace: Namespace, survey: Survey) -> set[str]:
    """Erase memd's copies of what the folder says was erased, and return all such ids."""
    erased = set(survey.erased)
    for record in items(namespace.brain.erasures.read(), "erased_files"):
        note_id = coerce.text(record.get("erased_id"))
        seen = namespace.locations.get(note_id)
        with suppress(ValueError):  # a later plain file at that path has the same id, and is another note
            later = seen and seen.first_seen >= (coerce.moment(record.get("erased_date")) or 0.0) - 0.001
            if note_id not in survey.files and not later:
                erased.add(note_id)
    if held := [note_id for note_id in erased if note_id in namespace.locations]:
        erase_records(namespace, held)
    return erased


def purge_repairs(namespace: Namespace, survey: Survey, contexts: list[SessionContext], now: float) -> list[Repair]:
    """The repairs for what was purged here, and a merge has brought back. Such notes are taken out of `survey`."""
    if not namespace.tombstones:
        return []
    brain, repairs = namespace.brain, list[Repair]()
    listed = (members(file.read(), "memories") for file in (brain.index, brain.archive_index))
    for note_id in sorted(set(survey.files).union(*listed).difference(namespace.locations, survey.erased)):
        if not is_plain_id(note_id) and namespace.was_erased(note_id):
            survey.erased.add(note_id)
            survey.notes.pop(note_id, None)
            repairs += [] if brain.erasures.fault else [partial(archive.record_erasures, brain, {note_id}, now)]
    repairs += _for_returned_files(namespace, survey, now)
    wrong = erasure.wrong_times(namespace.tombstones, {context.project for context in contexts}, now)
    tombstones = namespace.tombstones | wrong if wrong else namespace.tombstones
    purged = {
        context.session
        for context in contexts
        if namespace.is_purged(context.session)
        or context.time < erasure.purged_until(tombstones, context.project) - 0.001
    } - {""}

    def is_purged(record: dict[str, Any]) -> bool:
        return coerce.text(record.get("session_id")) in purged

    if purged and not brain.contexts.fault:
        repairs.append(partial(drop_contexts, brain.contexts, is_purged))
    return repairs


def _for_returned_files(namespace: Namespace, survey: Survey, now: float) -> list[Repair]:
    """Finish what was erased while the folder was away: delete purged notes' files, and plan to erase strings."""
    repairs, erased = list[Repair](), namespace.erased_texts
    for note_id, file in survey.files.items():
        seen = namespace.locations.get(note_id)
        if not seen and erasure.file_mark(file.path, file.digest) in namespace.tombstones:
            survey.erased.add(note_id)
            survey.notes.pop(note_id, None)
            repairs.append(partial(archive.erase_notes, namespace.brain, {note_id}, [file.path], now))
        elif erased and seen and seen.gone_at and erased.found_in(f"{file.path} {file.fields} {file.body}"):
            namespace.defer(erasure.plan_text_erasure)
    return repairs
