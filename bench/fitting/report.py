"""The quality and reliability tables, by relevance alone: without the other five factors or the reranker."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from bench.fitting.priors import prior
from bench.fitting.trials import Trial, session_heads
from memd.core.ranking import relevance
from memd.core.ranking.evidence import Array, Evidence
from memd.core.ranking.relevance import Judges
from memd.core.ranking.scoring import RELEVANT

_LEAST_COSINE, _SHOWN, _LIMIT = 0.2, 3, 50
_BANDS = (0.0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0)


def chances_of(trial: Trial, found: Evidence, judges: Judges) -> Array:
    if trial.family == "notes":
        return relevance.chance(relevance.judge_notes(found, trial.query, judges))
    ranks = relevance.rank_messages(found, trial.query, judges)
    return relevance.chance(relevance.judge_messages(found, trial.query, ranks, judges))


def quality(trials: Sequence[Trial], judges: Judges) -> Iterator[str]:
    marks: dict[str, dict[str, tuple[list[float], list[float]]]] = defaultdict(lambda: defaultdict(lambda: ([], [])))
    for trial in trials:
        for name, mark in _marks(trial, judges).items():
            marks[f"{trial.family} {trial.size}"][name][not trial.prompt.fitted].append(mark)
    yield "Fitted part/held-out part. Marked ~ is the share of unrelated prompts that surface anything."
    for store, measures in marks.items():
        figures = (f"{name} {np.mean(a):.3f}/{np.mean(b):.3f}" for name, (a, b) in sorted(measures.items()))
        yield f"{store:14}{'  '.join(figures)}"


def reliability(trials: Sequence[Trial], judges: Judges, *, by_words: bool) -> Iterator[str]:
    """The table of predicted against observed relevance.

    Only labelled answers count as right, so for runners-up the observed share is a lower bound.
    """
    samples = defaultdict(list)
    for trial in trials:
        if trial.found and not trial.prompt.fitted and prior(trial, by_words=by_words):
            chances = chances_of(trial, trial.found, judges)
            for place, at in enumerate(session_heads(trial.found, chances)[:_SHOWN]):
                name = f"{'note' if trial.family == 'notes' else 'session'} {'2, 3' if place else '1'}"
                samples[name].append((chances[at], trial.right[at], prior(trial, by_words=by_words)))
    yield "Held out, weighted by the priors: mean relevance > share labelled right (count)."
    for name, rows in sorted(samples.items()):
        chances, right, weights = np.array(rows).T
        cells = [
            f"{np.average(chances[band], weights=weights[band]):.2f}>"
            f"{np.average(right[band], weights=weights[band]):.2f} ({band.sum()})"
            for low, high in pairwise(_BANDS)
            if (band := (chances > low) & (chances <= high)).any()
        ]
        yield f"{name:14}{''.join(f'{cell:18}' for cell in cells)}".rstrip()


def _marks(trial: Trial, judges: Judges) -> dict[str, float]:
    found, gold = trial.found, trial.gold
    shown: list[int] = []
    hits: list[int] = []
    heads: list[int] = []
    if found:
        chances = chances_of(trial, found, judges)
        hits, heads = np.argsort(-chances)[:_LIMIT].tolist(), session_heads(found, chances, _LIMIT)
        passing = np.where(found.cosine < _LEAST_COSINE, 0, chances)
        shown = [at for at in session_heads(found, passing)[:_SHOWN] if passing[at] >= RELEVANT]
    if not trial.prompt.gold:
        return {f"~{trial.prompt.kind}": bool(shown)}
    if trial.prompt.kind == "same words":
        return {"right by the same words": float(trial.right[shown].any())}
    marks = {"right": float(trial.right[shown].any()), "unlabelled": float(not trial.right[shown].all())}
    if trial.family == "chat":
        return marks | {f"recall@{k}": gold[hits[:k]].sum() / len(trial.prompt.gold) for k in (5, 10)}
    return marks | {f"hit@{k}": gold[heads[:k]].any() for k in (1, 5)}
