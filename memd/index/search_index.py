"""The in-memory index of one store: catalog, keywords and vectors, kept in step.

Rules: one writer at a time. A search holds `lock` throughout; a writer does its slow work first
and holds it only to publish the result.
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from memd.core.index_keys import NO_VECTOR, index_key, indexed_passages, indexed_text, passage_digest, passage_digests
from memd.core.kinds import KINDS
from memd.core.model import Record
from memd.core.text.chunking import Span
from memd.index.arrays import Array, GrowingArray, best
from memd.index.catalog import MESSAGE, Catalog, Entry, State
from memd.index.keywords import Keywords
from memd.index.scope import Scope, allowed_records
from memd.index.vectors import Vectors

_RECORDS_AT_ONCE = 1000
_COPIES = 3
_MASKED_AT_ONCE = 32_768  # passages; their slots still fit the CPU's cache
# Passages of one project, or a third of those of all. Below that a scan is quick enough, and a graph only costs memory.
GRAPH_FROM = 20_000


class Unembedded(NamedTuple):
    """A passage that still lacks a vector."""

    key: int
    span: Span
    digest: int


class Tally(NamedTuple):
    """The index's counts, for `status`."""

    messages: int
    archived_messages: int
    sessions: int
    passages: int
    dead_passages: int
    embedded: int
    in_graph: int
    by_kind: dict[str, int]  # of the records that aren't archived


