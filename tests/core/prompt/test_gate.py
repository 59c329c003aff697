import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memd.core.prompt.gate import analyse
from memd.core.prompt.people import people_named

NOTES = Path(__file__).parents[3] / "bench" / "notes"
PAST = "question about the past"
TRIGGERS = {
    None: [
        "ok, thanks",
        "Thanks a lot!",
        "looks good to me",
        "perfect, that worked",
        "nice work, that’s all for today",
        "hmm, let me think about it",
        "no",
        "👍",
        "Danke, das passt so!",
        "muchas gracias 🙏",
        "ok, спасибо большое",
        "nein",
        "谢谢你！",
        "ありがとうございます",
        "감사합니다",
        "",
    ],
    "follow-up": [
        "go ahead and do it",
        "yes",
        "Yes please.",
        "ok, do that",
        "sounds reasonable, do it",
        "let's go with the second one",
        "option 2",
        "continue",
        "go",
        "why?",
        "ja, mach weiter",
        "sí, por favor",
        "oui, vas-y",
        "да, давай",
        "好的，继续吧",
        "はい、お願いします",
        "warum nicht?",
    ],
    PAST: [
        "did we test this against prod?",
        "What did we decide about retries",
        "have we ever seen this error before?",
        "remind me why we chose Postgres",
        "do you remember how we fixed the flaky login test?",
        "what broke last time?",
        "ok, where were we?",
    ],
    "question": [
        "does it work?",
        "is it done",
        "hi, is that right?",
        "why does the job stop?",
        "what's the second job?",
        "how do I run Go?",
        "which option should I apply?",
        "thanks! and how do I deploy?",
        "when was the last time the Cubs won the World Series?",
        "do you remember how to reverse a list in Python?",
        "did we just break the build?",
        "how do I get the last session id from Redis?",
        "数据库的端口是多少？",
        "is the sim on?",
        "danke, und wo liegt der Schlüssel?",
    ],
    "topic shift": [
        "the night job stops",
        "stop the job",
        "pod die",
        "sí, borra la caché",
        "继续迁移数据库",
        "it doesn't work",
        "go mod tidy fails",
        "yes, and move the sessions to Redis",
        "continue the Postgres migration",
        "add rate limiting to the login route",
    ],
}


@pytest.mark.parametrize(("prompt", "trigger"), [(prompt, kind) for kind, rows in TRIGGERS.items() for prompt in rows])
def test_a_prompt_has_its_trigger(prompt, trigger):
    assert analyse(prompt, ()).trigger == trigger


def test_staying_on_a_subject_is_a_sustained_discussion():
    subject = analyse("move the sessions to Redis", ()).subject
    assert analyse("give the Redis sessions a TTL", subject).trigger == "sustained discussion"
    assert analyse("resize the thumbnails", subject).trigger == "topic shift"


def test_topics_entities_and_task_type_are_extracted():
    found = analyse("Fix the crash in `parse_row` of src/io.py that Priya Nair filed as OPS-217 for getUserName", ())
    assert found.entities == ("parse_row", "src/io.py", "Priya Nair", "OPS-217", "getUserName")
    assert found.context.task_type == "debugging"
    assert "crash" in found.context.topics and "fix" not in found.context.topics


def test_politeness_and_the_project_name_are_no_subject():
    assert analyse("cheers, brilliant", ()).context.topics == ()
    assert analyse("shop invoices", (), ["shop"]).subject == analyse("invoices", ()).subject


def test_the_benchmark_prompts_are_neither_ignored_nor_taken_for_past_work():
    rows = [json.loads(line) for file in NOTES.glob("*.jsonl") for line in file.read_text().splitlines()]
    unrelated = [prompt for row in rows for prompt in row.get("near_miss") or filter(None, [row.get("query")])]
    related = [prompt for row in rows for prompt in row.get("related", ())]
    assert unrelated and related
    assert [prompt for prompt in unrelated if analyse(prompt, ()).trigger == PAST] == []
    assert [prompt for prompt in related if analyse(prompt, ()).trigger in (None, "follow-up")] == []


@given(st.text(), st.integers(1, 500))
def test_any_text_gives_a_small_analysis(text, repeats):
    found = analyse(text * repeats, ())
    assert len(found.subject) <= 40 and len(found.entities) <= 12 and len(found.context.topics) <= 6


@pytest.mark.parametrize(
    ("prompt", "named"),
    [
        ("ask Priya about it", ["priya nair"]),
        ("what would priya say", ["priya nair"]),
        ("José’s branch", ["jose"]),
        ("cc @mark", ["mark lee"]),
        ("send it to Mark", ["mark lee"]),
        ("Mark asked for a summary", ["mark lee"]),
        ("Ana  Silva is away", ["ana silva"]),
        ("Ana is away", ["ana silva", "ana gomez"]),
        ("请问田中这个问题", ["田中"]),
        ("Mark the test as flaky, then mark the next", []),
        ("open /home/priya/notes and ana.py for the analysis", []),
    ],
)
def test_people_are_found_by_name_but_not_in_words_or_paths(prompt, named):
    assert people_named(prompt, ["priya nair", "jose", "mark lee", "ana silva", "ana gomez", "田中"]) == named


def test_another_languages_function_words_are_no_subject():
    assert analyse("warum ist der Drucker nicht mit dem Netz verbunden", ()).subject == {"drucker", "netz", "verbunden"}
