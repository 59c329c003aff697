"""Aider, whose history is read. It has no hooks and takes no tools.

The history is Markdown in each project's root. Aider ends its own lines and the person's with two spaces, which tells
them from a heading or a quotation in a reply. It records neither a command's output nor its exit status.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from memd.agents import base
from memd.config import absolute
from memd.core.model import ACTION, digest
from memd.core.text.decoding import decode_text
from memd.sources import coerce, files
from memd.sources.transcripts.formats import TranscriptFormat, without_injections
from memd.sources.transcripts.json_lines import parse_quickly
from memd.sources.transcripts.recorder import Call, Cursor, Recorder, Row

_HISTORY = ".aider.chat.history.md"
_START = b"# aider chat started at "
_MARKED = re.compile(rb"(####|>)(?: |$)")
_FIRST_MARKED = re.compile(rb"^(?:####|>) .*?(  )?\r?$", re.MULTILINE)
_HEAD = 16_384  # bytes
_COMMITS_KEPT = 20
_ASKS = re.compile(r"/(?:ask|code|architect|context)\s+(.+)", re.DOTALL)
_RUNS = re.compile(r"(?:!|/(?:run|test)\s+|/(?=git\s))(.+)", re.DOTALL)
_NOT_A_REQUEST = re.compile(r"/[a-z-]+(?:\s|$)|<blank>$|[^\n]*\? \(Y\)es/\(N\)o")
_COMMIT = re.compile(r"(Commit|Removed:) ([0-9a-f]{7,40}) (.*)", re.DOTALL)
_DECLINED = re.compile(r"(Run shell command|Create new file|Allow edits to file)[^?]*\? \(Y\)es.*: [nsd]")
_THINKING = re.compile(r"\A\s*<(thinking-content-\w+)>.*?</\1>", re.DOTALL)
_EDIT_START, _EDIT_END = re.compile(r"<{5,9} SEARCH\s*"), re.compile(r">{5,9} REPLACE\s*")


def lines_of_text(file: BinaryIO, longest: int) -> Iterator[bytes | None]:
    """The history's entries: a session's start, a request, a reply, or one notice of Aider's."""
    start = file.tell()
    file.seek(0)
    first = _FIRST_MARKED.search(file.read(_HEAD))
    spaced = bool(first and first[1])  # an editor may have trimmed the lines
    file.seek(start)
    after_notice = False
    while True:
        kind, entry, fenced, end = "", list[bytes](), False, file.tell()
        for whole in files.lines_of(file, longest):
            line = (whole or b"").removeprefix(b"\xef\xbb\xbf").rstrip(b"\r\n")
            # A notice of several lines has its spaces after the last. A reply begins after an empty line.
            its_kind = _kind(line, is_marked=line.endswith(b"  ") or after_notice if spaced else not fenced)
            after_notice = False
            runs_on = kind == "notice" and spaced and not entry[-1].endswith(b"  ") and its_kind == "reply"
            if kind and not runs_on and (its_kind != kind or kind in ("start", "notice")):
                after_notice = kind == "notice"
                break
            fenced ^= line.startswith(b"```")
            if kind or line.strip():
                kind = kind or its_kind
                entry.append(line)
            end = file.tell()
        if not kind:
            return
        file.seek(end)
        yield json.dumps({"aider": kind, "said": decode_text(b"\n".join(entry))}).encode() + b"\n"


def _kind(line: bytes, *, is_marked: bool) -> str:
    if line.startswith(_START):
        return "start"
    mark = _MARKED.match(line) if is_marked else None
    return "reply" if not mark else "notice" if mark[1] == b">" else "request"


def begin(history: Path, cursor: Cursor) -> None:
    cursor.cwd = coerce.text(str(history.parent))
    cursor.session = f"aider-{Path(cursor.cwd).name}"
    cursor.idle = True  # Aider starts the file before anything is said


