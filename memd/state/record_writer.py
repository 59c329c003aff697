"""Writes to `memd.db` that keep the index, and what else is held in memory, in step."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from memd.core.index_keys import index_key
from memd.core.model import Extract, Message
from memd.state import erase, erase_text, purge_plan
from memd.state.recording import Recording, store
from memd.store import (
    choices,
    contests,
    erasure,
    extracts,
    lessons,
    messages,
    note_locations,
    session_details,
    session_digests,
    text_rows,
    transcripts,
    turns,
)
from memd.store.database import STORAGE_ERRORS, Transaction
from memd.store.note_locations import NoteLocation

if TYPE_CHECKING:
    from memd.state.namespace import Namespace

Also = Callable[[Transaction], object]  # more to write in the same transaction


class RecordWriter:
    """The half of a `Writer` that changes rows."""

    def __init__(self, namespace: Namespace, now: float) -> None:
        self.now = now
        self._namespace = namespace

    def transaction(self) -> AbstractContextManager[Transaction]:
        """A transaction, for tables of which memory holds no copy."""
        return self._namespace.database.write()

    def save_choice(self, name: str, value: object) -> None:
        with self.transaction() as write:
            choices.save(write, name, value)

    def record(self, recording: Recording) -> tuple[list[Message], int]:
        """Store what was read. Returns the messages that were new, and how many moved to another project."""
        return store(self._namespace, recording, self.now)

    def make_turns(self) -> None:
        """Put the messages of an earlier format into turns."""
        namespace = self._namespace
        if turns.has_unlabelled(namespace.database):
            with self.transaction() as write:
                turns.label(write)
            namespace.indexer.sync_stored(namespace.index)

    def drop_positions(self, paths: Iterable[Path]) -> None:
        with self.transaction() as write:
            for path in paths:
                transcripts.delete(write, path)
                self._namespace.positions.pop(path, None)

    def replace_extracts(self, sources: Sequence[str], drawn: Iterable[Extract], also: Also) -> None:
        """Make `drawn` all that is held of `sources`. What was archived stays so, and what was purged stays out."""
        namespace = self._namespace
        held = {extract.id: extract for extract in extracts.by_sources(namespace.database, sources)}
        drawn = filter(None, map(self._without_erased, drawn))
        drawn = (
            replace(one, archived=True) if lessons.drop_number(namespace.tombstones, one.id) else one for one in drawn
        )
        wanted = {
            extract.id: replace(extract, archived=held[extract.id].archived) if extract.id in held else extract
            for extract in drawn
            if not namespace.was_erased(extract.id)
        }
        changed = [extract for extract in wanted.values() if extract != held.get(extract.id)]
        if gone := [extract_id for extract_id in held if extract_id not in wanted]:
            namespace.flush()  # or a write that is still waiting would bring their usage back
        with self.transaction() as write:
            erasure.delete_records(write, gone)
            extracts.save(write, changed)
            also(write)
        namespace.usage.drop(gone)
        namespace.index.remove([index_key(old) for old in held.values() if old != wanted.get(old.id)])
        namespace.index.add(changed)

    def _without_erased(self, extract: Extract) -> Extract | None:
        kept = self._namespace.erased_texts.without_in(extract, *text_rows.EXTRACT_FIELDS)
        kept = erasure.without_purged_lines(self._namespace.tombstones, kept)
        return kept if kept.text or not extract.text else None

    def set_archived(self, records: Sequence[Message | Extract], archived: bool) -> None:
        said = [record for record in records if isinstance(record, Message)]
        if records:
            with self.transaction() as write:
                messages.set_archived(write, [message.id for message in said], archived)
                session_digests.drop_digests(write, {message.session for message in said})
                extracts.save(write, [replace(one, archived=archived) for one in records if isinstance(one, Extract)])
            self._namespace.indexer.restate([record.id for record in records])

    def set_outdated(self, turn: str, outdated: bool) -> None:
        with self.transaction() as write:
            ids = messages.set_outdated(write, turn, outdated)
        self._namespace.indexer.restate(ids)

    def delete(self, ids: Sequence[str]) -> None:
        erase.delete_rows(self._namespace, ids)

    def replace_session(self, said: Sequence[Message], digest: Message | None, kept: Sequence[Message]) -> int:
        """Delete a session's messages for good, and leave their digest and those `kept`. Returns how many fewer."""
        namespace, session, added = self._namespace, said[0].session, list[Message]()
        mark = erasure.mark("session", session)
        until = max(namespace.tombstones.get(mark, 0.0), *(message.time for message in said))

        def also(write: Transaction) -> None:
            erasure.add_tombstones(write, {mark: until})  # or the next scan of its transcript would bring it all back
            session_digests.drop_digests(write, {session})
            session_details.drop(write, {session})
            messages.update(write, kept)
            added.extend(messages.insert(write, filter(None, [digest]), self.now))

        gone = {message.id for message in said}.difference(message.id for message in kept)
        erase.delete_rows(namespace, list(gone), also)
        namespace.index.remove(list(map(index_key, kept)))
        namespace.index.add([*kept, *added])
        return len(gone) - len(added)

    def add_tombstones(self, marks: Mapping[str, float]) -> None:
        with self.transaction() as write:
            erasure.add_tombstones(write, erasure.later_than(self._namespace.tombstones, marks))
        self._namespace.tombstones = erasure.tombstones(self._namespace.database)

    def plan_purge(self, plan: purge_plan.Plan, marks: Mapping[str, float]) -> None:
        purge_plan.adopt(self._namespace, plan, marks)

    def plan_text_erasure(self, text: str) -> None:
        erase_text.adopt(self._namespace, text)

    def finish_purges(self, text: str = "") -> None:
        """Carry out what is planned. `text` is the string that was just planned, which only the caller knows."""
        try:
            erase_text.carry_out(self._namespace, self.now, text)
            purge_plan.carry_out(self._namespace)
        except STORAGE_ERRORS:
            with suppress(*STORAGE_ERRORS):
                purge_plan.withhold(self._namespace)
            raise

    def set_locations(self, locations: Mapping[str, NoteLocation]) -> None:
        with self.transaction() as write:
            note_locations.save(write, locations)
        self._namespace.locations.update(locations)

    def add_contests(self, pairs: Sequence[tuple[str, str]]) -> None:
        if pairs:
            with self.transaction() as write:
                contests.add(write, pairs)
            erase.reload_contests(self._namespace)

    def drop_contests(self, pairs: Sequence[tuple[str, str]]) -> None:
        with self.transaction() as write:
            contests.drop(write, pairs)
        erase.reload_contests(self._namespace)
