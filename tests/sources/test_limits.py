"""Past a limit, a reader says so and goes on with the rest."""

import json

import pytest

from memd.sources import cortexgraph, export_file, files
from memd.sources.brain import front_matter
from memd.sources.documents import read_document
from memd.sources.transcripts import tail

LAUGHS = "l0: &l0 [ha, ha]\n" + "".join(f"l{n + 1}: &l{n + 1} [*l{n}, *l{n}]\n" for n in range(40))
HEADS = {
    "aliases that stand for": LAUGHS,
    "aliases that stand for more": f"a: &a {'x' * 50_000}\ntags: [{'*a,' * 10_000}]\n",
    "nested more than": f"a: {'[' * 500}{']' * 500}\n",
    "nested more than 50": "l0: &l0 []\n" + "".join(f"l{n + 1}: &l{n + 1} [*l{n}]\n" for n in range(60)),
    "longer than 200,000": f"a: {'x' * 200_000}\n",
}


@pytest.mark.parametrize("cause", HEADS)
def test_front_matter_past_a_limit_gives_its_plain_fields(cause):
    text = f"---\n{HEADS[cause]}sensitivity: blocked\n---\nText"
    fields, body, fault = front_matter.parse(text)
    assert cause in fault and (fields["sensitivity"], body) == ("blocked", "Text")
    assert len(json.dumps(fields)) < 2 * len(text)


def test_a_long_list_in_front_matter_is_no_nesting():
    head = "history:\n" + "  - {at: 1}\n" * 1000
    assert front_matter.parse(f"---\n{head}---\n") == ({"history": [{"at": "1"}] * 1000}, "", "")


@pytest.mark.parametrize("cause", ["nested too deeply", "more than 1,000,000 JSON values", "longer than 4,000,000"])
def test_a_transcripts_line_past_a_limit_is_skipped(tmp_path, monkeypatch, cause):
    monkeypatch.setattr(tail, "LONGEST_LINE", 4_000_000)
    value = {"n": "[" * 200_000, "m": f"[{'1,' * 1_000_000}1]", "l": f'"{"x" * 4_000_000}"'}[cause[0]]
    commas = "," * 1_100_000
    (file := tmp_path / "s.jsonl").write_text(f'{{"text": "No", "x": {value}}}\n{{"text": "Yes", "x": "{commas}"}}\n')
    batches = list(tail.read_new(file, tail.Position(), {}))
    assert [said.text for batch in batches for said in batch.recorded.messages.values()] == ["Yes"]
    assert batches[-1].position.fault.startswith(f"line 1 was skipped: {cause}")


def test_a_huge_utf16_file_is_refused_unread(tmp_path):
    with (file := tmp_path / "s.jsonl").open("wb") as opened:
        opened.write("{".encode("utf-16"))
        opened.truncate(files.LARGEST_CONVERTED + 1)
    with pytest.raises(OSError, match="larger than 100,000,000 bytes; save it as UTF-8"):
        files.open_as_utf8(file)


def test_an_exports_entry_too_deep_to_write_again_is_refused():
    line = '{"type": "note", "id": "a", "path": "a.md", "file": "", "modified": 1, "entry": {"a": %s}}'
    with pytest.raises(ValueError, match="nested more than 100"):
        export_file.decode((line % ("[" * 500 + "]" * 500)).encode())


def test_an_import_gives_up_on_a_file_of_another_kind(tmp_path):
    (file := tmp_path / "memories.jsonl").write_text("a,b\n" * 5000 + '{"id": "a", "content": "Never reached"}')
    assert cortexgraph.read_store(file, problems := []) == ([], []) and len(problems) == 1000


def test_a_document_of_too_many_lines_is_refused(tmp_path):
    (file := tmp_path / "a.md").write_text("a\n\n" * 100_001)
    with pytest.raises(ValueError, match="more than 200,000 lines"):
        read_document(file)


@pytest.mark.parametrize("cause", ["larger than 5,000,000 bytes", "more than 50,000 headings"])
def test_a_document_past_a_limit_is_refused(tmp_path, cause):
    (file := tmp_path / "a.md").write_text("# a\nb\n" * (50_001 if "headings" in cause else 900_000))
    with pytest.raises((OSError, ValueError), match=cause):
        read_document(file)
