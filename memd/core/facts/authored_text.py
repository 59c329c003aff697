"""The sentences that a message's author wrote, without what they pasted or quoted."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_READ = 20_000  # characters from the start of a message
_READ_AT_THE_END = 2000  # people also write below a long paste
_LONGEST_LINE = 8000

_FENCE = re.compile(r"```|~~~")
_ELEMENT = re.compile(r"<([a-z][\w-]{0,40})(?: [^<>\n]{0,200})?>")
_ISSUE_FORM = re.compile(
    r"^[ \t#*_]{0,12}(?:(?:steps?(?:/code)? to reproduce|to reproduce|how to reproduce|describe the (?:bug|solution)"
    r"|(?:expected|actual|current) (?:behaviou?r|results?|outcome|output)|bug (?:report|summary|description)"
    r"|feature request)[ \t*_]{0,4}(?::|$)|(?:problem[_ ]statement|issue #?\d{1,9}|subject|reported by):"
    r"|-{2,20} ?(?:forwarded|original) message)",
    re.IGNORECASE | re.MULTILINE,
)
_BRINGS_A_TEXT = re.compile(
    r"\b(?:wrote|says|(?<!\bI )(?<!\bwe )said|(?:it|he|she) (?:reads|writes)|pasted?|pasting|forwarded|translate"
    r"|summari[sz]e|proofread|rephrase|(?:this|following|(?:here(?:['’]s| is)|fix|solve|read|see|from|got|at) \w{1,5})"
    r" (?:[\w-]{1,20} ){0,2}(?:issue|ticket|bug|report|e-?mail|article|post|thread|comment|readme|docs|text|transcript"
    r"|page|review|reply|guide|paragraph))\b(?:[^:.!?\n]|\.(?=\w)){0,60}:(?=\s|$)",
    re.IGNORECASE,
)
_BRINGS_OUTPUT = re.compile(
    r"\b(?:logs?|output|errors?|trace(?:back)?|stderr|stdout|results?|prints|printed|shows|got|get|message|example)"
    r"\b[^:.!?\n]{0,30}:$",
    re.IGNORECASE,
)
_MACHINE_LINE = re.compile(
    r"[>$|{}<+%]|@@|//|/\*|--|\.\.\.|\[[^\]]{2,40}\]|\d{4}[-/]\d\d[-/]\d\d[T ]\d|\d\d:\d\d|[A-Z][a-z]{2} +\d+ \d\d:"
    r"|(?:ERROR|WARN(?:ING)?|INFO|DEBUG|TRACE|FATAL|CRITICAL|NOTICE|FAIL(?:ED)?|PASS(?:ED)?|E {2})\b"
    r"|(?i:error|warning|fatal|hint|usage|remote|help|panic|deprecat\w+|stdout|stderr|output)(?:\[\w+\])?:"
    r"|[\w.]{0,80}(?:Error|Exception|Warning)\b ?:|npm (?:WARN|ERR|warn|error|notice)|Traceback |File \"|at \S+ ?\("
    r"|[\w./-]{1,200}:\d+|[\w.]{1,60} ?= ?\S|(?=[0-9a-f]*\d)[0-9a-f]{7,40} |\"[^\"]{1,60}\": |(?:Assistant|AI|Bot): "
)
_BULLET = re.compile(r"(?:[-*•]|\d{1,2}[.)]) +(?:\[[ x]\] )?")
_CAPTION = "[image: "
_SENTENCE_END = re.compile(
    r"(?P<stop>[.!?](?<!\b[eE]\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\b[DM]r\.)(?<!\bMrs\.)[*_]{0,2})\s+"
    # "We use Postgres, can you write the migration?" states one thing and asks another.
    r"|(?:[,;]| [-—–]) (?=(?:so )?(?:(?:can|could) you|how (?:do|can|should) (?:I|i|we)) )"
)
_AUTHOR_RESUMES = re.compile(r"(?:anyway|btw|by the way|so,|ok,|okay,|let['’]s)", re.IGNORECASE)
# Right below output, a line with none of these is more of it.
_BY_A_PERSON = re.compile(
    r"\b(?:i|we|my|our|let['’]?s|please|from now on)\b|^(?:[-*•#]|\d|(?:decision|decided|rule)\b|always|never)|[.!]$",
    re.IGNORECASE,
)
_QUOTATION = re.compile(r"\"[^\"]*\"|“[^“”]*”|`[^`]*`|(?<!\w)['‘](?:[^'‘’]|(?<=\w)['’](?=\w)){1,300}+['’](?!\w)")
_MARKUP = re.compile(r"^#{1,4} \S|\*\*[^*\n]{1,200}\*\*", re.MULTILINE)
_SHORTEST_DOCUMENT = 1000  # characters
_SHORTEST_QUOTED_PHRASE = 3  # words; anything shorter is a name


class Sentence(NamedTuple):
    """A sentence by the message's author, with the text around it."""

    text: str  # verbatim
    following: str  # in the same paragraph
    heading: str  # the line that introduces its list, if it is in one
    opens: bool  # its paragraph or list item


