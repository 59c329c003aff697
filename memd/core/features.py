"""Evidence as the named numbers that the judge's weights apply to.

A message is read with its neighbours. An *episode* is the stretch of its session around it, so a
huge session gets no credit for words that stand far apart.
"""

import numpy as np

from memd.core.evidence import ASKS, IS_ACTION, TELLS_WHEN, Array, Evidence
from memd.core.model import DAY
from memd.core.query import Query

Features = dict[str, Array]
_EPISODE = 20  # turns on each side
_ANCHORS = 40
_TOLD_LATER = 7 * DAY  # people tell of things in the days after they happen


def ranking_features(found: Evidence, query: Query) -> Features:
    lift = found.base.clip(0)
    anchors = np.argsort(-lift)[:_ANCHORS]
    two_before, before, after, two_after = (_beside(found, step) for step in (-2, -1, 1, 2))
    lifts, asks = np.append(lift, 0), np.append(found.cues & ASKS > 0, False)
    idf = found.terms.idf
    return {
        "base": found.base,
        "answers": lifts[before] * asks[before],
        "nearby": lifts[two_before] + lifts[before] + lifts[after] + lifts[two_after],
        "episode": (_same_episode(found, anchors) * lift[anchors, np.newaxis]).max(axis=0),
        "window": idf @ _held_by(found, two_before, before, after) / (idf.sum() or 1),
        "speaker": found.named,
        "dated": in_period(found, query),
        "told_later": in_period(found, query, early=DAY, late=_TOLD_LATER),
        "tells_when": (found.cues & TELLS_WHEN > 0) & query.asks_when,
        "action": found.cues & IS_ACTION > 0,
        "opens": found.turn == 0,
    }


def message_features(found: Evidence, which: Array) -> Features:
    """For judging the candidates at `which`. These mean the same in a store of any size."""
    episode = _same_episode(found, which)
    steps = found.turn - found.turn[which, np.newaxis]
    window = episode & (steps >= -2) & (steps <= 1)
    proof, has = found.terms.proof, found.has
    return {
        "one": np.ones(len(which)),
        "cosine": found.cosine[which],
        "episode_cosine": (episode * np.nan_to_num(found.cosine)).max(axis=1),
        "coverage": proof @ (has[:, np.newaxis] * episode).max(axis=2) / (found.terms.asked + 0.5),
        "matched": np.log1p(proof @ (has[:, np.newaxis] * window).max(axis=2)),
        "asked": np.full(len(which), np.log1p(found.terms.asked)),
        "size": np.full(len(which), np.log(found.scope_size + 100)),
    }


def note_features(found: Evidence) -> Features:
    proof, count = found.terms.proof @ found.has, len(found.key)
    return {
        "one": np.ones(count),
        "cosine": found.cosine,
        "coverage": proof / (found.terms.asked + 0.5),
        "matched": np.log1p(proof),
        "asked": np.full(count, np.log1p(found.terms.asked)),
    }


def in_period(found: Evidence, query: Query, early: float = 0.0, late: float = 0.0) -> Array:
    start, end = query.period or (np.inf, -np.inf)
    inside: Array = (found.time >= start - early) & (found.time < end + late)
    return inside


def _beside(found: Evidence, step: int) -> Array:
    """Where the message `step` turns on is among the candidates, or -1."""
    places = found.session.astype(np.int64) << 32 | found.turn
    at = places.searchsorted(places + step).clip(max=len(places) - 1)
    return np.where(places[at] == places + step, at, -1)


def _held_by(found: Evidence, *others: Array) -> Array:
    """Which terms each candidate holds, or one of the given neighbours does."""
    padded = np.hstack([found.has, np.zeros((len(found.has), 1), np.float32)])
    held = found.has
    for other in others:
        held = np.maximum(held, padded[:, other])
    return held


def _same_episode(found: Evidence, which: Array) -> Array:
    places = found.session.astype(np.int64) << 32 | found.turn
    together: Array = np.abs(places - places[which, np.newaxis]) <= _EPISODE
    return together
