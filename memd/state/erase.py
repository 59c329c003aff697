"""Erasure: remove records from the store and, for a purge, every trace of them from the files that memd holds."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from memd import disk
from memd.core.index_keys import index_key, is_message_id, message_key
from memd.store import backups, choices, connections, contests, erasure, extracts, tombstone_file
from memd.store.database import Transaction

if TYPE_CHECKING:
    from memd.state.namespace import Namespace

_UNFINISHED = "erasure unfinished"


def delete_rows(
    namespace: Namespace, ids: Sequence[str], also: Callable[[Transaction], object] = lambda _: None
) -> None:
    """Delete records from the database and the index. A message takes its facts along."""
    drawn = [*extracts.by_ids(namespace.database, ids), *extracts.by_sources(namespace.database, ids)]
    keys = [*map(message_key, filter(is_message_id, ids)), *map(index_key, drawn)]
    ids = [*ids, *(extract.id for extract in drawn)]
    namespace.flush()  # or a write that is still waiting would bring a row back
    with namespace.database.write() as write:
        unmentioned = erasure.delete_records(write, ids)
        also(write)
    namespace.index.remove([*keys, *unmentioned.values()])
    namespace.usage.drop([*ids, *unmentioned])
    reload_contests(namespace)
    namespace.tombstones = erasure.tombstones(namespace.database)
    for record_id in ids:
        namespace.locations.pop(record_id, None)


def reload_contests(namespace: Namespace) -> None:
    namespace._snapshot = replace(namespace._snapshot, contests=contests.load(namespace.database))


def erase_records(namespace: Namespace, ids: Sequence[str]) -> None:
    begin_erasure(namespace, ids)
    finish_erasure(namespace)


def begin_erasure(
    namespace: Namespace, ids: Sequence[str], also: Callable[[Transaction], object] = lambda _: None
) -> None:
    """Delete the rows, and note that traces are left. Erased notes must have left the index before `finish_erasure`."""

    def mark_and_more(write: Transaction) -> None:
        choices.save(write, _UNFINISHED, True)
        also(write)

    delete_rows(namespace, ids, mark_and_more)


def is_unfinished(namespace: Namespace) -> bool:
    return bool(choices.load(namespace.database, _UNFINISHED))


def finish_erasure(namespace: Namespace) -> None:
    """Remove the traces, from caches, backups and free pages. It also runs later, in case it was cut short."""
    if not is_unfinished(namespace):
        return
    namespace.indexer.holds_erased_text = True
    tombstone_file.save(namespace.folder, namespace.tombstones)
    namespace.cache.discard_words()
    with namespace.cache.vector_lock:
        namespace.cache.drop_unused_vectors(namespace.index.live_digests())
    disk.sweep_drafts(namespace.brain.root)  # one of an index, or of a note, could quote it
    # The scrub comes first since it reads every page, and may find damage for which the backups are needed.
    try:
        namespace.database.scrub()
    except sqlite3.Error as error:
        if connections.means_unwritable(error):
            backups.discard(namespace.database)  # which may make the room for the next try
        raise
    backups.discard(namespace.database)
    with namespace.database.write() as write:
        choices.save(write, _UNFINISHED, False)