def read_line(data: bytes, out: Recorder) -> None:
    entry, marks = parse_quickly(data), out.cursor.marks
    kind, text = entry["aider"], entry["said"]
    if kind == "start":
        _start_session(text[len(_START) :].strip(), out)
        return
    # Only a session has a time, so each entry is put a little after the last.
    marks["entries"] = number = str(int(marks.get("entries", 0)) + 1)
    time = float(marks["time"]) + int(number) / 1000 if "time" in marks else None
    out.row = Row((out.cursor.session, number), time=time, agent="aider")
    if kind == "request":
        _read_request(without_injections("\n".join(line[5:].rstrip() for line in text.split("\n"))).strip(), out)
    elif kind == "notice":
        _read_notice(text[1:].strip(), out)
    elif said := _without_edits(_THINKING.sub("", without_injections(text))):
        marks.pop("asked", None)
        out.works()
        out.reply(said)


def _start_session(started: str, out: Recorder) -> None:
    digits, cursor = re.sub(r"\D", "", started)[:14], out.cursor
    if (session := f"aider-{Path(cursor.cwd).name}-{digits[:8]}-{digits[8:]}") != cursor.session:
        out.switch_to(session)
        cursor.turns, cursor.marks = [], {}
        with suppress(ValueError, OverflowError):
            cursor.marks["time"] = str(datetime.fromisoformat(started).timestamp())  # in local time


def _read_request(text: str, out: Recorder) -> None:
    marks = out.cursor.marks
    if runs := _RUNS.fullmatch(text):
        out.command(runs[1])
    elif asks := _ASKS.fullmatch(text):
        out.open_turn(asks[1], marks["entries"])
        marks["asked"] = digest(asks[1])[:8]
    # Aider logs what followed /ask once more, as a request.
    elif not _NOT_A_REQUEST.match(text) and marks.pop("asked", "") != digest(text)[:8]:
        out.open_turn(text, marks["entries"])


def _read_notice(text: str, out: Recorder) -> None:
    marks = out.cursor.marks
    if text.startswith("Applied edit to "):
        out.finish(out.edits([text.removeprefix("Applied edit to ")]), "passed")
    elif text.startswith("Running "):
        out.command(text.removeprefix("Running "))
    elif commit := _COMMIT.fullmatch(text):
        _read_commit(commit[1], commit[2], commit[3], out)
    elif text.startswith("^C") and not out.cursor.reply:
        out.interrupt()
    elif (declined := _DECLINED.fullmatch(text)) and "shown" in marks:
        subject = decode_text(out.line_at(int(marks["shown"]))).strip().removeprefix("> ")
        ids = out.command(subject) if declined[1].startswith("Run") else out.edits([subject])
        out.refuse(Call(declined[1], 0, ids))
    marks["shown"] = str(out.offset)  # a question is about the notice before it


def _read_commit(word: str, sha: str, message: str, out: Recorder) -> None:
    """Record a commit, or take back the turn of one that /undo removed."""
    marks = out.cursor.marks
    if word != "Commit":
        out.rewind_to(marks.pop(f"commit {sha}", ""))
        return
    out.add("commit", f"Committed {sha}: {message}", ACTION, detail=sha)
    marks[f"commit {sha}"] = out.cursor.turns[-1][0] if out.cursor.turns else ""
    for old in [key for key in marks if key.startswith("commit ")][:-_COMMITS_KEPT]:
        del marks[old]


def _without_edits(reply: str) -> str:
    """A reply without its search-and-replace blocks, their fences and the file names above them."""
    kept: list[str] = []
    inside = just_ended = False
    for line in reply.split("\n"):
        if inside:
            inside, just_ended = not _EDIT_END.fullmatch(line), True
        elif _EDIT_START.fullmatch(line):
            inside = True
            for _ in range(0 if just_ended else 2):
                if kept and len(kept[-1].split()) == 1:
                    kept.pop()
        elif line.strip() or not just_ended:
            if not (just_ended and line.startswith("```")):
                kept.append(line)
            just_ended = False
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()


def _setup() -> base.Setup:
    return base.Setup(folder=absolute("~/.aider"), transcripts=(absolute("~/.aider"),))


AGENT = base.Agent(
    name="aider",
    title="Aider",
    program="aider",
    setup=_setup,
    transcript=TranscriptFormat(
        lambda line: "aider" in line,
        read_line,
        may_lie_at=lambda path: path.name.lower().endswith("chat.history.md"),
        begin=begin,
        history_file=_HISTORY,
        in_projects=".aider",
        lines_of_text=lines_of_text,
    ),
)
