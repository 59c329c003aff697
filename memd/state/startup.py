"""Open a store, whatever state a crash or a bad disk left it in. A sound one costs no full check."""

import gc
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import structlog

from memd import disk
from memd.state import purge_plan
from memd.state.namespace import Namespace
from memd.state.reconcile import reconcile_notes
from memd.store import backups, choices, connections, erasure, integrity, messages, recovery, snapshot, tombstone_file
from memd.store.database import STORAGE_ERRORS

log = structlog.get_logger()

Opened = TypeVar("Opened")


def restoring(data: Path, now: float, opener: Callable[[], Opened]) -> Opened:
    """Call `opener`, and if the database in `data` turns out to be damaged, restore it and call again."""
    path = data / "memd.db"
    recovery.finish(path)
    if cause := "it was missing" if recovery.is_lost(path) else integrity.at_a_glance(path):
        _restore(path, cause, now)
    try:
        return opener()
    except Exception:  # a garbled value can raise anything, so only a look at the file tells
        if not (cause := integrity.find(path)):
            raise
    gc.collect()  # which closes the half-opened store
    _restore(path, cause, now)
    return opener()


def restore_if_damaged(data: Path, now: float) -> bool:
    """The store is closed. Returns whether it was restored."""
    path = data / "memd.db"
    if cause := integrity.at_a_glance(path) or integrity.find(path):
        _restore(path, cause, now)
    return bool(cause)


def open_space(data: Path, cache: Path, brain: Path, now: float) -> Namespace:
    crashed = connections.wal_of(data / "memd.db").exists()  # a clean stop leaves none
    space = Namespace(data, cache, brain)
    if not snapshot.is_current(space.database, space.index.mark):
        space.sync_stored(space.index)
    reconcile_notes(space, now)
    if crashed:
        with suppress(OSError):
            _clear_debris(data, cache, brain)
    with suppress(*STORAGE_ERRORS):  # it is tried again, and reported, while the daemon runs
        _uphold_tombstones(space, now)
        purge_plan.carry_out(space, None)
    return space


def _restore(path: Path, cause: str, now: float) -> None:
    folder = recovery.restore(path, cause, now)
    # A namespace's name stays out of the log, and its hash is enough to find the folder.
    within = f"namespaces/*-{path.parent.name.rpartition('-')[2]}/" if path.parent.parent.name == "namespaces" else ""
    log.error(
        "a damaged database was set aside",
        folder=f"{within}{folder.relative_to(path.parent)}",
        report=(folder / recovery.REPORT).read_text().strip(),
    )


def _clear_debris(data: Path, cache: Path, brain: Path) -> None:
    backups.drop_draft(data / "memd.db")
    for root in (data, cache, brain):
        disk.sweep_drafts(root)


def _uphold_tombstones(space: Namespace, now: float) -> None:
    """A database that was restored, by memd or by hand, may be from before a purge."""
    data = space.database.path.parent
    copied = tombstone_file.load(data)
    unknown = erasure.later_than(space.tombstones, copied)
    space.tombstones = marks = space.tombstones | unknown  # at once, even if the disk takes nothing
    if unknown or choices.load(space.database, recovery.RESTORED):
        stored = space.database.scan("SELECT id FROM messages UNION ALL SELECT id FROM extracts")
        # A plain file's id comes from its path, and a later file there is a new note.
        gone = [note_id for note_id, seen in space.ledger.items() if seen.gone_at]
        ids = [*gone, *(record_id for (record_id,) in stored)]
        if purged := [record_id for record_id in ids if erasure.mark("record", record_id) in marks]:
            said = messages.by_ids(space.database, purged)
            plan = purge_plan.Plan(now, purged, set(), {message.session for message in said}, set())
            purge_plan.adopt(space, plan, unknown)
        space.defer(partial(erasure.add_tombstones, marks=unknown))
    if marks != copied:
        tombstone_file.save(data, marks)
