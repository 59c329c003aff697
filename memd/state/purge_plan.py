"""The plan of a purge, written down before anything is erased, so that one which is cut short gets finished.

Otherwise the note that was named could be gone, and a second try be refused, while its summary still quotes it.
"""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from memd import disk
from memd.core.model import digest
from memd.sources import coerce
from memd.sources.brain import archive
from memd.sources.brain.contexts import drop_contexts
from memd.sources.brain.note_files import NoteFile
from memd.sources.copy_names import conflicts_with
from memd.state import erase, erase_text
from memd.state.reconcile import reconcile_notes
from memd.store import choices, daily_counts, erasure, recovery, session_details, session_digests, sessions
from memd.store.database import Transaction

if TYPE_CHECKING:
    from memd.state.namespace import Namespace

_PLANS = "purges planned"


class Plan(Struct, frozen=True):
    """What one purge is to erase."""

    time: float
    ids: list[str]
    note_ids: set[str]
    sessions: set[str]
    projects: set[str]  # case-folded
    redundant_copies: frozenset[str] = frozenset()  # by `fingerprint`
    kept_copies: frozenset[str] = frozenset()
    set_aside: tuple[str, ...] = ()  # digests of the names of the folders in `damaged/` that are older than it
    withheld: bool = False  # it was held up, and the rows of all but its notes are deleted


def fingerprint(file: NoteFile) -> str:
    """A hash that stands for a file. Its name could quote the note, and once changed it is another file."""
    return digest(file.path, file.digest)


def adopt(namespace: Namespace, plan: Plan, marks: Mapping[str, float]) -> None:
    plans = [*_plans(namespace), plan]
    with namespace.database.write() as write:
        choices.save(write, _PLANS, plans)
        erasure.add_tombstones(write, marks)  # so that no more of it is recorded meanwhile
    namespace.tombstones = {**namespace.tombstones, **marks}


def is_unfinished(namespace: Namespace) -> bool:
    return bool(_plans(namespace)) or erase_text.is_unfinished(namespace) or erase.is_unfinished(namespace)


def carry_out(namespace: Namespace) -> None:
    while plans := _plans(namespace):
        _erase(namespace, plans[0], plans[1:])
    namespace.being_purged = frozenset()
    erase.finish_erasure(namespace)


def withhold(namespace: Namespace) -> None:
    """Keep what can't be erased yet from being given out. A note's rows stay, since they say where its file is."""

    def also(write: Transaction) -> None:
        for plan in new:
            _drop_derived_rows(plan, write)
        choices.save(write, _PLANS, [replace(plan, withheld=True) for plan in plans])

    if not (plans := _plans(namespace)):
        return
    namespace.being_purged = frozenset(key for plan in plans for key in plan.note_ids | plan.sessions)
    reconcile_notes(namespace, plans[-1].time)
    if new := [plan for plan in plans if not plan.withheld]:
        namespace.sessions.drop_text()
        erase.begin_erasure(namespace, [key for plan in new for key in plan.ids if key not in plan.note_ids], also)


def _plans(namespace: Namespace) -> list[Plan]:
    return msgspec.convert(choices.load(namespace.database, _PLANS) or [], list[Plan])


def _erase(namespace: Namespace, plan: Plan, later: list[Plan]) -> None:
    def about_them(context: dict[str, Any]) -> bool:
        session, project = coerce.text(context.get("session_id")), coerce.text(context.get("project"))
        return session in plan.sessions or project.casefold() in plan.projects

    def also(write: Transaction) -> None:
        _drop_derived_rows(plan, write)
        choices.save(write, _PLANS, later)

    _erase_files(namespace, plan)
    for folder in recovery.set_aside(namespace.folder):
        if digest(folder.name) in plan.set_aside:
            recovery.discard_files(folder)
    drop_contexts(namespace.brain.contexts, about_them)
    namespace.sessions.drop_text()
    erase.begin_erasure(namespace, plan.ids, also)
    reconcile_notes(namespace, plan.time)


def _drop_derived_rows(plan: Plan, write: Transaction) -> None:
    session_digests.drop_digests(write, plan.sessions)
    session_details.drop(write, plan.sessions)
    daily_counts.drop(write, plan.projects)
    sessions.drop_all_text(write)  # any prompt may have quoted what is being erased


def _erase_files(namespace: Namespace, plan: Plan) -> None:
    brain = namespace.brain
    locations = ((note_id, namespace.locations.get(note_id)) for note_id in plan.note_ids)
    paths = {note_id: {seen.path} if seen and not seen.gone_at else set() for note_id, seen in locations}
    copies, kept = set(), set()
    brain.files.scan([])
    for file in brain.files.with_copies():
        if (mark := fingerprint(file)) in plan.kept_copies:
            kept.add(file.path)
        elif mark in plan.redundant_copies:
            copies.add(file.path)
        elif file.brain_id in paths and not conflicts_with(file.path):
            paths[file.brain_id].add(file.path)
    archive.erase_files(brain, copies)  # first: without its original, a copy would become a note
    if paths:
        archive.erase_notes(brain, paths.keys(), set[str]().union(*paths.values()) - kept, plan.time)
    for folder in {(brain.root / path).parent for path in copies.union(*paths.values())}:
        with suppress(FileNotFoundError):
            disk.sync(folder)  # or a power cut could bring the file back
