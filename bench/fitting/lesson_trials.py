"""The histories as cases for the judges of lessons, and the judges' scores on them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from bench.fitting import lesson_judges
from bench.fitting.lesson_judges import Case
from bench.fitting.library import Library
from bench.history_turns import holds, prompt_finder
from bench.suites import History
from memd.core.facts.lesson_judge import LessonJudges
from memd.core.facts.lessons import chosen
from memd.core.model import PEOPLE
from memd.engine.ingest.exchanges import exchanges_of


def cases_of(library: Library, root: Path, histories: Sequence[History]) -> Iterator[Case]:
    embedder, embed = library.embedder, cache(library.embedder.embed)
    for exchange, lesson in lesson_judges.examples():
        yield lesson_judges.case_of("", exchange, lesson, embedder, embed)
    for history in histories:
        prompt_at = prompt_finder(history.prompts)
        with library.viewing(root / "history" / history.name) as viewer:
            said = (one for one in viewer.all_messages() if one.role in PEOPLE and not one.rewound)
            for exchange in exchanges_of(viewer, said):
                lesson = prompt_at(exchange.message.session, exchange.message.time).get("lesson", "")
                yield lesson_judges.case_of(history.name, exchange, lesson, embedder, embed)


def report(cases: Sequence[Case], histories: Sequence[History], without: Mapping[str, LessonJudges]) -> Iterator[str]:
    """Each history's lessons, as found by the judges that were fitted without it."""
    wanted = sum("lesson" in prompt for history in histories for prompt in history.prompts)
    for title, by_words in ("With the model", False), ("By words alone", True):
        tally = Counter[str]()
        for case in (case for case in cases if case.history):
            judged = lesson_judges.judged(case, without[case.history], by_words=by_words)
            found = chosen(case.exchange, case.stated, judged)
            tally.update(found=len(found), right=len(found) * bool(case.lesson))
            sure = sum(lesson.occasion != "unsure" for lesson in found)
            tally.update(sure=sure, sure_and_right=sure * bool(case.lesson))
            tally["kept"] += bool(case.lesson) and holds([lesson.text for lesson in found], case.lesson)
        yield f"{title}: {tally['kept']} of {wanted} kept; {tally['right']} of {tally['found']} found are right"
        yield f"  Of the {tally['sure']} that are sure enough for a briefing, {tally['sure_and_right']} are right"
