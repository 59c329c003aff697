"""A namespace: one store's database, Brain folder and search index, kept in step.

The rules:

- Records change only inside `Namespace.write()`, through the `Writer` that it yields.
- They are read only through a `Viewer`, which takes no lock: the notes are one frozen `NoteSnapshot`, replaced whole.
- Locks are taken in this order, and all but the jobs' inside `state/`:

  1. the lock of a background job (`App.upkeep_lock`, `documents_lock`, `facts_lock`);
  2. `Indexer._lock`, for any change to vectors;
  3. `Namespace._lock`, for any change to records;
  4. a session's lock (`Sessions.draft`). A purge takes it inside the third, so its holder must not write;
  5. the locks that `Projects`, `UsageTracker`, `Registry`, `SearchIndex`, `IndexCache` and `Database` hold briefly
     around their own data.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import structlog

from memd import disk
from memd.core.index_keys import FIRST_EXTRACT_KEY, index_key, message_id_of
from memd.core.model import Clock, Problem, Record
from memd.core.text.erased import ErasedTexts
from memd.index.cache import IndexCache
from memd.sources.brain.folder import BrainFolder
from memd.sources.vaults import Rules
from memd.state import reconcile
from memd.state.indexer import Indexer
from memd.state.sessions import Sessions
from memd.state.snapshot import NoteSnapshot
from memd.state.usage import UsageTracker
from memd.state.writer import Writer
from memd.store import contests, erasure, extracts, messages, note_locations, transcripts
from memd.store.database import Database, Transaction, is_storage_fault

log = structlog.get_logger()
QUIET_BEFORE_REPAIR = 2.0  # seconds


class Namespace:
    """One store that no query crosses: the user's own, or that of one user of an application."""

    def __init__(self, data: Path, cache: Path, brain: Path, clock: Clock, rules: Rules | None = None) -> None:
        for folder in (data, cache):
            with suppress(OSError):  # recall goes on, and status says what can't be written
                disk.make_folder(folder)
                folder.chmod(0o700)
        self.folder = data
        self.database = Database(data / "memd.db")
        self.brain = BrainFolder(brain, rules)
        self.cache = IndexCache(cache)
        self.index = self.cache.load_words()
        self.indexer = Indexer(self)
        self.sessions = Sessions(self)
        self.usage = UsageTracker(self.database, self.defer)
        self.locations = note_locations.load(self.database)
        self.tombstones = erasure.tombstones(self.database)
        self.being_purged = frozenset[str]()  # the notes and sessions of purges that a bad disk holds up
        self._erased_texts = self.tombstones, ErasedTexts(self.tombstones)
        self.positions = transcripts.load(self.database)
        self.problems: dict[str, list[Problem]] = {}  # by what found them
        self.section_links: dict[str, dict[str, float]] | None = None  # None until the documents have been read
        self._snapshot = NoteSnapshot(contests=contests.load(self.database))
        self._clock = clock
        self._lock = threading.RLock()
        self._deferred: list[Callable[[Transaction], object]] = []

    @contextmanager
    def write(self, *, scan: bool = True, patience: float = -1) -> Iterator[Writer]:
        """Lock, take in hand edits, and yield a writer. What it changed is published at the end, even after an error.

        Writers that need no fresh look at the notes pass `scan=False`. Raises TimeoutError if the lock isn't
        free within `patience` seconds.
        """
        if not self._lock.acquire(timeout=patience):
            raise TimeoutError("another write is under way")
        try:
            writer = Writer(self, self._clock())
            if scan:
                reconcile.reconcile_notes(self, writer.now)
            try:
                yield writer
            finally:
                writer._publish()
        finally:
            self._lock.release()

    def rescan(self, *, patient: bool = False) -> None:
        """Take in what has changed on disk. `patient` repairs nothing while git or Brain may be halfway through."""
        with self._lock:
            reconcile.reconcile_notes(self, self._clock(), quiet_for=QUIET_BEFORE_REPAIR * patient)

    def report(self, source: str, problems: list[Problem]) -> None:
        """Replace the problems that `status` shows from one source."""
        if problems:
            self.problems[source] = problems
        else:
            self.problems.pop(source, None)

    def is_purged(self, session: str) -> bool:
        return bool(self.tombstones) and self.tombstones.get(erasure.mark("session", session)) == erasure.FOR_EVER

    def was_erased(self, record_id: str) -> bool:
        return erasure.mark("record", record_id) in self.tombstones

    @property
    def erased_texts(self) -> ErasedTexts:
        """The strings that `erase_text` has erased, and that are kept out of what is stored later."""
        known = self._erased_texts
        if known[0] is not (tombstones := self.tombstones):
            known = self._erased_texts = tombstones, ErasedTexts(tombstones)
        return known[1]

    def defer(self, write: Callable[[Transaction], object]) -> None:
        """Queue a write of state that is already true in memory, so that a prompt doesn't wait on the disk."""
        self._deferred.append(write)

    def has_deferred(self) -> bool:
        return bool(self._deferred)

    def flush(self) -> None:
        """Commit the deferred writes. They stay queued if storage fails; one that fails by itself is dropped."""
        with self._lock:
            while writes := self._deferred[:]:
                done = 0
                try:
                    with self.database.write() as transaction:
                        for write in writes:
                            write(transaction)
                            done += 1
                except Exception as error:
                    if is_storage_fault(error) or done == len(writes):
                        raise
                    del self._deferred[done]
                    name = type(error).__name__  # its message could quote a note
                    log.error("a deferred write was dropped", error=name)
                    self.report("deferred", [Problem(str(self.folder), f"a write of usage was dropped: {name}")])
                else:
                    del self._deferred[:done]
                    return

    def _records(self, ids: Iterable[str]) -> dict[str, Record]:
        notes, ids = self._snapshot.by_id, list(ids)
        found: dict[str, Record] = {record_id: notes[record_id] for record_id in ids if record_id in notes}
        if others := [record_id for record_id in ids if record_id not in found]:
            found |= {message.id: message for message in messages.by_ids(self.database, others)}
            rest = [record_id for record_id in others if record_id not in found]
            found |= {extract.id: extract for extract in extracts.by_ids(self.database, rest)}
        return found

    def _records_by_key(self, keys: Iterable[int]) -> dict[int, Record]:
        notes, keys = self._snapshot.by_key, list(keys)
        ids = [message_id_of(key) for key in keys if 0 <= key < FIRST_EXTRACT_KEY]
        said = messages.by_ids(self.database, ids) if ids else []
        drawn = extracts.by_keys(self.database, [key for key in keys if key >= FIRST_EXTRACT_KEY])
        stored: list[Record] = [*said, *drawn]
        return {index_key(record): record for record in stored} | {key: notes[key] for key in keys if key in notes}
