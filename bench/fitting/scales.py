"""Fit the map from another embedding model's cosines to the judge's scale, and report on the notes.

The slope stays as it is measured at start. The offset keeps false alarms rare, and the pull serves most at that rate.
Copy the line that it prints into `FITTED_SCALES`.
"""

import argparse
import tempfile
from bisect import bisect
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bench.fitting import cases, report, trials
from bench.fitting.library import Library
from bench.fitting.trials import Trial
from memd.core.ranking.calibration import SAME_SCALE, measure_scale
from memd.core.ranking.relevance import chance, judge_notes
from memd.core.ranking.scoring import RELEVANT
from memd.core.ranking.weights import JUDGES

_FALSE_ALARMS = 0.05  # of unrelated prompts
_OFFSETS = [step / 200 for step in range(-200, 60)]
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
        raw = [trial for trial in tried if trial.prompt.fitted and trial.found]
        likeness = [measured.background @ library.vector(trial.query) for trial in raw]
        _, pull, offset = max(_fit(raw, likeness, measured.slope, pull) for pull in _PULLS)
        for title, scale in ("Measured at start", measured), ("Fitted", measured._replace(pull=pull, offset=offset)):
            library.scale = scale
            print(f"\n{title}", *report.quality(trials.run(library, stores)[0], JUDGES), sep="\n")
    print(f'\n"{given.model.lower()}": {pull, offset},')


def _fit(raw: Sequence[Trial], likeness: Sequence[float], slope: float, pull: float) -> tuple[float, float, float]:
    """The share of related prompts served, the pull, and the highest offset that keeps false alarms rare."""
    cosines = [slope * (trial.found.cosine - pull * like) for trial, like in zip(raw, likeness, strict=True)]

    def share_shown(offset: float, kind: str) -> float:
        shown, weights = [], []
        for trial, cosine in zip(raw, cosines, strict=True):
            if trial.prompt.kind == kind:
                chances = chance(judge_notes(trial.found._replace(cosine=offset + cosine), trial.query, JUDGES))
                shown.append((chances[trial.gold] if trial.prompt.gold else chances).max(initial=0) >= RELEVANT)
                weights.append(_OTHER_LANGUAGES if trial.size == "foreign" else 1.0)
        return float(np.average(shown, weights=weights))

    too_high = bisect(_OFFSETS, _FALSE_ALARMS, key=lambda offset: share_shown(offset, "generic"))
    offset = _OFFSETS[max(0, too_high - 1)]
    return share_shown(offset, "related"), pull, offset


if __name__ == "__main__":
    main()
