"""Fit one judge: the ranking, the verdict on the best message, the fall from it, and the verdict on notes."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from bench.fitting import priors
from bench.fitting.regression import Choice, log_loss, logistic, matrix, named, softmax
from bench.fitting.trials import Trial, session_heads
from memd.core.ranking.evidence import Array, Evidence
from memd.core.ranking.features import message_features, note_features, ranking_features, subject_features
from memd.core.ranking.relevance import Judge, Weights, discount_runners_up, weigh

Seen = Sequence[tuple[Trial, Evidence]]
_MESSAGE = ("one", "size", "substance", "long", "long_size", "coverage", "matched")
_NOTE = ("one", "substance", "matched")
_NOTE_BY_WORDS, _NOTE_BY_MEANING = ("size", "coverage"), ("many", "cosine", "crowd", "long")
_RANKED = {"chat": 1.0, "facts": 2.0, "code": 5.0}  # or the suite with the most queries would decide alone
_ONE_PROJECT = ("1", "3", "15")  # sizes
_FALLS = np.arange(0.3, 2.0, 0.05)
_CAPS = np.arange(3.5, 8.1, 0.5)  # from 0.97, so that a strict threshold can still be met


def fit(trials: Sequence[Trial], *, by_words: bool) -> Judge:
    seen = [(trial, trial.found) for trial in trials if trial.prompt.fitted and trial.found]
    said = [(trial, found) for trial, found in seen if trial.family != "notes" and found.terms.specific]
    rank = _rank([(trial, found) for trial, found in said if not trial.size and trial.gold.any()])
    ranks = [weigh(ranking_features(found, trial.query), rank) for trial, found in said]
    message = _message(said, ranks, by_words)
    notes = [(trial, found) for trial, found in seen if trial.family == "notes"]
    note = _note(notes, by_words)
    fall, surest = _fall_and_cap(said, ranks, message, by_words)
    subject = None if by_words else fit_subject(notes, note)
    return Judge(rank, message, note, _note_fall(notes, note, by_words), fall, surest, subject)


def fit_subject(seen: Seen, note: Weights) -> Weights:
    """Fit the check of a note's subject.

    On the notes that would come up without it, in the stores of one project, for which near misses are labelled.
    """
    names, samples = ("one", "cosine", "shared", "surroundings"), []
    for trial, found in seen:
        if trial.prompt.kind in priors.SUBJECT and trial.size in _ONE_PROJECT:
            logits = weigh(note_features(found), note)
            at = np.lexsort((logits, trial.gold))[-1]
            if logits[at] > 0 and (trial.gold[at] or not trial.prompt.gold):
                features = matrix(subject_features(found), names)
                samples.append((features[at], trial.gold[at], priors.SUBJECT[trial.prompt.kind]))
    return named(names, logistic(*map(np.array, zip(*samples, strict=True)), ridge=0.02))


def _rank(seen: Seen) -> Weights:
    choices = []
    for trial, found in seen:
        features = ranking_features(found, trial.query)
        names, by_session = list(features), trial.family != "chat"
        weight = _RANKED[trial.family] * (1.0 if by_session else trial.gold.sum() / len(trial.prompt.gold))
        choices.append(Choice(matrix(features, names), trial.gold, by_session, weight))
    return named(names, softmax(choices, ridge=1.0))


def _message(seen: Seen, ranks: Sequence[Array], by_words: bool) -> Weights:
    names = _MESSAGE if by_words else (*_MESSAGE, "cosine", "episode_cosine")
    samples = []
    for (trial, found), rank in zip(seen, ranks, strict=True):
        best = int(rank.argmax())
        weight = priors.prior(trial, by_words=by_words)
        weight *= priors.UNLABELLED if trial.prompt.gold and not trial.right[best] else 1.0
        samples.append((matrix(message_features(found, best), names), trial.right[best], weight))
    return named(names, logistic(*map(np.array, zip(*samples, strict=True)), ridge=0.02))


def _fall_and_cap(seen: Seen, ranks: Sequence[Array], message: Weights, by_words: bool) -> tuple[float, float]:
    """Fit the fall and its cap.

    On the best messages of the second and third sessions, which are the ones that could ride along.
    """
    samples = []
    for (trial, found), rank in zip(seen, ranks, strict=True):
        best, *others = session_heads(found, rank)[:3]
        verdict, weight = weigh(message_features(found, best), message), priors.prior(trial, by_words=by_words)
        for at in others:
            doubt = priors.RUNNER_UP if trial.prompt.gold and not trial.right[at] else 1.0
            samples.append((verdict, rank[best] - rank[at], trial.right[at], weight * doubt))
    verdicts, gaps, labels, weights = map(np.array, zip(*samples, strict=True))
    fall, cap = min(
        product(_FALLS, _CAPS), key=lambda pair: log_loss(verdicts.clip(max=pair[1]) - pair[0] * gaps, labels, weights)
    )
    return round(float(fall), 2), float(cap)


def _note(seen: Seen, by_words: bool) -> Weights:
    """Fit the verdict on notes.

    On the note that a prompt is about, against the nearest note to a prompt that is about none.
    """
    names = (*_NOTE, *(_NOTE_BY_WORDS if by_words else _NOTE_BY_MEANING))
    samples = []
    for trial, found in seen:
        features, weight = matrix(note_features(found), names), priors.prior(trial, by_words=by_words)
        at = np.lexsort((found.base, trial.gold))[-1]
        weight *= priors.UNLABELLED if trial.prompt.gold and not trial.gold[at] else 1.0
        samples.append((features[at], trial.gold[at], weight))
    return named(names, logistic(*map(np.array, zip(*samples, strict=True)), ridge=0.02))


def _note_fall(seen: Seen, note: Weights, by_words: bool) -> float:
    """Fit the fall from the best note. On the second and third notes, which are mostly others of the same project."""
    samples = []
    for trial, found in seen:
        logits, weight = weigh(note_features(found), note), priors.prior(trial, by_words=by_words)
        for at in np.argsort(-logits)[1:3]:
            doubt = priors.UNLABELLED if trial.prompt.gold and not trial.gold[at] else 1.0
            samples.append((logits[at], discount_runners_up(logits)[at], trial.gold[at], weight * doubt))
    logits, gaps, labels, weights = map(np.array, zip(*samples, strict=True))
    return round(float(min(_FALLS, key=lambda fall: log_loss(logits - fall * gaps, labels, weights))), 2)
