"""A note's file keeps its author's bytes, whatever memd does to the note."""

import codecs
from contextlib import suppress

import pytest

from memd.core.errors import MemdError
from memd.core.text.decoding import decode_text
from memd.sources.brain import archive, repair, writer
from memd.sources.brain.folder import BrainFolder

POLISH = "Zażółć gęślą jaźń, zanim wdrożysz usługę.\n"
SAVED = {
    "one word": ("Zażółć\n", b"", "cp1250"),
    "Windows-1250": (POLISH, b"", "cp1250"),
    "Windows line ends": (POLISH.replace("\n", "\r\n"), b"", "cp1250"),
    "Windows-1252": ("Le café est fermé.\n", b"", "cp1252"),
    "Shift JIS": ("キャッシュは一時間で切れます。\n", b"", "shift_jis"),
    "UTF-8 with a mark": (POLISH, codecs.BOM_UTF8, "utf-8"),
    "UTF-16": (POLISH, codecs.BOM_UTF16_LE, "utf-16-le"),
    "UTF-16, big-endian": (POLISH, codecs.BOM_UTF16_BE, "utf-16-be"),
}
CUT_SHORT = POLISH.encode() + "ż".encode()[:1]


def only_note(folder):
    brain = BrainFolder(folder)
    [note] = brain.survey({}).notes.values()
    return brain, note


@pytest.mark.parametrize(("text", "mark", "encoding"), SAVED.values(), ids=SAVED)
def test_pinning_archiving_and_restoring_keep_the_bytes(tmp_path, text, mark, encoding):
    (file := tmp_path / "note.md").write_bytes(saved := mark + text.encode(encoding))

    writer.edit_note(*only_note(tmp_path), {"pinned": True}, 0)
    assert file.read_bytes().startswith(mark) and file.read_bytes().endswith(text.encode(encoding))
    brain, note = only_note(tmp_path)
    assert note.pinned and note.text == text.strip()

    archive.archive_notes(brain, [(note, "forgotten")], 0)
    brain, note = only_note(tmp_path)
    archive.restore_notes(brain, [note], 0)
    writer.edit_note(*only_note(tmp_path), {"pinned": None}, 0)
    assert file.read_bytes() == saved


@pytest.mark.parametrize("saved", ["Ask José about the naïve parser\n".encode("cp1252"), POLISH.encode() + b"\xe9 x\n"])
def test_a_misread_file_keeps_its_bytes_too(tmp_path, saved):
    (file := tmp_path / "note.md").write_bytes(saved)
    with suppress(MemdError):
        writer.edit_note(*only_note(tmp_path), {"pinned": True}, 0)
    assert file.read_bytes().endswith(saved)


@pytest.mark.parametrize(("saved", "encoding"), [(POLISH, "cp1250"), ("Plain words.\n", "utf-8")])
def test_a_new_text_is_written_in_the_files_encoding(tmp_path, saved, encoding):
    (file := tmp_path / "note.md").write_bytes(saved.encode(encoding))
    writer.edit_note(*only_note(tmp_path), {}, 0, body="Usługę wdrażamy w piątek, później śpimy.")
    assert file.read_bytes() == "Usługę wdrażamy w piątek, później śpimy.\n".encode(encoding)


@pytest.mark.parametrize(("saved", "body"), [(POLISH.encode("cp1250"), "キャッシュ"), (CUT_SHORT, None)])
def test_an_edit_that_would_lose_characters_is_refused(tmp_path, saved, body):
    (file := tmp_path / "note.md").write_bytes(saved)
    with pytest.raises(MemdError, match=r"conflict: .*note\.md.*save it as UTF-8"):
        writer.edit_note(*only_note(tmp_path), {"pinned": True}, 0, body=body)
    assert file.read_bytes() == saved


@pytest.mark.parametrize(("sides", "files"), [(("tags: [a]", "tags: [b]"), 1), (("id: mem_1", "id: mem_2"), 2)])
def test_the_repair_of_a_merge_keeps_the_bytes(tmp_path, sides, files):
    head = "---\n<<<<<<< ours\n{}\n=======\n{}\n>>>>>>> theirs\n---\n".format(*sides)
    (tmp_path / "note.md").write_bytes((head + POLISH).encode("cp1250"))
    brain = BrainFolder(tmp_path)
    for step in repair.note_repairs(brain, brain.survey({})):
        step()
    repaired = [file.read_bytes() for file in tmp_path.glob("*.md")]
    assert len(repaired) == files
    assert all(data.endswith(POLISH.encode("cp1250")) and b"<<<" not in data for data in repaired)


def test_a_merge_that_cannot_be_written_back_is_named_and_left(tmp_path):
    head = b"---\n<<<<<<< ours\ntags: [a]\n=======\ntags: [b]\n>>>>>>> theirs\n---\n"
    (tmp_path / "note.md").write_bytes(head + CUT_SHORT)
    survey = (brain := BrainFolder(tmp_path)).survey({})
    assert repair.note_repairs(brain, survey) == [] and "save it as UTF-8" in survey.problems[-1].cause


@pytest.mark.parametrize(
    "text",
    ["", "use ~{ab~}", "x +AGEAYg- y", "\x1b$B12\x1b(B", "GIF89a é", '<meta charset="koi8-r"> é', "a" * 300_000 + "ż"],
    ids=lambda text: ascii(text[:12]),
)
def test_utf8_that_resembles_something_else_is_read_as_utf8(text):
    assert decode_text(text.encode()) == text


def test_the_memory_tool_edits_a_file_in_its_own_encoding(home):
    file = home.write(".brain/memories/plan.md", POLISH.encode("cp1250"))
    edit = {"command": "str_replace", "path": "/memories/plan.md", "old_str": "usługę", "new_str": "poprawkę"}
    home.start(model=False).call("memory", **edit)
    assert file.read_bytes() == POLISH.replace("usługę", "poprawkę").encode("cp1250")
