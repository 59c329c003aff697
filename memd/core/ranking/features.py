"""Evidence as the named numbers that the judge's weights apply to.

A message is read with its neighbours. An *episode* is the stretch of its session around it, so a
huge session gets no credit for words that stand far apart.
"""

import math

import numpy as np

from memd.core.model import DAY
from memd.core.ranking.evidence import ASKS, IS_ACTION, TELLS_WHEN, Array, Evidence, Terms
from memd.core.ranking.query import Query

Features = dict[str, Array | float]
_EPISODE = 20  # turns on each side
_ANCHORS = 40
_TOLD_LATER = 7 * DAY  # people tell of things in the days after they happen
_CROWD = slice(5, 25)  # of the nearest notes; the first few may well all be meant
_FEW_NOTES = 30  # by meaning, a smaller store is judged much as this one is
_UNRELATED, _SAME_FIELD = 0.05, 0.1  # cosines
_OTHERS = slice(1, 15)  # the notes after the nearest
_FEW_WORDS = 2.7  # rare ones; more aren't shared by accident
_SUBSTANTIAL, _QUESTION, _PASTE = 2.5, 6.0, 14.0  # how much is asked, in rare words


def ranking_features(found: Evidence, query: Query) -> Features:
    lift = found.base.clip(0)
    anchors = np.argsort(-lift)[:_ANCHORS]
    two_before, before, after, two_after = (_beside(found, step) for step in (-2, -1, 1, 2))
    lifts, asks = np.append(lift, 0), np.append(found.cues & ASKS > 0, False)
    idf = found.terms.idf
    return {
        "base": found.base,
        "pasted_words": found.words * (not query.short),  # the model reads only the start of a long prompt
        "answers": lifts[before] * asks[before],
        "nearby": lifts[two_before] + lifts[before] + lifts[after] + lifts[two_after],
        "episode": (_same_episode(found, anchors) * lift[anchors, np.newaxis]).max(axis=0),
        "window": idf @ _held_by(found, two_before, before, after) / (idf.sum() or 1),
        "speaker": found.named,
        "asks": asks[:-1],
        "told_later": in_period(found, query, early=DAY, late=_TOLD_LATER),
        "tells_when": (found.cues & TELLS_WHEN > 0) & query.asks_when,
        "action": found.cues & IS_ACTION > 0,
        "opens": found.position == 0,
        "full_reply": np.log1p(found.length) * (not query.short),  # a pasted issue isn't met by a one-liner
    }


def message_features(found: Evidence, at: int) -> Features:
    """The features for judging one candidate. They mean the same in a store of any size."""
    episode = _same_episode(found, np.array([at]))[0]
    steps = found.position - found.position[at]
    window = episode & (steps >= -2) & (steps <= 1)
    proof, has = found.terms.proof, found.has
    setting = shared_features(found.terms, found.scope_size)
    return {
        **setting,
        "cosine": found.cosine[at],
        "episode_cosine": np.nan_to_num(found.cosine[episode]).max(),
        "coverage": proof @ has[:, episode].max(axis=1) / (found.terms.asked + 0.5),
        "matched": np.log1p(proof @ has[:, window].max(axis=1)),
        "long_size": setting["long"] * setting["size"],
    }


def note_features(found: Evidence) -> Features:
    proof, cosine = found.terms.proof @ found.has, np.nan_to_num(found.cosine)
    nearest = np.sort(np.append(cosine, [_UNRELATED] * _CROWD.stop))[::-1]
    return {
        **shared_features(found.terms, found.scope_size),
        "many": np.sqrt(np.log(found.rivals + _FEW_NOTES)),
        "cosine": found.cosine,
        "coverage": proof / (found.terms.asked + 0.5),
        "matched": np.log1p(proof),
        "crowd": nearest[_CROWD].mean(),  # a prompt that is near many notes is about none of them
    }


def subject_features(found: Evidence) -> Features:
    """The features that tell a prompt on a note's subject from one that only has its words.

    Shared words raise a cosine by themselves, so it has to be higher with them than without.
    """
    others = np.sort(np.nan_to_num(found.cosine))[::-1][_OTHERS]
    return {
        "one": 1.0,
        "cosine": found.cosine,
        "shared": np.log1p((found.terms.proof @ found.has).clip(max=_FEW_WORDS)),
        "surroundings": (others - _SAME_FIELD).sum() / (len(others) + 2),  # a near miss is far from the other notes
    }


def shared_features(terms: Terms, scope_size: int) -> Features:
    """The features that are the same for every candidate."""
    asked = terms.asked
    return {
        "one": 1.0,
        "size": _best_of(scope_size + 2),
        "substance": min(asked, _SUBSTANTIAL),
        "long": min(1.0, max(0.0, (asked - _QUESTION) / (_PASTE - _QUESTION))),
    }


def _best_of(count: int) -> float:
    """How the best of so many chance matches grows."""
    return math.sqrt(math.log(count))


def in_period(found: Evidence, query: Query, early: float = 0.0, late: float = 0.0) -> Array:
    start, end = query.period_seen_from(float(found.time.max())) or (np.inf, -np.inf)
    inside: Array = (found.time >= start - early) & (found.time < end + late)
    return inside


def _places(found: Evidence) -> Array:
    """Session and turn as one number, in the candidates' order."""
    places: Array = found.session.astype(np.int64) << 32 | found.position
    return places


def _beside(found: Evidence, step: int) -> Array:
    """Where the message `step` turns on is among the candidates, or -1."""
    places = _places(found)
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
    places = _places(found)
    together: Array = np.abs(places - places[which, np.newaxis]) <= _EPISODE
    return together
