import pytest
from hypothesis import given
from hypothesis import strategies as st

from memd.core.model import Context
from memd.sources import loose
from memd.sources.brain import front_matter
from memd.sources.brain.contexts import read_contexts
from memd.sources.brain.folder import BrainFolder

NOTE = "---\ntitle: Café\ntags: [no, 1.10]\nproject: alpha\ncreated: 1771059600\n---\nCrème first.\n\nThen tea.\n"
NINE_AM = 1_771_059_600


@pytest.mark.parametrize(
    "saved",
    [
        NOTE.encode(),
        NOTE.encode("utf-8-sig"),
        NOTE.encode("utf-16"),
        NOTE.encode("cp1252"),
        NOTE.replace("\n", "\r\n").encode(),
        NOTE.replace(" [no, 1.10]", "\n  - no\n  - 1.10").encode(),
        NOTE.replace("[no, 1.10]", "no, 1.10").replace("title", "Title").encode(),
        NOTE.replace("project", 'source: "an "unescaped" C:\\x"\nproject').encode(),
        NOTE.replace("project", "encoding_context:\n  project").encode(),
        NOTE.replace("Café", "\x1b[32mCafé\x1b[0m").replace("Then", "\x1b[1mThen").encode(),
    ],
)
def test_a_note_reads_the_same_however_it_was_saved(tmp_path, saved):
    (tmp_path / "note.md").write_bytes(saved)
    survey = BrainFolder(tmp_path).survey({})
    [note] = survey.notes.values()
    assert (note.title, note.tags, note.project, note.time) == ("Café", ("no", "1.10"), "alpha", NINE_AM)
    assert (note.text, note.masked, survey.problems) == ("Crème first.\n\nThen tea.", False, [])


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
        "14 Feb 2026 10:00 +0100",
    ],
)
def test_times_are_read_in_their_usual_spellings(written):
    assert loose.moment(written) == NINE_AM


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("01/02/2026", "day or month first"),
        ("2026-02-14 09:00 IST", "time zone"),
        ("last Tuesday", "not a date"),
        ("March 3", "not a date"),
        ("0001-01-01", "between 1970 and 2200"),
    ],
)
def test_a_doubtful_time_is_refused_not_guessed(written, cause):
    with pytest.raises(ValueError, match=cause):
        loose.moment(written)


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
