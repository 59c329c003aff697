"""The catalog of indexed records and passages. It is in columns, so that a scope is a few array operations.

Rows are only appended. A removed record keeps its row, marked dead, until the index is rebuilt.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, get_args

import numpy as np

from memd.core.index_keys import index_key, is_message_id, message_key
from memd.core.kinds import KINDS, Lane
from memd.core.model import Message, Part, Record
from memd.core.ranking.evidence import cues_of
from memd.core.text.chunking import Span
from memd.index.arrays import Array, GrowingArray, Names, Numbering

MESSAGE = KINDS["message"].code
LANE_BITS: dict[Lane, int] = {lane: 1 << number for number, lane in enumerate(get_args(Lane))}
_LANE_BY_CODE = np.zeros(16, np.uint8)
_LANE_BY_CODE[[kind.code for kind in KINDS.values()]] = [LANE_BITS[kind.lane] for kind in KINDS.values()]
NONE = -1
PARTS: dict[Part, int] = {part: number for number, part in enumerate(get_args(Part))}


class Entry(NamedTuple):
    """A record that is ready to be added, with its key and passages."""

    key: int
    record: Record
    spans: list[Span]
    digests: list[int]  # of each passage's text, which its vector is filed under


class State(NamedTuple):
    """What can change about a stored record while its key and text stay."""

    key: int
    project: str
    archived: int
    part: Part = ""
    turn: str = ""
    void: int = False  # rewound or outdated
    branch: str = ""

    @classmethod
    def of(cls, record: Record) -> "State":
        said = record if isinstance(record, Message) else None
        in_turn = (said.part, said.turn, said.rewound or said.outdated, said.branch) if said else ()
        return cls(index_key(record), record.project, record.archived, *in_turn)


class Catalog:
    """The attributes of every record and passage, as parallel arrays."""

    def __init__(self) -> None:
        self.projects, self.sessions, self.speakers = Names(), Names(), Names([""])
        self.turns, self.branches = Numbering([0]), Names([""])  # a turn by the key of its first message
        # One row for each record.
        self.key = GrowingArray(np.int64)
        self.kind = GrowingArray(np.uint8)
        self.lane = GrowingArray(np.uint8)  # as its bit; not saved, so that a kind can change its lane
        self.project = GrowingArray(np.intp)
        self.session = GrowingArray(np.int32)
        self.speaker = GrowingArray(np.int32)
        self.cues = GrowingArray(np.uint8)
        self.time = GrowingArray(np.float64)
        self.expires = GrowingArray(np.float64)
        self.alive = GrowingArray(bool)
        self.archived = GrowingArray(bool)
        self.on_request = GrowingArray(bool)
        self.part = GrowingArray(np.uint8)  # that of no part for what was rewound or is outdated
        self.turn = GrowingArray(np.int32)
        self.branch = GrowingArray(np.int32)
        self.position = GrowingArray(np.int32)  # its place in its session
        self.previous = GrowingArray(np.int32)
        self.next = GrowingArray(np.int32)
        self.first_passage = GrowingArray(np.int32)
        self.passage_count = GrowingArray(np.int32)
        # One row for each passage.
        self.record = GrowingArray(np.intp)  # numpy would convert any other index type on every search
        self.span = GrowingArray(np.int32, 2)
        self.digest = GrowingArray(np.int64)
        # One row for each session.
        self.last_message = GrowingArray(np.int32)

    def add(self, entries: Sequence[Entry]) -> None:
        first_row = len(self.key)
        records = [entry.record for entry in entries]
        said = [record if isinstance(record, Message) else None for record in records]
        counts = np.array([len(entry.spans) for entry in entries])
        self.key.extend([entry.key for entry in entries])
        self.kind.extend([KINDS[record.kind].code for record in records])
        self._assign_lanes()
        self.project.extend([self.projects[record.project] for record in records])
        self.session.extend([self.sessions[message.session] if message else NONE for message in said])
        self.speaker.extend([self.speakers[message.name] if message else 0 for message in said])
        self.cues.extend([cues_of(message) if message else 0 for message in said])
        self.part.extend([_part(message) if message else PARTS[""] for message in said])
        self.turn.extend(self._turn_numbers([message.turn if message else "" for message in said]))
        self.branch.extend([self.branches[message.branch] if message else 0 for message in said])
        self.time.extend([record.time for record in records])
        self.expires.extend([getattr(record, "expires_at", None) or math.inf for record in records])
        self.alive.extend([True] * len(entries))
        self.archived.extend([record.archived for record in records])
        self.on_request.extend([not isinstance(record, Message) and record.on_request for record in records])
        self.first_passage.extend(len(self.record) + np.cumsum(counts) - counts)
        self.passage_count.extend(counts)
        self.record.extend(np.repeat(np.arange(first_row, len(self.key)), counts))
        self.span.extend([span for entry in entries for span in entry.spans])
        self.digest.extend([digest for entry in entries for digest in entry.digests])
        self._chain_messages(first_row)

    def restate(self, states: Sequence[State]) -> None:
        keys = np.array([state.key for state in states], np.int64)
        rows, order = self.rows_of(keys), np.argsort(keys)
        found = [states[at] for at in order[keys.searchsorted(self.key.values[rows], sorter=order)].tolist()]
        self.project.values[rows] = [self.projects[state.project] for state in found]
        self.archived.values[rows] = [state.archived for state in found]
        self.part.values[rows] = [_part(state) for state in found]
        self.turn.values[rows] = self._turn_numbers([state.turn for state in found])
        self.branch.values[rows] = [self.branches[state.branch] for state in found]

    def rows_of(self, keys: Sequence[int] | Array) -> Array:
        return np.flatnonzero(np.isin(self.key.values, keys) & self.alive.values)

    def live_keys(self, *, notes: bool) -> Array:
        keys: Array = self.key.values[self.alive.values & ((self.key.values < 0) == notes)]  # see `index_key`
        return keys

    def live_passages(self) -> Array:
        mask: Array = self.alive.values[self.record.values]
        return mask

    def state(self) -> dict[str, Array | list[str]]:
        columns = {
            name: part.values if isinstance(part, GrowingArray) else part.by_number for name, part in self._saved()
        }
        return columns | {"turns": self.turns.keys.values}

    def restore(self, arrays: Mapping[str, Array], names: Mapping[str, list[str]]) -> None:
        for name, part in self._saved():
            if isinstance(part, GrowingArray):
                part.extend(arrays[name])
            else:
                setattr(self, name, Names(names[name]))
        self.turns = Numbering(arrays["turns"])
        self._assign_lanes()

    def _turn_numbers(self, turns: list[str]) -> Array:
        keys = [message_key(turn) if is_message_id(turn) else 0 for turn in turns]
        self.turns.add(keys)
        return self.turns.find(keys)

    def _saved(self) -> list[tuple[str, GrowingArray | Names]]:
        return [(name, part) for name, part in vars(self).items() if name not in ("lane", "turns")]

    def _assign_lanes(self) -> None:
        self.lane.extend(_LANE_BY_CODE[self.kind.values[len(self.lane) :]])

    def _chain_messages(self, first_row: int) -> None:
        for column in (self.previous, self.next):
            column.extend([NONE] * (len(self.key) - first_row))
        self.position.extend([0] * (len(self.key) - first_row))
        self.last_message.extend([NONE] * (len(self.sessions) - len(self.last_message)))
        last_message = self.last_message.values
        for row, session in enumerate(self.session.values[first_row:].tolist(), first_row):
            if session == NONE:
                continue
            if (before := last_message[session]) != NONE:
                self.previous.values[row], self.next.values[before] = before, row
                self.position.values[row] = self.position.values[before] + 1
            last_message[session] = row


def _part(message: Message | State) -> int:
    void = message.void if isinstance(message, State) else message.rewound or message.outdated
    return PARTS["" if void else message.part]
