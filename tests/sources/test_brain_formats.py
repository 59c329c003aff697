import pytest
from hypothesis import given
from hypothesis import strategies as st

from memd.core.model import Context
from memd.sources import coerce
from memd.sources.brain import front_matter
from memd.sources.brain.contexts import SessionContext, read_contexts, save_context
from memd.sources.brain.folder import BrainFolder

NOTE = "---\ntitle: Café\ntags: [no, 1.10]\nproject: alpha\ncreated: 1771059600\n---\nCrème first.\n\nThen tea.\n"
NINE_AM = 1_771_059_600


@pytest.mark.parametrize(
    "saved",
    [
        NOTE.encode(),
        NOTE.encode("utf-8-sig"),
        NOTE.encode("utf-16"),
        NOTE.replace("\n", "\r\n").encode(),
        NOTE.replace(" [no, 1.10]", "\n  - no\n  - 1.10").encode(),
        NOTE.replace("[no, 1.10]", "no, 1.10").replace("title", "Title").encode(),
        NOTE.replace("project", 'source: "an "unescaped" C:\\x"\nproject').encode(),
        NOTE.replace("project", "encoding_context:\n  project").encode(),
        NOTE.replace("[no, 1.10]", "no; 1.10").replace("alpha", "[[alpha]]").encode(),
        NOTE.replace("[no, 1.10]", "[#no, #1.10]").replace("alpha", "\n  - alpha").encode(),
        NOTE.replace("title: ", "title:").replace("alpha", "alpha # the old name").encode(),
        NOTE.replace("title", "dc.creator: Ada\ntitle").replace("1771059600", "202602140900").encode(),
        NOTE.replace("alpha", "*name").replace("title", "alias: &name alpha\ntitle").encode(),
        NOTE.replace("title", 'size: "13\ntitle').replace("created", 'screen: 15"\ncreated').encode(),
        ("\ufeff" + NOTE).encode("utf-8-sig"),
        NOTE.replace("Café", "\x1b[32mCafé\x1b[0m").replace("Then", "\x1b[1mThen").encode(),
    ],
)
def test_a_note_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "note.md").write_bytes(saved)
    survey = BrainFolder(tmp_path).survey({})
    [note] = survey.notes.values()
    assert (note.title, note.tags, note.project, note.time) == ("Café", ("no", "1.10"), "alpha", NINE_AM)
    assert (note.text, note.masked, survey.problems) == ("Crème first.\n\nThen tea.", False, [])


def only_note(folder, head):
    (folder / "note.md").write_text(f"---\n{head}\n---\nText")
    survey = BrainFolder(folder).survey({})
    return next(iter(survey.notes.values()), None), [problem.cause for problem in survey.problems]


@pytest.mark.parametrize("broken", ["", 'source: "an "unescaped" quote"\n'])
def test_nulls_hash_tags_and_restrictions_hold_beside_a_broken_field(tmp_path, broken):
    note, causes = only_note(tmp_path, f"{broken}project: null\nsuperseded_by: ~\ntags: #tea #cake\ntitle: 'null'")
    assert (note.project, note.superseded_by, note.tags, note.title, causes) == ("", "", ("tea", "cake"), "null", [])
    for restriction in ("sensitivity: blocked # for now", "sensitivity:\n  - blocked", "quarantined: true # check"):
        assert only_note(tmp_path, broken + restriction) == (None, [])


@pytest.mark.parametrize(
    ("head", "cause"),
    [
        ("project: [a, b]", "project was ignored: it must be a single value"),
        ("tags: {a: b}", "some of tags was ignored"),
        ("strength: 80%", "strength was ignored: not a number"),
        ("pinned: maybe", "pinned was ignored: neither true nor false"),
        ("title: a\n\nProse, since the closing line is missing.", "lines that aren't `key: value` (1)"),
    ],
)
def test_a_field_that_cannot_be_used_is_named_and_the_note_is_kept(tmp_path, head, cause):
    note, [found] = only_note(tmp_path, head)
    assert note.text == "Text" and cause in found


