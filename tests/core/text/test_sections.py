import pytest
from hypothesis import given
from hypothesis import strategies as st

from memd.core.text.sections import sections_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "intro\n# A\none\n### B ##\ntwo\n## C#\nthree",
            {(): "intro", ("A",): "one", ("A", "B"): "two", ("A", "C#"): "three"},
        ),
        ("Title\n=====\none\n\nPart\n----\ntwo", {("Title",): "one", ("Title", "Part"): "two"}),
        ("one\n\n---\ntwo\n#hashtag", {(): "one\n\n---\ntwo\n#hashtag"}),
        ("````\n```\n# code\n````\n# A\none", {(): "````\n```\n# code\n````", ("A",): "one"}),
        ("<br>\n# The *raw* `title` &amp; [link](x)\none", {(): "<br>", ("The *raw* `title` &amp; [link](x)",): "one"}),
        ("> # quoted\n\none\ntwo\n---", {(): "> # quoted\n\none\ntwo\n---"}),
        ("- item\n---\none", {(): "- item\n---\none"}),
        ("```inline``` text\n# A\none", {(): "```inline``` text", ("A",): "one"}),
    ],
)
def test_sections_follow_headings(text, expected):
    assert dict(sections_of(text)) == expected


@given(st.lists(st.sampled_from(["word", "", "# H", "## I", "```", "===", "---", "- item", "long " * 900])))
def test_no_word_is_lost_and_no_section_is_huge(lines):
    found = sections_of("\n".join([*lines, "end"]))

    kept = {word for section in found for word in " ".join((*section.headings, section.text)).split()}
    assert "end" in kept and all(len(section.text) <= 4000 for section in found)
    if "===" not in lines and "---" not in lines:
        assert sum(section.text.count("word") for section in found) == lines.count("word")
