"""Reinforcement: what use does to a record, and to the links between records that are used together."""

import math
from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from memd.core.lifecycle.decay import idle_days
from memd.core.model import DAY, Usage

_CROSS_DOMAIN_BONUS = 0.05
_OTHER_DOMAIN = 0.3  # tag Jaccard under this
_DANGER_CENTRE, _DANGER_WIDTH = 0.20, 0.15
_NEW_LINK, _LINK_GROWTH, _LINK_DECAY = 0.2, 0.1, 0.998
WEAKEST_LINK = 0.05


class Link(NamedTuple):
    """The association between two records that were used together."""

    weight: float
    last_used: float

    def weight_at(self, now: float) -> float:
        return self.weight * math.pow(_LINK_DECAY, max(0.0, now - self.last_used) / DAY)


def reinforced(usage: Usage, now: float, *, cross_domain: bool = False) -> Usage:
    """The usage after one more use.

    Brain's formula: the longer the gap, the larger the boost, and each use slows the decay.
    """
    boost = 0.05 * min(3.0, 1 + math.log2(1 + idle_days(usage, now))) / (1 + 0.1 * usage.use_count)
    return replace(
        usage,
        strength=round(min(1.0, usage.strength + boost + _CROSS_DOMAIN_BONUS * cross_domain), 3),
        decay_rate=max(usage.decay_rate, round(usage.decay_rate + 0.1 * (0.999 - usage.decay_rate), 4)),
        last_used=max(now, usage.last_used),  # or, once the clock has gone back, the older state would win
        use_count=usage.use_count + 1,
        cross_domain_uses=usage.cross_domain_uses + cross_domain,
    )


def in_other_domain(tags: Collection[str], context_tags: Collection[str]) -> bool:
    ours, theirs = {tag.casefold() for tag in tags}, {tag.casefold() for tag in context_tags}
    return bool(ours and theirs) and len(ours & theirs) / len(ours | theirs) < _OTHER_DOMAIN


def review_priority(strength: float) -> float:
    """How much a note would gain from being used now.

    1 for a note at 0.2, when a use does most good; 0 above 0.35, and from 0.05 down.
    """
    return max(0.0, 1 - ((strength - _DANGER_CENTRE) / _DANGER_WIDTH) ** 2)


def strengthened(link: Link | None, now: float) -> Link:
    weight = link.weight_at(now) if link else 0.0
    return Link(max(_NEW_LINK, weight + _LINK_GROWTH * (1 - weight)), now)
