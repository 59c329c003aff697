import pytest

from memd.core.text.private import without_private


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>x</private> b", "a  b"),
        ('a <PRIVATE reason="pay > 5"\n  by=me>x</private > b', "a  b"),
        ("a <private hr>x</private> b", "a  b"),
        ("a <private>x <private>y</private> z</private> b", "a  b"),
        ("a `<private>x</private>` b", "a `` b"),
        ("a <private>the `</private>` tag, x</private> b", "a  b"),
        ("go with <private> Robin </private> today", "go with  today"),
        ("the `<private>` tag: <private>x</private> b", "the `<private>` tag:  b"),
        ("open <private> failed\n<private>x</private> b", "open <private> failed\n b"),
        ("a <private>x\ny", "a "),
        ("a\n<private>\nx", "a\n"),
        ("a <private why='pay'> x", "a "),
        ("Thanks. <private> she is leaving", "Thanks. "),
        ("my pay is <private> 90k", "my pay is "),
        ("the start was cut off.</private> b", " b"),
    ],
)
def test_a_passage_is_dropped(text, kept):
    assert without_private(text) == kept


@pytest.mark.parametrize(
    "text",
    [
        "The log has `<private>` in it.\n\n# Next\nMore.",
        "sandboxd: deny mach-lookup <private> pid 7\nSo we turned it off.",
        "10:02:11 locationd[88] user: <private> Error 5\nWhy?",
        "host=<private>, port=<private>\nWhy?",
        "Set<Private> all = load(); close it.",
        "<private> tags hide text.",
        "Open with <private> and close with </private>.",
        "Put it between `<private>` and `</private>`, as in <private>…</private>.",
        "ssh -i <private key> box, <private-ip>, <private/> and so on",
    ],
)
def test_a_mention_is_kept(text):
    assert without_private(text) == text
