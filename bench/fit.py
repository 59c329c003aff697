"""Fit the judges on part of the suites, write their weights, and report on what the fit didn't see."""

import argparse
import tempfile
from itertools import chain
from pathlib import Path

from bench import suites
from bench.fitting import (
    cases,
    held_out,
    judges,
    lesson_judges,
    lesson_trials,
    report,
    trials,
    turn_judges,
    turn_report,
    weights_file,
)
from bench.fitting.library import Library
from bench.fitting.replay import replayed
from bench.fitting.turn_trials import asked_of
from memd.config import Model
from memd.core.facts import lesson_weights
from memd.core.ranking import turn_weights, weights
from memd.core.ranking.relevance import Judges


def main() -> None:
    parts = {"records": _records, "turns": _turns, "lessons": _lessons}
    parser = argparse.ArgumentParser(prog="python -m bench.fit", description=__doc__)
    parser.add_argument("suites", type=Path)
    parser.add_argument("--work", type=Path, help="keep vectors here, so that the next run needn't embed again")
    parser.add_argument("--model", help="fit nothing; measure the shipped weights with this embedding model")
    parser.add_argument("--only", choices=parts, help="the judges of search results, of earlier turns or of lessons")
    given = parser.parse_args()
    for part in [parts[given.only]] if given.only else parts.values():
        with tempfile.TemporaryDirectory() as scratch:
            library = Library(Path(scratch), given.work or Path(scratch), given.model or Model().embedding)
            part(library, given.suites.resolve(), fitting=given.model is None)


def _records(library: Library, root: Path, *, fitting: bool) -> None:
    stores = chain(
        cases.chat_stores(root, library.ingested),
        cases.session_stores(root, library.ingested, large=fitting),
        cases.note_stores(large=fitting),
    )
    hybrid, words = trials.run(library, stores)
    fitted = weights.JUDGES
    if fitting:
        fitted = Judges(judges.fit(hybrid, by_words=False), judges.fit(words, by_words=True))
        weights_file.write(weights, "JUDGES", fitted)
    for title, tried in ("With the model", hybrid), ("By words alone", words):
        print(f"\n{title}", *report.quality(tried, fitted), "", sep="\n")
        print(*report.reliability(tried, fitted, by_words=tried is words), sep="\n")


def _turns(library: Library, root: Path, *, fitting: bool) -> None:
    histories = suites.histories(suites.load(root))
    said_once = (store for store in cases.note_stores(large=False) if store.family == "said once")
    tried = list(asked_of(library, chain(cases.session_stores(root, library.ingested, large=False), said_once)))
    for history in histories:
        tried += replayed(library, history, library.ingested(root / "history" / history.name))
    fitted, without = turn_weights.TURN_JUDGES, {one.name: held_out.fitted_without(one.name) for one in histories}
    if fitting:
        fitted = turn_judges.fit(tried)
        without = {name: turn_judges.fit([trial for trial in tried if trial.store != name]) for name in without}
        weights_file.write(turn_weights, "TURN_JUDGES", fitted)
        held_out.write(without)
    for title, by_words in ("With the model", False), ("By words alone", True):
        lines = turn_report.report([trial for trial in tried if trial.by_words is by_words], fitted, without)
        print(f"\n{title}", *lines, sep="\n")


def _lessons(library: Library, root: Path, *, fitting: bool) -> None:
    if not fitting:  # another model gets the judge by words, whose figures don't depend on it
        return
    histories, model = suites.histories(suites.load(root)), Model().embedding
    said = list(lesson_trials.cases_of(library, root, histories))
    without = {
        one.name: lesson_judges.fit([case for case in said if case.history != one.name], model) for one in histories
    }
    weights_file.write_lessons(lesson_weights, lesson_judges.fit(said, model))
    held_out.write_lessons(without)
    print("\nLessons", *lesson_trials.report(said, histories, without), sep="\n")


if __name__ == "__main__":
    main()
