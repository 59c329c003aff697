"""Fit the map from another embedding model's cosines to the judge's scale, and report on the notes.

The slope stays as it is measured at start: left free, it flattens a weak model's cosines away.
Copy the line that it prints into `FITTED_SCALES`.
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bench.fitting import cases, priors, report, trials
from bench.fitting.library import Library
from bench.fitting.regression import log_loss
from bench.fitting.trials import Trial
from memd.core.ranking.calibration import SAME_SCALE, measure_scale
from memd.core.ranking.evidence import Array
from memd.core.ranking.relevance import chance, judge_notes
from memd.core.ranking.weights import JUDGES

_STEPS, _NUDGE = 3, 0.01
_PULLS = (0.0, 0.5, 1.0)  # below 0, every prompt about software would be nearer to every record
_OTHER_LANGUAGES = 10.0  # they have a tenth of the trials


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.fitting.scales", description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--work", type=Path, help="keep vectors here, so that the next run needn't embed again")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        library = Library(Path(scratch), given.work or Path(scratch), given.model)
        languages = () if library.embedder.english_only else cases.language_stores()
        stores = [*cases.note_stores(large=False), *languages]
        measured, library.scale = measure_scale(library.embedder.embed), SAME_SCALE
        tried = trials.run(library, (store for store in stores if store.family == "notes"))[0]
        raw = [trial for trial in tried if trial.prompt.fitted and _weight(trial)]
        likeness = [measured.background @ library.vector(trial.query) for trial in raw]
        _, pull, offset = min(_fit(raw, likeness, measured.slope, pull) for pull in _PULLS)
        for title, scale in ("Measured at start", measured), ("Fitted", measured._replace(pull=pull, offset=offset)):
            library.scale = scale
            print(f"\n{title}", *report.quality(trials.run(library, stores)[0], JUDGES), sep="\n")
    print(f'\n"{given.model.lower()}": {pull, offset},')


def _fit(raw: Sequence[Trial], likeness: Sequence[float], slope: float, pull: float) -> tuple[float, float, float]:
    """The loss, the pull and its best offset. On the note that a prompt is about, or else on the nearest."""
    places = [np.lexsort((trial.found.cosine, trial.gold))[-1] for trial in raw]
    labels = np.array([trial.gold[at] for trial, at in zip(raw, places, strict=True)])
    weights = np.array([_weight(trial) for trial in raw])
    cosines = [slope * (trial.found.cosine - pull * like) for trial, like in zip(raw, likeness, strict=True)]

    def logits(offset: float) -> Array:
        rows = zip(raw, cosines, places, strict=True)
        return np.array(
            [judge_notes(one.found._replace(cosine=offset + its), one.query, JUDGES)[at] for one, its, at in rows]
        )

    offset = SAME_SCALE.offset - slope * (1 - pull) * float(np.mean(likeness))
    for _ in range(_STEPS):  # Newton's method
        here = logits(offset)
        rise, chances = (logits(offset + _NUDGE) - here) / _NUDGE, chance(here)
        offset -= (weights * rise) @ (chances - labels) / ((weights * rise**2) @ (chances * (1 - chances)))
    return log_loss(logits(offset), labels, weights), pull, round(float(offset), 3)


def _weight(trial: Trial) -> float:
    return priors.prior(trial, by_words=False) * (_OTHER_LANGUAGES if trial.size == "foreign" else 1.0)


if __name__ == "__main__":
    main()
