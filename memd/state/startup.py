"""Open a store, whatever state a crash or a bad disk left it in. A sound one costs no full check."""

import gc
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

import structlog

from memd import disk
from memd.core.model import Clock
from memd.core.text.erased import ErasedTexts
from memd.sources.vaults import Rules
from memd.state import purge_plan
from memd.state.namespace import Namespace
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
    """Restore a closed store if it is damaged, and return whether it was."""
    path = data / "memd.db"
    if cause := integrity.at_a_glance(path) or integrity.find(path):
        _restore(path, cause, now)
    return bool(cause)


def open_namespace(data: Path, cache: Path, brain: Path, clock: Clock, rules: Rules | None = None) -> Namespace:
    crashed = connections.wal_of(data / "memd.db").exists()  # a clean stop leaves none
    namespace = Namespace(data, cache, brain, clock, rules)
    if not snapshot.is_current(namespace.database, namespace.index.mark):
        namespace.indexer.sync_stored(namespace.index)
    with namespace.write() as writer:
        if crashed:
            with suppress(OSError):
                _clear_debris(data, cache, brain)
        with suppress(*STORAGE_ERRORS):  # it is tried again, and reported, while the daemon runs
            _uphold_tombstones(namespace, writer.now)
            writer.finish_purges()
            writer.make_turns()
    return namespace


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


def _uphold_tombstones(namespace: Namespace, now: float) -> None:
    """Purge again what a database from before a purge, restored by memd or by hand, has brought back."""
    data = namespace.folder
    copied = tombstone_file.load(data)
    unknown = erasure.later_than(namespace.tombstones, copied)
    namespace.tombstones = marks = namespace.tombstones | unknown  # at once, even if the disk takes nothing
    if unknown or choices.load(namespace.database, recovery.RESTORED):
        stored = namespace.database.scan("SELECT id FROM messages UNION ALL SELECT id FROM extracts")
        # A plain file's id comes from its path, and a later file there is a new note.
        gone = [note_id for note_id, seen in namespace.locations.items() if seen.gone_at]
        ids = [*gone, *(record_id for (record_id,) in stored)]
        if purged := [record_id for record_id in ids if erasure.mark("record", record_id) in marks]:
            said = messages.by_ids(namespace.database, purged)
            plan = purge_plan.Plan(now, purged, set(), {message.session for message in said}, set())
            purge_plan.adopt(namespace, plan, unknown)
        if ErasedTexts(unknown):
            with namespace.database.write() as write:
                erasure.plan_text_erasure(write)
        namespace.defer(partial(erasure.add_tombstones, marks=unknown))
    if marks != copied:
        tombstone_file.save(data, marks)