@pytest.mark.parametrize(("text", "encoding"), [("Кэш живёт час.", "cp1251"), ("キャッシュは一時間。", "shift_jis")])
def test_a_note_in_another_legacy_encoding_is_read(tmp_path, text, encoding):
    (tmp_path / "foreign.md").write_bytes(text.encode(encoding))
    (tmp_path / "western.md").write_bytes("“Größe” – ação, é já…".encode("cp1252"))
    survey = BrainFolder(tmp_path).survey({})
    assert {note.text for note in survey.notes.values()} == {text, "“Größe” – ação, é já…"} and not survey.problems


@given(st.text(), st.lists(st.text()), st.text())
def test_front_matter_comes_back_as_it_was_written(title, tags, body):
    written = front_matter.render({"title": title, "tags": tags}, body)
    assert front_matter.parse(written) == ({"title": title, "tags": tags}, body + "\n", "")
    assert written.split("---", 2)[2] == f"\n{body}\n"


def test_an_edit_keeps_the_lines_that_it_does_not_know():
    before = "---\n# mine\nnovel:\n  deep: [1]\ntags:\n  - a\n---\nText\n"
    assert front_matter.edit(before, {"tags": ["b"]}) == '---\n# mine\nnovel:\n  deep: [1]\ntags: ["b"]\n---\nText\n'


@pytest.mark.parametrize(
    "written",
    [
        *(NINE_AM, NINE_AM * 1000, "2026-02-14T10:00:00+01:00", "2026-02-14 09:00", "14.02.2026 09:00"),
        *("2/14/2026 9:00 AM", "14/02/2026 09:00", "Sat, 14 Feb 2026 09:00:00 GMT", "Feb 14 2026 04:00 EST"),
        *("14 Feb 2026 10:00 +0100", "2026-02-14 10:00 UTC+1", "20260214090000", "09:00 14.02.2026"),
        "Sat Feb 14 2026 10:00:00 GMT+0100 (Central European Standard Time)",
    ],
)
def test_times_are_read_in_their_usual_spellings(written):
    assert coerce.moment(written) == NINE_AM


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("01/02/2026", "day or month first"),
        ("Mon 01/02/2026", "day or month first"),
        ("2026-02-14 09:00 IST", "time zone"),
        ("last Tuesday", "not a date"),
        ("March 3", "not a date"),
        ("0001-01-01", "between 1970 and 2200"),
    ],
)
def test_a_doubtful_time_is_refused_not_guessed(written, cause):
    with pytest.raises(ValueError, match=cause):
        coerce.moment(written)


@pytest.mark.parametrize("contain", [list, lambda all: {"sessions": all}, lambda all: {"version": 1, "sessions": all}])
def test_both_record_shapes_are_read_from_every_container_of_contexts(contain):
    of_hooks = {"session_id": "s", "started": "", "ended": "2026-02-14T09:00:01+00:00", "notable_unsaved": ["x", "y"]}
    of_website = {"timestamp": "2026-02-14T09:00:00Z", "topics": ["kafka"], "task_type": "designing", "summary": "z"}
    assert read_contexts(contain([of_hooks | {"project": "b"}, of_website | {"project": "a"}])) == (
        [("", NINE_AM, "a", Context(("kafka",), "designing"), "z"), ("s", NINE_AM + 1, "b", Context(), "x; y")],
        [],
    )


def test_contexts_in_an_unknown_shape_are_reported():
    assert read_contexts(None) == read_contexts({"version": 1}) == ([], [])
    for content in ({"sessions": {"a": {}}}, {"contexts": [{"project": "a"}]}):
        assert read_contexts(content) == ([], ["not read: it has no `sessions` list"])
    assert read_contexts(["text"]) == ([], ["session 1 was skipped: not a JSON object with fields"])


def test_a_saved_context_joins_those_under_a_key_in_another_case(tmp_path):
    file = BrainFolder(tmp_path).contexts
    file.path.write_text('{"Sessions": [{"summary": "Old"}]}')
    save_context(file, SessionContext("s", NINE_AM, "", Context(), "New"), NINE_AM)
    assert [session.summary for session in read_contexts(file.read())[0]] == ["Old", "New"]
