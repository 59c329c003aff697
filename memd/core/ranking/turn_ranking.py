"""The ranking of earlier turns for a prompt: by words, meaning, age, and what is being worked on now."""

from typing import NamedTuple

import numpy as np

from memd.core.model import DAY
from memd.core.ranking.evidence import Array
from memd.core.ranking.features import Features
from memd.core.ranking.relevance import Weights
from memd.core.ranking.turn_evidence import TurnEvidence

_MEANING_WEIGHT = 3.0
_SAME_SITTING, _STILL_LAST = DAY / 4, 10 * DAY
_TERSE = 2.5  # the logarithm of a request's terms, up to which a longer one says more


class TurnJudge(NamedTuple):
    """The fitted weights that rank turns, and that say whether a prompt needs the best of them."""

    rank: Weights
    gate: Weights
    fall: float  # logits lost for each point of rank behind the best turn


class TurnJudges(NamedTuple):
    """The two fitted judges of turns: one for when there are vectors, and one for words alone."""

    hybrid: TurnJudge
    words: TurnJudge

    def of(self, found: TurnEvidence) -> TurnJudge:
        return self.hybrid if found.whole_cosine.any() else self.words


def rank_features(found: TurnEvidence, now: float) -> Features:
    age, idf, length = (now - found.time).clip(0), found.terms.idf, np.log1p(found.request_length)
    return {
        "words": found.words,
        "coverage": idf @ found.has / (idf.sum() or 1),
        "request_coverage": idf @ found.request_has / (idf.sum() or 1),
        "request_cosine": found.request_cosine,
        "reply_cosine": found.reply_cosine,
        "whole_cosine": found.whole_cosine,
        "session": _best_in_session(found, found.words + _MEANING_WEIGHT * nearest_cosine(found)),
        "age": np.log1p(age / DAY),
        "same_sitting": np.exp(-age / _SAME_SITTING),
        "last_session": in_last_session(found, now),
        "same_branch": found.same_branch,
        "shared_files": found.shared_files,
        "edited": found.edited,
        "answered": found.answered,
        "request_length": length,
        "says_something": length.clip(max=_TERSE),
    }


def nearest_cosine(found: TurnEvidence) -> Array:
    nearest: Array = np.maximum(found.request_cosine, found.reply_cosine)
    return nearest


def in_last_session(found: TurnEvidence, now: float) -> Array:
    """1 for a turn of the latest other session, and less as that grows old."""
    share: Array = (found.sessions_since == 0) * np.exp(-(now - found.time).clip(0) / _STILL_LAST)
    return share


def _best_in_session(found: TurnEvidence, values: Array) -> Array:
    sessions, places = np.unique(found.session, return_inverse=True)
    most = np.full(len(sessions), -np.inf)
    np.maximum.at(most, places, values)
    return most[places]
