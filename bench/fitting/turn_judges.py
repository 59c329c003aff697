"""Fit one judge of turns: their ranking, and the gate that says whether a prompt needs the best of them."""

from collections.abc import Sequence

import numpy as np

from bench.fitting import priors
from bench.fitting.regression import Choice, log_loss, logistic, matrix, named, softmax
from bench.fitting.replay import TurnTrial
from bench.fitting.turn_trials import MID_SESSION
from memd.core.prompt.turn_gate import gate_features, objection_to
from memd.core.ranking.evidence import Array
from memd.core.ranking.relevance import Weights, weigh
from memd.core.ranking.turn_evidence import TurnEvidence
from memd.core.ranking.turn_ranking import TurnJudge, TurnJudges, rank_features

Seen = Sequence[tuple[TurnTrial, TurnEvidence]]
SHOWN = 3  # turns in a block
_RANKED = {"history": 1.0, "code": 0.5, "facts": 0.5}
# The histories seldom name a branch and have no working tree, so the fit can't weigh these fairly.
_AT_LEAST = {"same_branch": 0.3, "shared_files": 0.3}
_BY_MEANING = ("cosine", "nearness", "own_ahead", "on_subject")
# A useful prompt is rare, and missing it costs more than one needless block. This sets the noise at a threshold of 0.7.
_HISTORY = {"useful": 4.4, "quiet": 1.0, "either": 0.0}
_MID_SESSION = 0.3
# A history has few short questions and no pastes from other projects, and would outvote them.
_BESIDE_HISTORY = {("facts", "related"): 3.5, ("code", "other-project"): 5.5}
_FALLS = np.arange(0.2, 2.0, 0.05)


def fit(trials: Sequence[TurnTrial]) -> TurnJudges:
    seen = [(trial, trial.found) for trial in trials if trial.fitted and trial.found]
    return TurnJudges(*(_judge([pair for pair in seen if pair[0].by_words is words], words) for words in (False, True)))


def prior(trial: TurnTrial) -> float:
    if trial.family == "history":
        return _HISTORY[trial.kind]
    size = trial.store.removesuffix(MID_SESSION)
    weight = priors.prior_of(trial.family, size, trial.kind, by_words=trial.by_words)
    weight *= _BESIDE_HISTORY.get((trial.family, trial.kind), 1.0)
    return weight * (1.0 if size == trial.store else _MID_SESSION)


def _judge(seen: Seen, by_words: bool) -> TurnJudge:
    rank = _rank([pair for pair in seen if pair[0].gold.any()], by_words)
    open_to = [(trial, found) for trial, found in seen if prior(trial) and not objection_to(found, trial.prompt)]
    ranks = [weigh(rank_features(found, trial.prompt.now), rank) for trial, found in open_to]
    gate = _gate(open_to, ranks, by_words)
    return TurnJudge(rank, gate, _fall(open_to, ranks, gate))


def _rank(seen: Seen, by_words: bool) -> Weights:
    choices = []
    for trial, found in seen:
        if trial.kind == "useful" or (trial.family in _RANKED and not trial.store):
            features = rank_features(found, trial.prompt.now)
            names = _usable(list(features), by_words)
            choices.append(Choice(matrix(features, names), trial.gold, True, _RANKED[trial.family]))
    weights = named(names, softmax(choices, ridge=1.0))
    return {name: max(weight, _AT_LEAST.get(name, weight)) for name, weight in weights.items()}


def _gate(seen: Seen, ranks: Sequence[Array], by_words: bool) -> Weights:
    """Fit the chance that a block helps. Where a prompt's labelled turns were missed, that is unknown."""
    samples = []
    for (trial, found), rank in zip(seen, ranks, strict=True):
        helps = trial.gold[np.argsort(-rank)[:SHOWN]].any()
        if helps or trial.kind not in ("useful", "related"):
            features = gate_features(found, trial.prompt, rank)
            names = _usable(list(features), by_words)
            samples.append((matrix(features, names), helps, prior(trial)))
    return named(names, logistic(*map(np.array, zip(*samples, strict=True)), ridge=0.1))


def _fall(seen: Seen, ranks: Sequence[Array], gate: Weights) -> float:
    """Fit the fall on the second and third turns of the histories, which are the ones that could ride along."""
    samples = []
    for (trial, found), rank in zip(seen, ranks, strict=True):
        if trial.family == "history":
            verdict = weigh(gate_features(found, trial.prompt, rank), gate)
            for at in np.argsort(-rank)[1:SHOWN]:
                doubt = priors.UNLABELLED if trial.kind == "useful" and not trial.gold[at] else 1.0
                samples.append((verdict, rank.max() - rank[at], trial.gold[at], prior(trial) * doubt))
    verdicts, gaps, labels, weights = map(np.array, zip(*samples, strict=True))
    return round(float(min(_FALLS, key=lambda fall: log_loss(verdicts - fall * gaps, labels, weights))), 2)


def _usable(names: list[str], by_words: bool) -> list[str]:
    return [name for name in names if not (by_words and any(mark in name for mark in _BY_MEANING))]
