"""Remove records from the store, and on request every trace of them from the files that memd holds.

Callers hold `space.writing`.
"""

import sqlite3
from collections.abc import Callable, Sequence

from memd import disk
from memd.core.index_keys import index_key, is_message_id, message_key
from memd.state.namespace import Namespace
from memd.store import backups, choices, connections, contests, erasure, extracts, tombstone_file
from memd.store.database import Transaction

_UNFINISHED = "erasure unfinished"


def delete_rows(space: Namespace, ids: Sequence[str], also: Callable[[Transaction], object] = lambda _: None) -> None:
    """A message takes its facts along, and both leave the index. `also` runs in the same transaction."""
    drawn = [*extracts.by_ids(space.database, ids), *extracts.by_sources(space.database, ids)]
    keys = [*map(message_key, filter(is_message_id, ids)), *map(index_key, drawn)]
    ids = [*ids, *(extract.id for extract in drawn)]
    space.flush()  # or a write that is still waiting would bring a row back
    with space.database.write() as write:
        unmentioned = erasure.delete_records(write, ids)
        also(write)
    space.index.remove([*keys, *unmentioned.values()])
    space.use.drop([*ids, *unmentioned])
    space.contests = contests.load(space.database)
    space.tombstones = erasure.tombstones(space.database)
    for record_id in ids:
        space.ledger.pop(record_id, None)


def erase_records(space: Namespace, ids: Sequence[str]) -> None:
    begin_erasure(space, ids)
    finish_erasure(space)


def begin_erasure(space: Namespace, ids: Sequence[str], also: Callable[[Transaction], object] = lambda _: None) -> None:
    """Erased notes must have left the index before `finish_erasure`."""

    def mark_and_more(write: Transaction) -> None:
        choices.save(write, _UNFINISHED, True)
        also(write)

    delete_rows(space, ids, mark_and_more)


def is_unfinished(space: Namespace) -> bool:
    return bool(choices.load(space.database, _UNFINISHED))


def finish_erasure(space: Namespace) -> None:
    """Also later, in case memd died halfway or the disk was full."""
    if not is_unfinished(space):
        return
    space.holds_erased_text = True
    tombstone_file.save(space.database.path.parent, space.tombstones)
    space.cache.discard_words()
    with space.cache.vector_lock:
        space.cache.drop_unused_vectors(space.index.live_digests())
    disk.sweep_drafts(space.brain.root)  # one of an index, or of a note, could quote it
    # The scrub comes first since it reads every page, and may find damage for which the backups are needed.
    try:
        space.database.scrub()
    except sqlite3.Error as error:
        if connections.means_unwritable(error):
            backups.discard(space.database)  # which may make the room for the next try
        raise
    backups.discard(space.database)
    with space.database.write() as write:
        choices.save(write, _UNFINISHED, False)
