"""Fit the judges of lessons on real histories and on written examples."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bench.fitting.regression import logistic, named
from memd.core.facts.exchange import Exchange
from memd.core.facts.lesson_cues import ENGLISH_ONLY
from memd.core.facts.lesson_features import Described, described
from memd.core.facts.lesson_judge import MEANING, LessonJudge, LessonJudges
from memd.core.facts.lessons import margin_of
from memd.core.facts.statements import Statement, statements_in
from memd.core.model import Message
from memd.core.ranking.evidence import Array
from memd.index.transformer import Embedder

_EXAMPLES = Path(__file__).with_name("lesson_examples.txt")
_RIDGE, _DIRECTION_RIDGE, _FOLDS = 2.0, 0.3, 8
_THRESHOLD = -0.85  # a chance of 0.3, since the labels leave out many lessons
_SCALE = 5  # of the two intercepts, so that the ridge leaves them free


class Case(NamedTuple):
    """A person's message, with its sentences and the words of its turn's lesson, if there is one."""

    history: str  # empty for a written example
    exchange: Exchange
    stated: list[Statement]
    sentences: list[Described]
    vectors: dict[str, Array]
    lesson: str


def case_of(history: str, exchange: Exchange, lesson: str, embedder: Embedder, embed: Callable[[str], Array]) -> Case:
    stated = statements_in(exchange.message, embed)
    sentences = list(described(exchange, [fact.text for fact in stated]))
    vectors = {one.text: embed(one.text) for one in sentences if embedder.can_read(one.text)}
    return Case(history, exchange, stated, sentences, vectors, lesson)


def examples() -> Iterator[tuple[Exchange, str]]:
    label = situation = ""
    for line in _EXAMPLES.read_text().splitlines():
        if line.startswith("["):
            label, _, situation = line.strip("[]").partition(" ")
        elif not line.startswith("#"):
            part = "refusal" if situation == "refusal" else "request"
            said = Message("", "", "", "user", "", "agent", "", 0.0, line, part=part)
            answer = Message("", "", "", "assistant", "", "agent", "", 0.0, "Sorry." * (situation == "apology"))
            yield Exchange(said, (), [answer], situation in ("refusal", "interruption")), line * (label == "lesson")


def fit(cases: Sequence[Case], model: str) -> LessonJudges:
    # What else a lesson's turn says is neither: a label names only one passage.
    rows = [(case, one) for case in cases for one in case.sentences if _is_lesson(case, one) or not case.lesson]
    labels = np.array([bool(case.lesson) for case, _ in rows], float)
    written = np.array([not case.history for case, _ in rows])
    size = max(len(vector) for case in cases for vector in case.vectors.values())
    direction, meaning = _meaning(
        np.array([case.vectors.get(one.text, np.zeros(size)) for case, one in rows]), labels, written
    )
    names = [name for name in rows[0][1].features if name != "bias"]
    table = np.array([[one.features[name] for name in names] for _, one in rows])

    def judge(names: list[str], table: Array) -> LessonJudge:
        # Half of the written examples are lessons, so they get an intercept of their own.
        both = np.column_stack([table, np.full(len(rows), _SCALE), _SCALE * written])
        weights = logistic(both, labels, np.ones(len(rows)), _RIDGE)
        return LessonJudge(named([*names, "bias"], np.append(weights[:-2], _SCALE * weights[-2])), _THRESHOLD)

    hybrid = judge([*names, MEANING], np.column_stack([table, meaning]))
    shared = [name for name in names if name not in {*ENGLISH_ONLY, "is a stated fact"}]
    words = judge(shared, table[:, [names.index(name) for name in shared]])
    return LessonJudges(hybrid, words, model, direction.round(2).tolist())


def judged(case: Case, judges: LessonJudges, *, by_words: bool) -> list[tuple[float, Described]]:
    read = (lambda _: None) if by_words else case.vectors.get
    return sorted(((margin_of(one, judges, read), one) for one in case.sentences), key=lambda pair: -pair[0])


def _is_lesson(case: Case, sentence: Described) -> bool:
    said, lesson = ({text[at : at + 5] for at in range(len(text) - 4)} for text in (sentence.text, case.lesson))
    return len(said & lesson) >= min(len(said), len(lesson)) / 2 > 0


def _meaning(vectors: Array, labels: Array, written: Array) -> tuple[Array, Array]:
    """The direction from other talk to lessons, fitted on the written examples, and each sentence's place along it."""

    def fitted(on: Array) -> Array:
        return logistic(
            np.column_stack([vectors[on], np.ones(on.sum())]), labels[on], np.ones(on.sum()), _DIRECTION_RIDGE
        )[:-1]

    direction = fitted(written)
    places, folds = vectors @ direction, np.arange(len(vectors)) % _FOLDS
    for fold in range(_FOLDS):  # or the examples would make meaning look surer than it is
        unseen = written & (folds == fold)
        places[unseen] = vectors[unseen] @ fitted(written & ~unseen)
    return direction, places
