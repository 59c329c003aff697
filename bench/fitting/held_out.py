"""For each history, the judges that were fitted without it. The benchmark scores it with those."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from memd.core.facts.lesson_judge import LessonJudge, LessonJudges
from memd.core.facts.lesson_weights import LESSON_JUDGES
from memd.core.ranking.turn_ranking import TurnJudges
from memd.core.ranking.turn_weights import TURN_JUDGES

_FILE = Path(__file__).with_name("held_out.json")
_LESSONS_FILE = _FILE.with_name("held_out_lessons.json")


def write(by_history: Mapping[str, TurnJudges]) -> None:
    _FILE.write_bytes(msgspec.json.encode(by_history) + b"\n")


def fitted_without(history: str) -> TurnJudges:
    """The shipped judges do for a history that no fit has seen."""
    known = msgspec.json.decode(_FILE.read_bytes(), type=dict[str, TurnJudges]) if _FILE.exists() else {}
    return known.get(history, TURN_JUDGES)


def write_lessons(by_history: Mapping[str, LessonJudges]) -> None:
    """Without the direction of meaning, which no history has a part in."""
    pairs = {name: (judges.hybrid, judges.words) for name, judges in by_history.items()}
    _LESSONS_FILE.write_bytes(msgspec.json.encode(pairs) + b"\n")


def lessons_without(history: str) -> LessonJudges:
    known = msgspec.json.decode(_LESSONS_FILE.read_bytes(), type=dict[str, tuple[LessonJudge, LessonJudge]])
    hybrid, words = known.get(history, (LESSON_JUDGES.hybrid, LESSON_JUDGES.words))
    return LESSON_JUDGES._replace(hybrid=hybrid, words=words)
