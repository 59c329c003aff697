"""One namespace's state: its database, its notes, and the index over both. It holds no use cases."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from memd import disk
from memd.core.index_keys import FIRST_EXTRACT_KEY, index_key, message_id_of, message_key
from memd.core.lifecycle.decay import current_usage
from memd.core.model import Extract, Message, Note, Problem, Record, Usage
from memd.index.cache import IndexCache
from memd.index.search_index import SearchIndex
from memd.sources.brain.contexts import SessionContext
from memd.sources.brain.folder import BrainFolder
from memd.state.usage import UsageTracker
from memd.store import contests, erasure, extracts, messages, note_locations, transcripts
from memd.store.database import Database, Transaction

_RECORDS_AT_ONCE = 2000


class Namespace:
    def __init__(self, data: Path, cache: Path, brain: Path) -> None:
        for folder in (data, cache):
            with suppress(OSError):  # recall goes on, and status says what can't be written
                disk.make_folder(folder)
                folder.chmod(0o700)
        self.writing = threading.RLock()  # for any change to records; a search never takes it
        self.embedding = threading.RLock()  # for any change to vectors; taken before `writing`
        self.embedding_awaited = threading.Event()  # by a caller, so its holder must not pause
        self.reading = threading.Lock()  # for taking facts from messages; taken before `writing`
        self.database = Database(data / "memd.db")
        self.brain = BrainFolder(brain)
        self.cache = IndexCache(cache)
        self.index = self.cache.load_words()
        self.saved_revision: int | None = self.index.revision
        self.saved_graph_size: int | None = None  # until the saved graph has been looked for
        self.holds_erased_text = False  # so the index must be rebuilt before it is saved

        # Reconciling replaces these whole, so a reader always sees a consistent one.
        self.notes: dict[str, Note] = {}
        self.notes_by_key: dict[int, Note] = {}
        self.notes_by_kind: dict[str, list[Note]] = {}
        self.summary_keys: dict[int, int] = {}  # of each archived source, its live summary's
        self.links: dict[str, dict[str, float]] = {}
        self.contexts: list[SessionContext] = []

        self.ledger = note_locations.load(self.database)
        self.use = UsageTracker(self.database, self.defer)
        self.contests = contests.load(self.database)
        self.tombstones = erasure.tombstones(self.database)
        self.positions = transcripts.load(self.database)
        self.transcripts_seen: dict[Path, disk.Signature | None] = {}
        self.problems: dict[str, list[Problem]] = {}  # by what found them
        self._deferred: deque[Callable[[Transaction], object]] = deque()

    def record(self, record_id: str) -> Record | None:
        return self.records([record_id]).get(record_id)

    def records(self, ids: Iterable[str]) -> dict[str, Record]:
        notes, ids = self.notes, list(ids)
        found: dict[str, Record] = {record_id: notes[record_id] for record_id in ids if record_id in notes}
        if others := [record_id for record_id in ids if record_id not in found]:
            found |= {message.id: message for message in messages.by_ids(self.database, others)}
            rest = [record_id for record_id in others if record_id not in found]
            found |= {extract.id: extract for extract in extracts.by_ids(self.database, rest)}
        return found

    def records_by_key(self, keys: Iterable[int]) -> dict[int, Record]:
        notes, keys = self.notes_by_key, list(keys)
        ids = [message_id_of(key) for key in keys if 0 <= key < FIRST_EXTRACT_KEY]
        said = messages.by_ids(self.database, ids) if ids else []
        found: dict[int, Record] = {message_key(message.id): message for message in said}
        drawn = extracts.by_keys(self.database, [key for key in keys if key >= FIRST_EXTRACT_KEY])
        found |= {index_key(extract): extract for extract in drawn}
        return found | {key: notes[key] for key in keys if key in notes}

    def labels(self, wanted: Callable[[str], bool]) -> list[str]:
        """The project labels that records carry, as far as they are `wanted`."""
        return list(filter(wanted, list(self.index.catalog.projects.by_number)))

    def usage_of(self, record: Record) -> Usage:
        return current_usage(record, self.use.usage.get(record.id))

    def linked_with(self, record_id: str, now: float) -> Mapping[str, float]:
        """By Brain's links and by shared use; of two weights, the larger."""
        stated, by_use = self.links.get(record_id, {}), self.use.linked_with(record_id, now)
        return {other: max(stated.get(other, 0.0), by_use.get(other, 0.0)) for other in (*stated, *by_use)}

    def is_purged(self, session: str) -> bool:
        return bool(self.tombstones) and self.tombstones.get(erasure.mark("session", session)) == erasure.FOR_EVER

    def defer(self, write: Callable[[Transaction], object]) -> None:
        """For state that is already true in memory, and that a prompt shouldn't wait on the disk for."""
        self._deferred.append(write)

    def has_deferred(self) -> bool:
        return bool(self._deferred)

    def flush(self) -> None:
        with self.writing:
            writes = [self._deferred.popleft() for _ in range(len(self._deferred))]
            if not writes:
                return
            try:
                with self.database.write() as transaction:
                    for write in writes:
                        write(transaction)
            except BaseException:
                self._deferred.extendleft(reversed(writes))
                raise

    def restate(self, ids: Sequence[str]) -> None:
        """Tell the index that these messages or extracts, with their facts, were moved, archived or restored."""
        stored: list[Message | Extract] = [
            *messages.by_ids(self.database, ids),
            *extracts.by_ids(self.database, ids),
            *extracts.by_sources(self.database, ids),
        ]
        keys, projects = [index_key(record) for record in stored], [record.project for record in stored]
        self.index.restate(keys, projects, [record.archived for record in stored])

    def sync_stored(self, index: SearchIndex) -> None:
        """Make `index` hold exactly the stored messages and extracts."""
        states = [(message_key(name), project, gone) for name, project, gone in messages.states(self.database)]
        states += extracts.states(self.database)
        keys = np.array([state[0] for state in states], np.int64)
        held = index.catalog.live_keys(notes=False)
        if len(stale := held[~np.isin(held, keys)]):
            index.remove(stale)
            self.holds_erased_text = True
        missing = keys[~np.isin(keys, held)].tolist()
        for at in range(0, len(missing), _RECORDS_AT_ONCE):
            index.add(self.records_by_key(missing[at : at + _RECORDS_AT_ONCE]).values())
        index.restate(keys.tolist(), [state[1] for state in states], [state[2] for state in states])

    def sync_notes(self, index: SearchIndex) -> None:
        held = set(index.catalog.live_keys(notes=True).tolist())
        index.add(note for key, note in self.notes_by_key.items() if key not in held)
        index.remove(list(held - self.notes_by_key.keys()))
