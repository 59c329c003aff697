"""Fit the ranking and the judge on part of the suites, write `weights.py`, and report on both parts."""

import argparse
import tempfile
from itertools import chain
from pathlib import Path

from bench.fitting import cases, judges, report, trials, weights_file
from bench.fitting.library import Library
from memd.config import Model
from memd.core.ranking.relevance import Judges
from memd.core.ranking.weights import JUDGES


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.fit", description=__doc__)
    parser.add_argument("suites", type=Path)
    parser.add_argument("--work", type=Path, help="keep vectors here, so that the next run needn't embed again")
    parser.add_argument("--model", help="fit nothing; measure the shipped weights with this embedding model")
    given = parser.parse_args()
    suites, fitting = given.suites.resolve(), given.model is None
    with tempfile.TemporaryDirectory() as scratch:
        library = Library(Path(scratch), given.work or Path(scratch), given.model or Model().embedding)
        stores = chain(
            cases.chat_stores(suites, library.ingested),
            cases.session_stores(suites, library.ingested, large=fitting),
            cases.note_stores(large=fitting),
        )
        hybrid, words = trials.run(library, stores)
    fitted = JUDGES
    if fitting:
        fitted = Judges(judges.fit(hybrid, by_words=False), judges.fit(words, by_words=True))
        weights_file.write(fitted)
    for title, tried in ("With the model", hybrid), ("By words alone", words):
        print(f"\n{title}", *report.quality(tried, fitted), "", sep="\n")
        print(*report.reliability(tried, fitted, by_words=tried is words), sep="\n")


if __name__ == "__main__":
    main()