class SearchIndex:
    """The searchable form of one store's records."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.catalog = Catalog()
        self.keywords = Keywords()
        self.vectors: Vectors | None = None
        self.slot = GrowingArray(np.intp)  # each passage's vector, or -1
        self.revision = 0  # of the records
        self.mark = ""  # of its last snapshot

    def add(self, records: Iterable[Record]) -> None:
        waiting = iter(records)
        while batch := list(islice(waiting, _RECORDS_AT_ONCE)):
            entries = list(map(_entry, batch))
            # Cut again, one at a time, so that a huge text isn't held twice.
            passages = (indexed_text(entry.record, span) for entry in entries for span in entry.spans)
            addition = self.keywords.prepare(passages)
            with self.lock:
                self.keywords.commit(addition)
                self.catalog.add(entries)
                self.find_slots()
                self.revision += 1

    def remove(self, keys: Sequence[int] | Array) -> None:
        if len(keys):
            with self.lock:
                self.catalog.alive.values[self.catalog.rows_of(keys)] = False
                self.revision += 1

    def restate(self, states: Sequence[State]) -> None:
        """Set what can change about stored records without changing their keys or their text."""
        with self.lock:
            self.catalog.restate(states)

    def attach(self, vectors: Vectors | None) -> None:
        with self.lock:
            self.vectors, self.slot = vectors, GrowingArray(np.intp)
            self.find_slots()

    def find_slots(self) -> None:
        digests = self.catalog.digest.values[len(self.slot) :]
        self.slot.extend(self.vectors.slots_of(digests) if self.vectors else [-1] * len(digests))

    def backlog(self) -> int:
        """How many passages lack a vector."""
        with self.lock:
            return int(np.count_nonzero(self._lacking()))

    def unembedded(self, count: int, first: Callable[[str], bool] = bool) -> list[Unembedded]:
        """Distinct passages that lack a vector: messages last; then by project, the `first`; then the newest."""
        with self.lock:
            catalog = self.catalog
            rows = np.flatnonzero(self._lacking())
            records = catalog.record.values[rows]
            urgency = catalog.time.values[records] + 1e10 * (catalog.kind.values[records] != MESSAGE)
            if len(rows):
                urgency += 5e9 * np.array(list(map(first, catalog.projects.by_number)))[catalog.project.values[records]]
            chosen = best(urgency, count)
            rows = rows[chosen[np.argsort(-urgency[chosen], kind="stable")]]
            keys = catalog.key.values[catalog.record.values[rows]].tolist()
            found = zip(keys, catalog.span.values[rows].tolist(), catalog.digest.values[rows].tolist(), strict=True)
        return list({text: Unembedded(key, (span[0], span[1]), text) for key, span, text in found}.values())

    def _lacking(self) -> Array:
        mask: Array = (self.slot.values < 0) & (self.catalog.digest.values != NO_VECTOR) & self.catalog.live_passages()
        return mask

    def add_vectors(self, digests: Array, codes: Array) -> None:
        assert self.vectors is not None
        with self.lock:
            self.vectors.add(digests, codes)
            waiting = np.flatnonzero(self.slot.values < 0)
            rows = waiting[np.isin(self.catalog.digest.values[waiting], digests)]
            self.slot.values[rows] = self.vectors.slots_of(self.catalog.digest.values[rows])

    def live_digests(self) -> Array:
        with self.lock:
            digests: Array = self.catalog.digest.values[self.catalog.live_passages()]
            return digests

    def live_slots(self) -> Array:
        """A mask of the vectors that some passage still uses."""
        with self.lock:
            return self.slot_mask(self.catalog.live_passages())

    def slot_mask(self, passages: Array) -> Array:
        mask = np.zeros(len(self.vectors or ()) + 1, bool)  # the spare place takes the -1s
        for at in range(0, len(passages), _MASKED_AT_ONCE):
            step = slice(at, at + _MASKED_AT_ONCE)
            mask[self.slot.values[step].compress(passages[step])] = True
        return mask[:-1]

    def passages_with(self, slots: Array, among: Array) -> Array:
        """The passages that use these vectors; of one text said many times, the last few."""
        wanted = np.zeros(len(self.vectors or ()) + 1, bool)
        wanted[slots] = True
        passages = np.flatnonzero(wanted.take(self.slot.values) & among)
        if len(passages) <= _COPIES * len(slots):
            return passages
        passages = passages[np.argsort(self.slot.values[passages], kind="stable")]
        used = self.slot.values[passages]
        last_few: Array = passages[np.append(used[:-_COPIES] != used[_COPIES:], [True] * _COPIES)]
        return last_few

    def unlinked(self, count: int) -> Array:
        if self.vectors is None or len(self.vectors) < GRAPH_FROM or not (self.vectors.graph or self._needs_graph()):
            return np.arange(0)
        return np.flatnonzero(self.live_slots() & ~self.vectors.linked.values)[:count]

    def _needs_graph(self) -> bool:
        with self.lock:
            sizes = np.bincount(self.catalog.project.values, self.catalog.passage_count.values, minlength=1)
        return bool(max(sizes.max(), sizes.sum() / 3) >= GRAPH_FROM)

    def drop_outgrown_graph(self) -> bool:
        with self.lock:
            return self.vectors is not None and self.vectors.drop_outgrown_graph()

    def link(self, slots: Array) -> None:
        assert self.vectors is not None
        with self.lock:
            self.vectors.link(slots)

    def latest_sessions(self, wanted: Callable[[str], bool], count: int) -> list[tuple[str, float]]:
        """The latest sessions in the `wanted` projects, newest first, each with the time of its last message there."""
        with self.lock:
            catalog, of_row = self.catalog, self.catalog.session.values
            in_project = np.array([wanted(label) for label in catalog.projects.by_number], bool)
            rows = np.flatnonzero(in_project[catalog.project.values] & (catalog.kind.values == MESSAGE))[::-1]
            sessions, last = np.unique(of_row[rows], return_index=True)
            times = catalog.time.values[rows[last]]
            latest = sorted(best(times, count), key=lambda at: -times[at])
            return [(catalog.sessions.by_number[sessions[at]], float(times[at])) for at in latest]

    def holds_any(self, scope: Scope) -> bool:
        with self.lock:
            # Nearly all rows are live messages, which the callers' scopes leave out.
            possible = self.catalog.archived.values if scope.archived else np.ones(len(self.catalog.key), bool)
            if "message" not in scope.kinds:
                possible = possible & (self.catalog.kind.values != MESSAGE)
            return bool(allowed_records(self.catalog, scope, np.flatnonzero(possible)).any())

    def tally(self) -> Tally:
        with self.lock:
            catalog, live = self.catalog, self.catalog.live_passages()
            said = catalog.alive.values & (catalog.kind.values == MESSAGE)
            current = said & ~catalog.archived.values
            kinds = np.bincount(catalog.kind.values[catalog.alive.values & ~catalog.archived.values], minlength=16)
            return Tally(
                messages=int(current.sum()),
                archived_messages=int(said.sum() - current.sum()),
                sessions=int(np.count_nonzero(np.bincount(catalog.session.values[current]))),
                passages=int(live.sum()),
                dead_passages=int((~live).sum()),
                embedded=int(live.sum() - self._lacking().sum()),
                in_graph=len(self.vectors.graph or ()) if self.vectors else 0,
                by_kind={name: int(kinds[kind.code]) for name, kind in KINDS.items()},
            )


def _entry(record: Record) -> Entry:
    spans, texts = zip(*indexed_passages(record), strict=True)
    digests = passage_digests(texts) if record.kind == "message" else list(map(passage_digest, texts))
    return Entry(index_key(record), record, list(spans), digests)
