"""Relevance: the calibrated chance that a record fits the query, here as a logit.

Each note is judged alone. Messages are first ranked against each other; the best is judged, and the
rest fall away from its verdict by how far they rank behind it.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from memd.core.evidence import Array, Evidence
from memd.core.features import Features, in_period, message_features, note_features
from memd.core.query import Query

Weights = Mapping[str, float]
SUREST = 5.0  # beyond this the data can't tell verdicts apart, and a session's filler would ride along
_UNSPECIFIC = 0.0  # the most that a query of common words can earn: even odds
_WHOLE_MATCH = 2.0
_IN_PERIOD = 1.0


class Judge(NamedTuple):
    """Fitted weights: one set for records with a vector, and one for words alone."""

    rank: Weights
    message: Weights
    note: Weights
    fall: float  # logits lost for each point of rank


class Judges(NamedTuple):
    hybrid: Judge
    words: Judge

    def ranking(self, found: Evidence) -> Judge:
        return self.words if np.isnan(found.cosine).all() else self.hybrid


def weigh(features: Features, weights: Weights) -> Array:
    total: Array = np.array(list(weights.values())) @ np.array([features[name] for name in weights], float)
    return total


def judge_notes(found: Evidence, query: Query, judges: Judges) -> Array:
    features = note_features(found)
    hybrid = weigh(features, judges.hybrid.note)
    logits = np.where(np.isnan(hybrid), weigh(features, judges.words.note), hybrid)
    if found.terms.specific:
        # Someone who types an identifier wants the note that holds it, and a vector says little about one.
        logits += _WHOLE_MATCH * (found.terms.proof @ found.has > 0.99 * found.terms.asked)
    logits += _IN_PERIOD * in_period(found, query)
    return logits


def verdict_on(found: Evidence, best: int, judges: Judges) -> float:
    judge = judges.words if np.isnan(found.cosine[best]) else judges.hybrid
    verdict = float(weigh(message_features(found, np.array([best])), judge.message)[0])
    return min(verdict, SUREST if found.terms.specific else _UNSPECIFIC)


def falling_from(verdict: float, ranks: Array, fall: float) -> Array:
    logits: Array = verdict - fall * (ranks.max() - ranks)
    return logits


def chance(logits: Array) -> Array:
    chances: Array = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    return chances
