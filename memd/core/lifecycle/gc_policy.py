"""The GC policy: which notes have faded, and for how long. Time is counted in days on which memd was used."""

import math
from bisect import bisect_right
from collections.abc import Sequence

from memd.core.model import DAY, Note, Usage

_SALIENT = 0.7
_LASTING_KINDS = ("rule", "voice", "trait", "colleague")


def exempt(note: Note) -> bool:
    """Whether a note is exempt from GC and from summarising."""
    return note.pinned or note.stable or note.salience >= _SALIENT or note.kind in _LASTING_KINDS


def falls_under(usage: Usage, threshold: float) -> float:
    """The time at which strength falls under `threshold`, if the record isn't used again."""
    if usage.strength < threshold:
        return usage.last_used
    if usage.decay_rate >= 1 or threshold <= 0:
        return math.inf
    return usage.last_used + DAY * math.log(threshold / usage.strength) / math.log(usage.decay_rate)


def days_of_use(days: Sequence[int], since: float, now: float) -> int:
    """How many of the sorted `days` lie after the day of `since`, up to today."""
    return bisect_right(days, now // DAY) - bisect_right(days, since // DAY) if since < now else 0
