"""Erasing a string from a namespace, and leaving the rest of each record.

Its hash is written down first, and the database is rewritten last. So a start after a crash finds the string again by
its hash, in whatever still holds it, and does every step once more.
"""

from __future__ import annotations

import secrets
from itertools import chain
from typing import TYPE_CHECKING

from msgspec.structs import replace

from memd.core.index_keys import index_key
from memd.core.text.erased import Spellings, mark_of
from memd.sources.brain import text_erasure
from memd.sources.brain.note_files import is_note_path
from memd.sources.brain.writer import drop_search_cache
from memd.state import erase
from memd.state.reconcile import reconcile_notes
from memd.store import choices, erasure, note_locations, recovery, text_rows, tombstone_file
from memd.store.database import Transaction

if TYPE_CHECKING:
    from memd.state.namespace import Namespace


def adopt(namespace: Namespace, text: str) -> None:
    known = text in namespace.erased_texts.found_in(text)
    marks = {} if known else {mark_of(text, secrets.token_hex(8)): erasure.FOR_EVER}
    with namespace.database.write() as write:
        erasure.add_tombstones(write, marks)
        erasure.plan_text_erasure(write)
    namespace.tombstones = namespace.tombstones | marks


def is_unfinished(namespace: Namespace) -> bool:
    return bool(choices.load(namespace.database, erasure.TEXT_PLANNED))


def carry_out(namespace: Namespace, now: float, text: str = "") -> None:
    """Erase `text`, and every string that was erased before. The traces are left to `erase.finish_erasure`."""
    if not is_unfinished(namespace):
        return
    tombstone_file.save(namespace.folder, namespace.tombstones)
    namespace.sessions.drop_text()
    namespace.flush()
    held = chain(text_rows.all_texts(namespace.database), chain.from_iterable(text_erasure.contents(namespace.brain)))
    spellings = Spellings(filter(None, chain([text], *filter(None, map(namespace.erased_texts.found_in, held)))))
    _erase_in_folder(namespace, spellings, now)
    for folder in recovery.set_aside(namespace.folder):
        recovery.discard_files(folder)
    _erase_in_database(namespace, spellings)


def affected_files(namespace: Namespace, spellings: Spellings) -> dict[str, str]:
    """The Brain folder's files that an erasure changes, each with the path that it is to have."""
    database = namespace.database
    versions = [row for row, text in text_rows.texts(database, "versions") if spellings.are_in(text)]
    once_held = filter(None, map(namespace.locations.get, text_rows.ids_of(database, "versions", versions)))
    return text_erasure.affected(namespace.brain, spellings, {seen.path for seen in once_held if not seen.gone_at})


def _erase_in_folder(namespace: Namespace, spellings: Spellings, now: float) -> None:
    brain = namespace.brain
    dormant = {note_id: seen.dormant for note_id, seen in namespace.locations.items() if seen.dormant}
    drop_search_cache(brain)
    moved = text_erasure.rename(brain, affected_files(namespace, spellings))
    if any(old != new for old, new in moved.items()):
        text_erasure.rewrite_json(brain, spellings, moved)
        reconcile_notes(namespace, now)  # a plain file keeps its id through a move or an edit, but not both at once
    for path in filter(is_note_path, moved.values()):
        text_erasure.rewrite(brain, path, spellings)
    text_erasure.rewrite_json(brain, spellings, moved)
    reconcile_notes(namespace, now)
    woken = {
        note_id: replace(seen, dormant=dormant[note_id])
        for note_id, seen in namespace.locations.items()
        if note_id in dormant and not seen.dormant
    }
    if woken:
        with namespace.database.write() as write:
            note_locations.save(write, woken)
        namespace.locations.update(woken)
        reconcile_notes(namespace, now)


def _erase_in_database(namespace: Namespace, spellings: Spellings) -> None:
    rows = text_rows.holding(namespace.database, spellings)
    old, new = text_rows.stored(namespace.database, rows), []

    def also(write: Transaction) -> None:
        new.extend(text_rows.rewrite(write, spellings, rows, old))
        choices.save(write, erasure.TEXT_PLANNED, False)

    namespace.cache.discard_words()  # first: a message keeps its key, so a start would take its old words for current
    erase.begin_erasure(namespace, [], also)
    namespace.locations.update(note_locations.load(namespace.database))
    namespace.index.remove(list(map(index_key, old)))
    namespace.index.add(new)
