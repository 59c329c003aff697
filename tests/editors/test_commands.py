"""The commands, in each editor."""

import pytest

from tests.editors.conftest import CLIENTS
from tests.support.repository import WHY, ferry_repository

STORED_CODE = "100%s %d | qall! <CR> `touch ran` $(touch ran) -*- tab-width: 3 -*-"
SETTINGS = "\n\nLocal Variables:\ntab-width: 3\nEnd:\nvim: set tabstop=3 :"


def source_file(home, name, text):
    home.write("shop/.git/HEAD", "ref: refs/heads/main\n")
    return home.write(f"shop/src/{name}", text)


def test_recall_opens_a_note_in_its_file_and_a_message_read_only(editor, home):
    said = "Die Größe 日本語 🙂\n\n" + "\n".join(f"Line {n} on the quokka enclosure." for n in range(6000))
    home.write_session(
        "zoo", {"text": said, "role": "user"}, {"text": "A quokka is small.\nVery.", "role": "assistant"}
    )
    home.start(model=False)
    path = home.call("remember", text="Feed the quokka at noon: café 日本語")["path"]

    note = editor.do("recall", query="quokka café", choose="café 日本語")
    assert (note.file, note.read_only, len(note.choices), note.messages) == (path, False, 3, [])

    short = editor.do("recall", typed="quokka", choose="assistant")
    assert (short.file, short.read_only) == ("", True)
    assert short.text.endswith("\n\nA quokka is small.\nVery.")
    assert editor.do("recall", query="quokka", choose="user").text.endswith(said)

    cancelled = editor.do("recall", query="quokka")
    assert (len(cancelled.choices), cancelled.file, cancelled.messages) == (3, "", [])


def test_recall_says_when_nothing_matches_and_why(editor, home):
    home.start(model=False)
    [message] = editor.do("recall", query="--help").messages
    assert message.startswith("memd: Nothing matches. Matched on words only")


def test_remember_keeps_the_selection_in_this_project_or_everywhere(editor, home):
    home.start(model=False)
    selected = "Größe counts 日本語\n\tin bytes, not é"
    partly = editor.do("remember", source_file(home, "a.txt", f"über\nà {selected}é after\nend\n"), select=selected)
    whole = "--help is printed\n\n" + "\n".join(f"by tool number {n}" for n in range(6000))
    editor.do("remember", source_file(home, "b.txt", whole), everywhere=True)

    notes = {note.get("project"): note["id"] for note in home.call("list")["records"]}
    assert {project: home.call("get", id=id)["text"] for project, id in notes.items()} == {
        "shop": selected,
        None: whole,
    }
    assert (partly.messages, partly.rescued) == ([f"memd: Remembered {notes['shop']}."], "")


def test_remember_says_what_was_refused_or_left_out(editor, home):
    home.start(model=False)
    assert editor.do("remember", home.write("blank.txt", " \n")).messages == ["memd: the selection is empty"]
    [message] = editor.do("remember", home.write("a.txt", "Deploy on Monday <private>or not</private>")).messages
    assert message.endswith("were left out.")

    refused = editor.do("remember", home.write("b.txt", "<private>all of it</private>"))
    assert refused.rescued == "<private>all of it</private>"
    assert len(refused.messages) == 1
    assert "invalid_params" not in refused.messages[0]


def test_related_lists_only_the_notes_that_fit_the_file(editor, home):
    del home.env["MEMD_MODEL_EMBEDDING"]
    fitting = "invoice_rounding.py rounds invoice totals half to even, with Decimal and never floats."
    code = '"""Round invoice totals."""\nfrom decimal import ROUND_HALF_EVEN, Decimal\n'
    file = source_file(home, "invoice_rounding.py", code)
    home.write_session("talk", {"text": "We round invoice totals in invoice_rounding.py.", "project": "shop"})
    home.start()
    path = home.call("remember", text=fitting, project=str(file.parent))["path"]
    home.remember("Invoice totals get Decimal rounding in invoice_rounding.py at the bank.", project="bank")
    home.remember("The office plants are watered on Fridays.")

    seen = editor.do("related", file, choose="half to even")
    assert (len(seen.choices), seen.file) == (1, path)
    assert editor.do("related", source_file(home, "shader.glsl", "void main() {}")).messages == [
        "memd: No related notes."
    ]
    assert editor.do("related").messages == ["memd: this buffer has no file"]


@pytest.mark.parametrize("kind", ["note", "message"])
def test_stored_text_stays_text(editor, home, kind):
    text = f"quokka {STORED_CODE}{SETTINGS}"
    if kind == "note":
        file = home.write(".brain/a | qall! %s # $HOME `touch ran` *.md", text)
    else:
        home.write_session("zoo", {"text": text, "name": "%s\n%n"})
    home.start(model=False)
    assert editor.do("recall", home.write("plain.md", text), query="quokka").tab_width == 3, "they work elsewhere"

    seen = editor.do("recall", query="quokka", choose="quokka", reload=kind == "note")
    assert (seen.file, seen.messages) == (str(file) if kind == "note" else "", [])
    assert seen.tab_width != 3
    assert seen.text.endswith(text)
    assert "100%s %d | qall!" in seen.choices[0]
    assert "\n" not in seen.choices[0]
    assert not list(home.path.rglob("ran"))


def test_the_emacs_package_compiles_without_warnings(emacs, home):
    copy = home.write("memd.el", (CLIENTS / "emacs/memd.el").read_bytes())
    done = home.run(emacs.program, "-Q", "--batch", "-f", "batch-byte-compile", copy)
    assert (done.returncode, done.stderr) == (0, "")


def test_blame_shows_the_turns_of_the_line_or_of_the_file(editor, home):
    file = ferry_repository(home).folder / "tides/load.py"
    line = editor.do("blame", file, line=2)
    assert (line.read_only, line.messages) == (True, [])
    assert f"User: the import dies halfway\nAgent: {WHY}\nCommit " in line.text and "metres" not in line.text
    for whole in (editor.do("blame", file, everywhere=True), editor.do("blame", file, line=2, typed="x")):
        assert whole.text.startswith("tides/load.py: 3 of 3 turns.\n") and "Probably in commit" in whole.text
    [message] = editor.do("blame", home.write("ferry/new.txt", "by hand\n")).messages
    assert "No recorded turn edited this file" in message
    assert editor.do("blame").messages == ["memd: this buffer has no file"]
