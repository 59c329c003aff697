"""Two small convex fits, both by Newton's method."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from memd.core.ranking.evidence import Array
from memd.core.ranking.features import Features
from memd.core.ranking.relevance import Weights, chance

_STEPS = 20


class Choice(NamedTuple):
    """One list of candidates for the softmax fit, and which of them are wanted."""

    features: Array  # candidates by features
    wanted: Array
    any_will_do: bool  # or else each wanted one should come first
    weight: float


def softmax(choices: Sequence[Choice], ridge: float) -> Array:
    """Weights that put the wanted candidates of each list first."""
    identity = np.eye(choices[0].features.shape[1])
    weights = 2 * identity[0]
    for _ in range(_STEPS):
        gradient, hessian = ridge * weights, ridge * identity
        for features, wanted, any_will_do, weight in choices:
            scores = features @ weights
            shares = np.exp(scores - scores.max())
            shares /= shares.sum()
            target = wanted * shares if any_will_do else wanted
            centred = features - shares @ features
            gradient += weight * (shares - target / target.sum()) @ features
            hessian += weight * (centred.T * shares) @ centred
        weights = weights - 0.7 * np.linalg.solve(hessian, gradient)
    return weights


def logistic(features: Array, labels: Array, priors: Array, ridge: float) -> Array:
    weights, penalty = np.zeros(features.shape[1]), ridge * np.eye(features.shape[1])
    for _ in range(_STEPS):
        chances = chance(features @ weights)
        hessian = (features.T * priors * chances * (1 - chances)) @ features + penalty
        weights -= np.linalg.solve(hessian, features.T @ (priors * (chances - labels)) + penalty @ weights)
    return weights


def log_loss(logits: Array, labels: Array, priors: Array) -> float:
    return float(priors @ np.logaddexp(0, np.where(labels, -logits, logits)) / priors.sum())


def matrix(features: Features, names: Sequence[str]) -> Array:
    return np.array(np.broadcast_arrays(*(features[name] for name in names)), float).T


def named(names: Sequence[str], weights: Array) -> Weights:
    return dict(zip(names, weights.round(2).tolist(), strict=True))
