"""Relevance: the calibrated chance that a record fits the query, here as a logit.

Each note is judged on its own evidence, loses some to a better one, and is held down if it shares words with
the query but not its subject. Messages are first ranked against each other; the best is judged, and the rest fall
away from its verdict by how far they rank behind it.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from memd.core.ranking.evidence import ASKS, Array, Evidence
from memd.core.ranking.features import (
    Features,
    in_period,
    message_features,
    note_features,
    ranking_features,
    subject_features,
)
from memd.core.ranking.query import Query

Weights = Mapping[str, float]
_UNSPECIFIC = 0.0  # the most that a query of common words can earn: even odds
# Set by hand, since the suites have no bare keywords. Someone who types one wants the record that
# holds it, and a vector says little about an identifier.
_WHOLE_MATCH, _IDENTIFIER = 3.5, 6.0
_IN_PERIOD = _FACT = 1.0
_SURE_NOTE = 3.0
_SAME_QUESTION, _SAME_REQUEST = 0.8, 0.95  # cosines
_JUST_BEHIND = 0.01
_UNCROWDED, _CROWDING = 5, 1.5


class Judge(NamedTuple):
    """The fitted weights that turn features into relevance."""

    rank: Weights
    message: Weights
    note: Weights
    note_fall: float  # logits lost for each one behind the best note
    fall: float  # logits lost for each point of rank
    surest: float  # the cap on a verdict, or weak messages would ride along with a strong one
    subject: Weights | None = None  # the most that a note can get, lest it be a near miss; it takes a vector


class Judges(NamedTuple):
    """The two fitted judges: one for records with a vector, and one for words alone."""

    hybrid: Judge
    words: Judge

    def ranking(self, found: Evidence) -> Judge:
        return self.words if np.isnan(found.cosine).all() else self.hybrid


def weigh(features: Features, weights: Weights) -> Array:
    return np.asarray(sum(weight * features[name] for name, weight in weights.items()))


def judge_notes(found: Evidence, query: Query, judges: Judges) -> Array:
    features = note_features(found)
    hybrid = weigh(features, judges.hybrid.note)
    logits: Array = np.where(np.isnan(found.cosine), weigh(features, judges.words.note), hybrid)
    lifts = _IN_PERIOD * in_period(found, query)
    lifts += (_IDENTIFIER if query.is_identifier else _WHOLE_MATCH) * _whole_match(found, query)
    logits += lifts
    logits -= judges.ranking(found).note_fall * discount_runners_up(logits)
    # Fitted on short prompts and notes, so pastes, facts and documents are spared.
    if judges.hybrid.subject and query.short and found.key[0] < 0:
        logits = np.fmin(logits, weigh(subject_features(found), judges.hybrid.subject) + lifts)
    return logits


def discount_runners_up(logits: Array) -> Array:
    """Lower the logits of notes that trail the best one.

    A note that explains the prompt well makes weaker ones less likely. Sure ones don't compete.
    """
    gaps: Array = (min(logits.max(), _SURE_NOTE) - logits).clip(0)
    return gaps


def rank_messages(found: Evidence, query: Query, judges: Judges) -> Array:
    return weigh(ranking_features(found, query), judges.ranking(found).rank)


def judge_messages(found: Evidence, query: Query, ranks: Array, judges: Judges, reranked: Array | None = None) -> Array:
    order = ranks if reranked is None else reranked
    best = int(ranks.argmax())
    verdict = verdict_on(found, query, best, judges)
    logits = message_logits(verdict, found, order, judges)
    # Asked a second time, a question finds itself, and would outshine the session that holds the answer.
    echoed = found.session[_echoes(found, query)]
    if found.session[best] in echoed and (others := ~np.isin(found.session, echoed)).any():
        second = min(verdict, verdict_on(found, query, int(np.where(others, ranks, -np.inf).argmax()), judges))
        logits[others] += max(0.0, second - _JUST_BEHIND - logits[others].max())
    return logits


def verdict_on(found: Evidence, query: Query, best: int, judges: Judges) -> float:
    judge = judges.words if np.isnan(found.cosine[best]) else judges.hybrid
    verdict = float(weigh(message_features(found, best), judge.message))
    if query.is_identifier:
        verdict += _IDENTIFIER * float(_whole_match(found, query)[best])
    return min(verdict, judge.surest if found.terms.specific else _UNSPECIFIC)


def message_logits(verdict: float, found: Evidence, ranks: Array, judges: Judges) -> Array:
    """The messages' logits, falling from the verdict on the best one.

    After its first few, a session's messages add less and less, and leave room for other sessions.
    """
    order = np.lexsort((-ranks, found.session))
    place = np.empty(len(ranks))
    place[order] = np.arange(1, len(ranks) + 1) - found.session.searchsorted(found.session)
    crowding = _CROWDING * np.log(place / _UNCROWDED).clip(0)
    logits: Array = verdict - judges.ranking(found).fall * (ranks.max() - ranks + crowding)
    return logits


def lifted(logits: Array, by_facts: Array) -> Array:
    """The messages' logits, raised by their facts.

    A fact that fits lifts its message, but not past the best one, whose verdict is the calibrated one.
    """
    raised: Array = np.maximum(logits, np.minimum(logits + _FACT * by_facts, logits.max() - _JUST_BEHIND))
    return raised


def chance(logits: Array) -> Array:
    chances: Array = 1 / (1 + np.exp(-logits.clip(-30, 30)))
    return chances


def _echoes(found: Evidence, query: Query) -> Array:
    """The candidates that only say what the query does."""
    asks = found.cues & ASKS > 0
    by_words = asks & (_whole_match(found, query) > 0)
    return np.where(np.isnan(found.cosine), by_words, found.cosine >= np.where(asks, _SAME_QUESTION, _SAME_REQUEST))


def _whole_match(found: Evidence, query: Query) -> Array:
    """1 for a candidate that holds every term of a specific query, and less if one is respelled."""
    terms = found.terms
    all_known = (terms.specific or query.is_identifier) and terms.proof.sum() > 0.99 * terms.asked
    whole: Array = found.has.min(axis=0, initial=1.0) * all_known
    return whole
