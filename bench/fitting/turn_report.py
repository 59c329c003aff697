"""How the judges of turns do on what they weren't fitted on, by relevance alone: no briefing, no cooldown."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np

from bench.fitting.replay import TurnTrial
from bench.fitting.turn_judges import SHOWN, prior
from memd.core.prompt.turn_gate import judge_turns
from memd.core.ranking.relevance import chance
from memd.core.ranking.scoring import RELEVANT
from memd.core.ranking.turn_ranking import TurnJudges

_BANDS = (0.0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.0)


def report(trials: Sequence[TurnTrial], shipped: TurnJudges, without: Mapping[str, TurnJudges]) -> Iterator[str]:
    marks: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    samples = []
    for trial in (trial for trial in trials if trial.family == "history" or not trial.fitted):
        history, chances, gold = trial.family == "history", np.zeros(1), np.zeros(1, bool)
        if trial.found and trial.prompt.analysis.trigger:
            logits = judge_turns(trial.found, trial.prompt, without[trial.store] if history else shipped).logits
            order = np.argsort(-logits, kind="stable")
            chances, gold = chance(logits[order]), trial.gold[order]
        its = marks[trial.family if history else f"{trial.family} {trial.store}"]
        if trial.kind in ("useful", "related"):
            its["right"].append((gold & (chances >= RELEVANT))[:SHOWN].any())
            for k in (1, SHOWN, 10) if history else ():
                its[f"top {k}"].append(gold[:k].any())
        else:
            its[f"~{trial.kind}"].append(chances[0] >= RELEVANT)
        if history and prior(trial):
            samples.append((chances[0], gold[:SHOWN].any(), prior(trial)))
    yield "Turns, held out. Marked ~ is the share of prompts that need nothing and get something."
    for store, measures in marks.items():
        yield f"{store:28}{'  '.join(f'{name} {fmean(values):.3f}' for name, values in sorted(measures.items()))}"
    chances, right, weights = np.array(samples).T
    yield "History, weighted by the priors: mean relevance > share with a labelled turn in the block (count)."
    yield "  ".join(
        f"{np.average(chances[band], weights=weights[band]):.2f}>"
        f"{np.average(right[band], weights=weights[band]):.2f} ({band.sum()})"
        for low, high in pairwise(_BANDS)
        if (band := (chances > low) & (chances <= high)).any()
    )
