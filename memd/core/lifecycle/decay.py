"""Strength over time, by Brain Memory's table and formulas, so that both programs agree."""

import math

from msgspec.structs import replace

from memd.core.model import DAY, Note, Record, Usage

# By type, a new note's strength and daily decay rate.
NOTE_TYPES = {
    "decision": (0.85, 0.995),
    "insight": (0.90, 0.997),
    "goal": (0.80, 0.993),
    "experience": (0.75, 0.985),
    "learning": (0.70, 0.990),
    "relationship": (0.70, 0.997),
    "preference": (0.60, 0.998),
    "observation": (0.40, 0.950),
}
DEFAULT_TYPE = "learning"
_NOT_A_NOTE = (0.50, 0.990)
_COGNITIVE_TYPES = {"episodic": (0.10, 0.995), "procedural": (-0.10, 1.003)}


def first_usage(note_type: str, now: float, cognitive_type: str = "semantic") -> Usage:
    strength, rate = NOTE_TYPES.get(note_type, NOTE_TYPES[DEFAULT_TYPE])
    bonus, factor = _COGNITIVE_TYPES.get(cognitive_type, (0.0, 1.0))
    return Usage(round(min(1.0, strength + bonus), 2), min(0.9999, rate * factor), now)


def current_usage(record: Record, tracked: Usage | None) -> Usage:
    """The later of what memd tracked and what the record's source says: Brain reinforces too."""
    stated = record.usage if isinstance(record, Note) else Usage(*_NOT_A_NOTE, record.time)
    if tracked is None:
        return stated
    # Brain's files keep milliseconds, so the same moment can come back slightly later.
    if stated.last_used <= tracked.last_used + 0.001:
        return tracked
    return replace(stated, cross_domain_uses=tracked.cross_domain_uses, confirmations=tracked.confirmations)


def idle_days(usage: Usage, now: float) -> float:
    """Days since the last use. Never negative: a time in the future must not make a record stronger than it was."""
    return max(0.0, now - usage.last_used) / DAY


def fades(record: Record) -> bool:
    return not (isinstance(record, Note) and (record.pinned or record.stable))


def strength(record: Record, usage: Usage, now: float) -> float:
    return usage.strength * math.pow(usage.decay_rate, idle_days(usage, now)) if fades(record) else usage.strength


def recency(usage: Usage, now: float) -> float:
    return max(0.0, 1 - idle_days(usage, now) / 365)
