"""The six-factor score, which orders records. Whether one is shown depends on its relevance alone."""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

from memd.core.model import Context, Message, Note, Record, Usage
from memd.core.text.terms import terms

RELEVANT = 0.7
_TRUST = {"user": 1.0, "agent-inferred": 0.95, "tool-output": 0.85, "external": 0.75}
_OUTDATED = 0.25
_HOP_DECAY = (0.5, 0.25)
_LEAST_ACTIVATION = 0.3

Links = Callable[[str], Mapping[str, float]]


class Factors(NamedTuple):
    """The inputs of one record's score."""

    relevance: float
    strength: float
    recency: float
    spreading: float
    context: float
    salience: float
    standing: float

    @property
    def gate(self) -> float:
        """The share of the other factors that counts.

        Strength and the rest order relevant records; they must not lift an irrelevant one.
        """
        return min(1.0, self.relevance / RELEVANT)

    @property
    def score(self) -> float:
        others = (
            0.18 * self.strength
            + 0.08 * self.recency
            + 0.14 * self.spreading
            + 0.14 * self.context
            + 0.08 * self.salience
        )
        return (0.38 * self.relevance + self.gate * others) * self.standing


def salience(record: Record, usage: Usage) -> float:
    """A record's importance. Each confirmation closes part of the gap to 1."""
    by_machine = isinstance(record, Message) and record.role != "user"
    stated = record.salience if isinstance(record, Note) else 0.25 if by_machine else 0.3
    return 1 - (1 - stated) * math.pow(0.8, usage.confirmations)


def standing(record: Record, now: float) -> float:
    if not isinstance(record, Note):
        trust = _TRUST["external" if record.kind == "resource" else "agent-inferred"]
        return trust * (_OUTDATED if isinstance(record, Message) and record.outdated else 1.0)
    return _TRUST[record.origin] * (_OUTDATED if record.outdated(now) else 1.0)


def context_match(same_project: bool, made_in: Context, now_in: Context) -> float:
    ours, theirs = _topic_terms(made_in.topics), _topic_terms(now_in.topics)
    shared = len(ours & theirs) / len(ours | theirs) if ours and theirs else 0.0
    same_task = bool(made_in.task_type) and made_in.task_type == now_in.task_type
    return 0.5 * same_project + 0.3 * shared + 0.2 * same_task


def activation(factors: Factors) -> float:
    """How much a record passes on along its links. A weak match passes nothing, however strong it is."""
    level = 0.55 * factors.relevance + 0.30 * factors.strength + 0.15 * factors.recency
    return level * factors.standing if factors.relevance >= 0.05 and level > _LEAST_ACTIVATION else 0.0


def spread(sources: Mapping[str, float], links: Links) -> dict[str, float]:
    """What reaches each record within two hops of a source; of several sources, the most."""
    reached: dict[str, float] = {}
    for source, level in sources.items():
        frontier, seen = {source: level}, {source}
        for decay in _HOP_DECAY:
            onward: dict[str, float] = {}
            for node, arriving in frontier.items():
                for neighbour, weight in links(node).items():
                    if neighbour not in seen:
                        onward[neighbour] = max(onward.get(neighbour, 0.0), arriving * weight * decay)
            seen.update(onward)
            frontier = onward
            for node, arriving in onward.items():
                reached[node] = min(1.0, max(reached.get(node, 0.0), arriving))
    return reached


@lru_cache(maxsize=4096)
def _topic_terms(topics: tuple[str, ...]) -> frozenset[str]:
    """One term for each topic, so that "caches" meets "Cache"."""
    return frozenset((terms(topic) or [topic])[0] if " " not in topic else topic.casefold() for topic in topics)
