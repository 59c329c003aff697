"""The state of a live session: its course, and what the agent has been given."""

from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from memd.core.model import Context, Record, digest
from memd.core.prompt.gate import same_subject

_TOPICS_KEPT = 8


class Depth(StrEnum):
    """How much of a record the agent was given."""

    NAMED = "named"
    LINE = "line"
    SUMMARY = "summary"
    WHOLE = "whole"


class Holding(StrEnum):
    """Whether the agent has a record's present text."""

    NEVER = "never delivered"
    SUMMARY = "summary only"
    HELD = "held"
    CHANGED = "changed since it was read"


class Delivery(Struct, frozen=True, omit_defaults=True):
    """What the agent has been given of one record, so that it isn't given twice."""

    read: str = ""  # the version that the agent got text of
    whole: bool = False
    line: bool = False  # that text was a single line
    passages: tuple[int, ...] = ()  # where the excerpts that blocks gave of that version start
    named: str = ""  # the version that it was last pointed to
    standing: str = ""  # what it was last told: withdrawn, contested or replaced


class Handed(NamedTuple):
    """Something that a piece of a block gives the agent, if that piece makes it in."""

    id: str
    version: str = ""
    depth: Depth | None = None
    standing: str | None = None
    passage: int | None = None


class Surfacing(Struct, frozen=True):
    """One prompt for which records were surfaced, kept to notice a repeated topic."""

    time: float
    subject: tuple[str, ...]
    ids: tuple[str, ...]


class SessionState(Struct, omit_defaults=True):
    """All that is kept of a live session from one hook event to the next."""

    started: float
    active: float
    project: str = ""
    agent: str = ""
    prompts: int = 0
    briefed: bool = False
    unrecorded: bool = False  # nothing said in it may reach the disk
    began_paused: bool = False  # its present turn did, so the reply isn't kept
    context_saved: float = 0.0  # the value of `active` when its context went to contexts.json
    topics: tuple[str, ...] = ()
    task_type: str = ""
    subject: tuple[str, ...] = ()
    first_request: str = ""
    last_request: str = ""
    last_reply: str = ""
    last_outcome: str = ""  # the reply to `last_request`, where `last_reply` may answer a mere "thanks"
    compacted: float = 0.0
    prompts_at_compaction: int = -1
    prompts_at_traits: int | None = None
    surfacings: tuple[Surfacing, ...] = ()
    deliveries: dict[str, Delivery] = {}
    reinforced: frozenset[str] = frozenset()

    @property
    def context(self) -> Context:
        return Context(self.topics, self.task_type)

    def copy(self) -> "SessionState":
        return replace(self, deliveries=dict(self.deliveries))

    def take_in(self, context: Context) -> None:
        """Add a prompt's context to the session's, the newest topics first."""
        self.topics = tuple(dict.fromkeys((*context.topics, *self.topics)))[:_TOPICS_KEPT]
        self.task_type = context.task_type or self.task_type

    def holding(self, record: Record) -> Holding:
        delivery = self.deliveries.get(record.id, Delivery())
        if not delivery.read:
            return Holding.NEVER
        if delivery.read != version_of(record):
            return Holding.CHANGED
        return Holding.HELD if delivery.whole else Holding.SUMMARY

    def lacks(self, record: Record, passage: int, *, sure: bool = True) -> bool:
        """Whether the passage that starts there would be news to the agent. After a line, only a sure match is."""
        holding = self.holding(record)
        if holding is Holding.SUMMARY:
            given = self.deliveries[record.id]
            return sure if given.line else bool(given.passages) and passage not in given.passages
        return holding is not Holding.HELD

    def knows_of(self, record: Record) -> bool:
        """Whether the agent has read more than a line of this version, or been pointed to it."""
        delivery = self.deliveries.get(record.id, Delivery())
        return version_of(record) in ("" if delivery.line else delivery.read, delivery.named)

    def hand(self, handed: Handed) -> None:
        delivery = self.deliveries.get(handed.id, Delivery())
        if handed.depth is Depth.NAMED:
            delivery = replace(delivery, named=handed.version)
        elif handed.depth:
            had = delivery if delivery.read == handed.version else Delivery()
            passages = had.passages if handed.passage is None else (*had.passages, handed.passage)
            whole = had.whole or handed.depth is Depth.WHOLE
            line = handed.depth is Depth.LINE and (had.line or not had.read)
            delivery = replace(delivery, read=handed.version, whole=whole, line=line, passages=passages)
        if handed.standing is not None:
            delivery = replace(delivery, standing=handed.standing)
        self.deliveries[handed.id] = delivery

    def compact(self, now: float) -> None:
        """Record a compaction: the agent has lost what it was given, and its own earlier messages."""
        self.deliveries, self.surfacings, self.prompts_at_traits = {}, (), None
        self.compacted, self.prompts_at_compaction = now, self.prompts

    def cooling(self, now: float, interval: float) -> list[Surfacing]:
        return [past for past in self.surfacings if 0 <= now - past.time < interval]

    def drop_text(self) -> None:
        """Leave nothing that anyone said."""
        self.topics = self.subject = ()
        self.first_request = self.last_request = self.last_reply = self.last_outcome = ""
        self.surfacings = tuple(replace(past, subject=()) for past in self.surfacings)

    def without_text(self) -> "SessionState":
        bare = replace(self)
        bare.drop_text()
        return bare


def version_of(record: Record) -> str:
    return digest(record.text)


def repeats(recent: Collection[Surfacing], subject: Collection[str], best_id: str) -> bool:
    """Whether a prompt is on a topic just served: it shares its words, or it finds the same record."""
    return any(same_subject(subject, past.subject) or best_id in past.ids for past in recent)
