"""Which sentences are lessons, and which lessons are the same."""

import pytest

from memd.core.facts.exchange import Exchange
from memd.core.facts.lesson_groups import by_weight, grouped
from memd.core.facts.lesson_weights import LESSON_JUDGES
from memd.core.facts.lessons import lessons_in
from memd.core.facts.statements import statements_in
from memd.core.model import DAY, Extract, Message
from memd.core.text.language import is_foreign


def message(text, role="user", part="request", **more):
    return Message("", "", "", role, "", "", "", 0.0, text, part=part, **more)


@pytest.fixture
def taught(any_embed):
    def read(text):
        return any_embed(text) if any_embed and not is_foreign(text) else None

    def taught(text, answer="Done.", *, part="request", interrupted=False):
        before = [message("Refused: make it", "action", "command", outcome="refused")] if part == "refusal" else []
        exchange = Exchange(message(text, part=part), before, [message(answer, "assistant", "reply")], interrupted)
        stated = statements_in(exchange.message, any_embed)
        return [lesson.text for lesson in lessons_in(exchange, stated, LESSON_JUDGES, read)]

    return taught


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("no, we use gradle here", "Sorry, I'll redo it."),
        ("nope we use ruff not flake8", "Switched."),
        ("dont ever rebase the release branch", "Understood."),
        ("from now on put fixtures under testdata", "Will do."),
        ("i told you not to reformat the vendored headers", "Reverted."),
        ("stop adding docstrings to private helpers", "You're right, I removed them."),
        ("allways squash before merging", "Got it."),
        ("no, nunca uses maven en este repo", "Tienes razón, lo cambio."),
        ("não use mocks nos testes, sempre o banco de verdade", "Entendido."),
        ("nein, bitte nicht direkt auf trunk committen", "Du hast recht."),
        ("нет, никогда не трогай миграции", "Понял."),
        ("今後は必ずブランチを切ってからコミットしてください。", "承知しました。"),
        ("mavenじゃなくてgradleを使って", "失礼しました。"),
        ("不对，以后不要直接改生成的文件。", "抱歉。"),
        ("앞으로 절대 main에 직접 푸시하지 마", "알겠습니다."),
    ],
)
def test_a_correction_is_kept_as_it_was_typed(taught, text, answer):
    assert taught(text, answer) == [text]


@pytest.mark.parametrize(
    "text",
    [
        "make the timetable sortable by pier",
        "can you rename the fare column?",
        "no, the other button",
        "the export still doesn't work",
        "the spinner never stops on the booking page",
        "should we always round fares up?",
        "don't worry about the flaky test",
        "don't deploy it yet",
        "we should add a map to the harbour page",
        "I get this:\n```\nerror: never run this as root, always use sudo\n```",
        "añade un botón para exportar los horarios",
        "ログイン画面にボタンを追加してください。",
        "这个测试为什么失败了？",
    ],
)
def test_a_request_a_complaint_or_pasted_output_is_no_lesson(taught, text):
    assert taught(text) == []


def test_the_situation_decides_what_the_words_leave_open(taught):
    text = "builds go through bazel, not cmake"
    assert taught(text) == []
    assert taught(text, "Sorry, I'll undo that.", interrupted=True) == [text]


def test_a_refusals_reason_is_a_lesson_unless_it_asks_for_something_else(taught):
    reason = "never restart the broker yourself. the on-call does that"
    assert taught(reason, part="refusal") == [reason]
    assert taught("use the wrapper script, psql needs the tunnel", part="refusal")
    assert taught("print the config first", part="refusal") == []


def test_the_task_beside_a_lesson_is_left_out(taught):
    assert taught("never log card numbers. now add the refund page") == ["never log card numbers."]


def test_talk_between_people_holds_no_lesson():
    said = message("no, never book the early ferry")
    assert lessons_in(Exchange(said), [], LESSON_JUDGES, lambda _: None) == []


def test_a_pasted_document_gives_only_what_it_puts_on_record(taught):
    text = "# Review\n" + "**Scope** is the diff. " * 50 + "\n\nNever edit the tests.\n\nDecision: we ship on Mondays."
    assert taught(text) == []
    assert [fact.text for fact in statements_in(message(text))] == ["Decision: we ship on Mondays."]


def groups(*texts):
    """Of lessons that were said in this order, a day apart."""
    said = [
        Extract(id=str(at), kind="fact", source=str(at), title="correction", text=text, project="ferry", time=at * DAY)
        for at, text in enumerate(texts)
    ]
    return [[lesson.text for lesson in group.said] for group in by_weight(grouped(said[::-1], str), 9 * DAY)]


def test_repeats_merge_and_come_first():
    first, again, other = "don't commit the scratch folder", "never commit the scratch folder I said", "never use tabs"
    assert groups(first, again, other) == [[again, first], [other]]


def test_lessons_that_differ_in_their_object_stay_apart():
    assert len(groups("never run the seed script on staging", "never run the seed script on production")) == 2


def test_a_reversal_is_no_repeat_and_comes_before_what_it_reverses():
    old, new = "use gradle, not maven", "use maven, not gradle"
    assert groups(old, old, new) == [[new], [old, old]]
