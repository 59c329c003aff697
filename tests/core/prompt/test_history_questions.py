from datetime import UTC, datetime

import pytest

from memd.core.prompt.history_questions import file_question, work_question
from memd.core.text.terms import terms

NOW = datetime(2027, 3, 10, 15, tzinfo=UTC).timestamp()  # a Wednesday


def asked(prompt):
    return work_question(prompt, NOW, UTC, terms("ferry"))


@pytest.mark.parametrize(
    ("prompt", "first_day"),
    [
        ("Morning! What'd we get done friday?", "03-05"),
        ("remind me what i was working on last week, I need it for Bob's report", "03-01"),
        ("what have we shipped this week in ferry", "03-08"),
        ("what did you change over the weekend?", "03-06"),
        ("give me a quick recap of yesterday's work", "03-09"),
        ("write my standup update for yesterday", "03-09"),
        ("what happened 3 days ago", "03-07"),
        ("what have I been up to lately?", "03-03"),
        ("list everything we did on 2 March", "03-02"),
    ],
)
def test_a_question_about_a_period(prompt, first_day):
    question = asked(prompt)
    assert (f"{datetime.fromtimestamp(question.period[0], UTC):%m-%d}", question.subject) == (first_day, frozenset())


@pytest.mark.parametrize(
    ("prompt", "may_mean_this_session"),
    [
        ("back from holiday. where'd we leave things?", True),
        ("pick up where I left off", True),
        ("where was I?", True),
        ("catch me up", True),
        ("what were we in the middle of?", True),
        ("what was the last thing we worked on", True),
        ("what did we finish in the previous session?", False),
        ("summarize our last conversation", False),
    ],
)
def test_a_question_about_the_last_work(prompt, may_mean_this_session):
    assert asked(prompt)[:3] == (None, frozenset(), may_mean_this_session)


def test_a_question_may_say_what_the_work_was_on():
    assert asked("what did we change in the timetable yesterday?").subject == set(terms("timetable"))


@pytest.mark.parametrize(
    "prompt",
    [
        "what should we do today?",
        "what did I eat yesterday?",
        "what happened in Paris last week?",
        "summarize today's errors",
        "summarize this",
        "what did you do to the parser?",
        "where did we stop the worker?",
        "where were we storing the tokens?",
        'add a "what did we do yesterday" page',
        "the log says:\n```\nwhat did we do yesterday\n```",
        "Rewrite the importer. " * 40 + "Where did we leave off?",
    ],
)
def test_other_prompts_ask_nothing_about_the_work(prompt):
    assert asked(prompt) is None


@pytest.mark.parametrize(
    ("prompt", "names"),
    [
        ("how come @tides/load.py sleeps twice?", ["tides/load.py"]),
        ("what's the story behind `load.py`", ["load.py"]),
        ("Why is the Dockerfile so long?", ["Dockerfile"]),
        ("why does SeatMap render twice", ["SeatMap"]),
        ("why is test_load.py failing?", None),
        ("why not delete load.py?", None),
        ("why did you touch load.py?", None),
        ("load.py is slow. why is the sky blue?", None),
        ("tidy load.py", None),
    ],
)
def test_a_question_about_a_file(prompt, names):
    question = file_question(prompt)
    assert (question and question.names) == names


@pytest.mark.parametrize(
    "prompt", ["the upload times out, what did we do about that?", "Tickets print twice. What did we change for this?"]
)
def test_a_question_that_refers_back_to_a_subject_is_not_about_the_last_work(prompt):
    assert asked(prompt) is None
