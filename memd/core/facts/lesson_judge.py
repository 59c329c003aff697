"""The logistic judge of whether a sentence is a lesson."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

MEANING = "meaning"


class LessonJudge(NamedTuple):
    """Weights by feature, and the logit from which a sentence counts."""

    weights: dict[str, float]
    threshold: float

    def margin(self, features: Mapping[str, float]) -> float:
        """Not negative for a lesson."""
        return sum(self.weights.get(name, 0.0) * value for name, value in features.items()) - self.threshold


class LessonJudges(NamedTuple):
    """The judge for text that `model` can read, and the one for all else, which uses no cue that only English has."""

    hybrid: LessonJudge
    words: LessonJudge
    model: str
    direction: Sequence[float]  # in that model's space; a vector's product with it is the feature `MEANING`