def without_code_blocks(text: str) -> str:
    """The start and the end of `text`, outside fences. A fence left open runs to the end."""
    if len(text) > _READ + _READ_AT_THE_END:
        cut = text.find("\n", len(text) - _READ_AT_THE_END)
        in_a_fence = (text.count("```", 0, cut) + text.count("~~~", 0, cut)) % 2
        ending = without_code_blocks("```" * in_a_fence + text[cut:]) if cut >= 0 else ""
        start = text[: max(text.rfind("\n", 0, _READ), text.rfind(". ", 0, _READ)) + 1 or _READ]
        return f"{without_code_blocks(start)}\n\n{ending}"
    if "```" not in text and "~~~" not in text:
        return text
    return "\n\n```\n\n".join(_FENCE.split(text)[::2])


def own_sentences(text: str) -> Iterator[Sentence]:
    text = _before_a_paste(_without_elements(without_code_blocks(text)))
    for heading, paragraph in _paragraphs(text):
        sentences = _split(paragraph.partition(_CAPTION)[0])
        for at, sentence in enumerate(sentences):
            yield Sentence(sentence, "".join(sentences[at + 1 : at + 2]), heading, opens=at == 0)


def is_a_document(text: str) -> bool:
    """Whether it is long and set in Markdown, as a template, a report or another agent's text is."""
    return len(text) > _SHORTEST_DOCUMENT and len(_MARKUP.findall(without_code_blocks(text))) >= 3


def without_quotations(text: str) -> str:
    """`text` with each quoted phrase blotted out, at the same length."""
    return _QUOTATION.sub(
        lambda quote: "§" * len(quote[0]) if len(quote[0].split()) >= _SHORTEST_QUOTED_PHRASE else quote[0], text
    )


def _without_elements(text: str) -> str:
    kept, at = [], 0
    unclosed: set[str] = set()
    while tag := _ELEMENT.search(text, at):
        closing = f"</{tag[1]}>"
        end = -1 if closing in unclosed or len(unclosed) > 20 else text.find(closing, tag.end())
        if end < 0:
            unclosed.add(closing)
        kept.append(text[at : tag.end()] if end < 0 else text[at : tag.start()] + "\n\n")
        at = tag.end() if end < 0 else end + len(closing)
    return "".join([*kept, text[at:]])


def _before_a_paste(text: str) -> str:
    """The text before a pasted issue or mail.

    Nothing marks where a pasted issue or mail ends, so it runs to the end of the message.
    """
    if ":" in text and (lead_in := _BRINGS_A_TEXT.search(text)):
        is_marked = text[lead_in.end() :].lstrip().startswith(("```", ">"))
        text = text if is_marked else text[: lead_in.end()]
    return "" if "\n" in text and _ISSUE_FORM.search(text) else text


def _split(paragraph: str) -> list[str]:
    sentences, start = [], 0
    for end in _SENTENCE_END.finditer(without_quotations(paragraph)):
        sentences.append(paragraph[start : end.end("stop") if end["stop"] else end.start()].strip())
        start = end.end()
    return [*sentences, last] if (last := paragraph[start:].strip()) else sentences


def _paragraphs(text: str) -> Iterator[tuple[str, str]]:
    """Each paragraph or list item, after the heading of its list."""
    lines: list[str] = []
    heading = last_unlisted = ""
    for line, is_item in _own_lines(text):
        if lines and not (line[:1].islower() and not is_item and _is_wrapped(lines[-1])):
            yield heading, "\n".join(lines)
            lines = []
        if line and not lines:
            heading = last_unlisted if is_item else ""
            last_unlisted = last_unlisted if is_item else line
        if line and not line.startswith("#"):
            lines.append(line)
    if lines:
        yield heading, "\n".join(lines)


def _own_lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line without its bullet, and whether it had one. Code and output become empty lines."""
    raws = text.splitlines()
    by_machine = [False, *map(_is_by_machine, raws), False]
    in_output = awaiting_output = False
    for at, raw in enumerate(raws):
        line = raw.strip()
        in_output = bool(line) and (in_output or awaiting_output) and not _AUTHOR_RESUMES.match(line)
        awaiting_output = awaiting_output and not line
        goes_on = by_machine[at] and (by_machine[at + 2] or not _BY_A_PERSON.search(line))
        if not line or in_output or by_machine[at + 1] or goes_on:
            yield "", False
        else:
            awaiting_output = line.endswith(":") and bool(_BRINGS_OUTPUT.search(line[-60:]))
            bullet = _BULLET.match(line)
            yield (line[bullet.end() :], True) if bullet else (line, False)


def _is_by_machine(raw: str) -> bool:
    line = raw.strip()
    if len(line) > _LONGEST_LINE or line.endswith(("{", ");", "```")):
        return True
    if bullet := _BULLET.match(line):
        return bool(_MACHINE_LINE.match(line, bullet.end()))
    return bool(line) and (raw.startswith(("    ", "\t")) or bool(_MACHINE_LINE.match(line)))


def _is_wrapped(line: str) -> bool:
    """Whether the break after it falls inside a sentence."""
    return len(line) > 55 and line[-1] not in ".!?:"
