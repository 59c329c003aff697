"""Private passages: what `<private>` encloses, as opposed to text that only mentions the tag.

A pair of tags hides its content unless both are only spoken of. A tag without its partner hides text if it is
plainly meant: an opening one up to the end, and a closing one back to the previous passage or the start.
"""

import re

Tag = re.Match[str]

_TAG = re.compile(r"""<(/?)private(\s(?:"[^"\n]{0,200}"|[^<>]){0,300}?)?(?<!/)>""", re.IGNORECASE)
_NEARBY = 200  # characters
_LEADS_A_MENTION = re.compile(
    r"\b(?:an?|the|with|and|or|by|in|as|of|use|uses|using|tags?|prints?|shows?|says?|unclosed|closing|opening) \Z",
    re.IGNORECASE,
)
_FOLLOWS_A_MENTION = re.compile(
    r" (?:tags?|elements?|blocks?|markers?|sections?|is|isn't|means|hides|drops|marks|works|appears|does|doesn't)\b"
)
_NOTHING_ENCLOSED = re.compile(r" ?(?:\.\.\.|…|and|or|/) ?")
_LINE_START = re.compile(r"[\s>#*/-]*")
_LOG_LINE = re.compile(r"\d\d:\d\d:\d\d|\w\[\d+[:\]]|^kernel\b|<private>", re.IGNORECASE)


def without_private(text: str) -> str:
    """`text` without its private passages."""
    if "<" not in text:
        return text
    hidden: list[tuple[int, int]] = []
    opened: list[Tag] = []
    for tag in _TAG.finditer(text):
        if not tag[1]:
            if not (opened and _is_quoted(tag)):
                opened.append(tag)
        elif not opened:
            if not _is_mention(tag):  # its start was cut off, or is in an earlier message
                hidden.append((hidden[-1][1] if hidden else 0, tag.end()))
        elif not _is_quoted(tag) or _is_mention(opened[-1]):
            first = opened.pop()
            is_example = _NOTHING_ENCLOSED.fullmatch(text, first.end(), tag.start())
            if not (is_example or (_is_mention(first) and _is_mention(tag))):
                hidden.append((first.start(), tag.end()))
    if unclosed := next(filter(_is_meant, opened), None):
        hidden.append((unclosed.start(), len(text)))
    kept, at = [], 0
    for start, end in sorted(hidden):
        kept.append(text[at:start])
        at = max(at, end)
    return "".join([*kept, text[at:]])


def _around(tag: Tag) -> tuple[str, str]:
    """What stands before and after a tag on its line."""
    before = tag.string[max(0, tag.start() - _NEARBY) : tag.start()]
    return before.rpartition("\n")[2], tag.string[tag.end() : tag.end() + _NEARBY].partition("\n")[0].rstrip()


def _is_quoted(tag: Tag) -> bool:
    before, after = _around(tag)
    return before[-1:] + after[:1] in ("``", '""', "''", "“”", "()")


def _is_mention(tag: Tag) -> bool:
    before, after = _around(tag)
    if _is_quoted(tag):
        return True
    if tag[1]:
        return bool(_LEADS_A_MENTION.search(before) or (before.endswith(" ") and _FOLLOWS_A_MENTION.match(after)))
    return bool(_FOLLOWS_A_MENTION.match(after) or (_LEADS_A_MENTION.search(before) and not after[:1].isalnum()))


def _is_meant(tag: Tag) -> bool:
    """Whether an opening tag that is never closed starts a passage."""
    before, after = _around(tag)
    if _is_quoted(tag) or _FOLLOWS_A_MENTION.match(after):
        return False
    if attributes := (tag[2] or "").strip():
        return "=" in attributes  # `<private key>` is a placeholder
    if before[-1:].isalnum() and tag[0] == "<Private>":
        return False  # a type's parameter
    if _LINE_START.fullmatch(before) or re.match(r"""[\w$€£+#*@~]|["'(/-]\w""", after):
        return True
    # Apple's logs print the tag in place of a value, in the middle or at the end of a line.
    if _LOG_LINE.search(before):
        return False
    if re.search(r"[.!?] ?\Z", before):
        return True
    if not after.startswith(" "):
        return not after and before.endswith(": ") and len(before.split()) > 2
    return not _LEADS_A_MENTION.search(before) and bool(
        re.search(r"(?:[:,]|\b(?:is|are|was)) \Z", before) or re.match(r" (?:[A-Z\d$€£]|(?:my|our|we|he|she)\b)", after)
    )
