"""Read what is new in a transcript, from a stored position.

A half-written last line is left for next time, a damaged line is skipped and reported, and a file
that was cut short or replaced is read from its start.
"""

import io
import os
from collections.abc import Callable, Iterator
from hashlib import blake2b
from pathlib import Path
from typing import BinaryIO, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from memd.core.encodings import decode_text, wide_encoding
from memd.sources.transcripts import claude_code, codex, gemini, session_file
from memd.sources.transcripts.json_lines import parse_leniently
from memd.sources.transcripts.turn import BadLine, Turn

SUFFIXES = (".jsonl", ".ndjson")
LONGEST_LINE = 64_000_000  # bytes; agents put whole screenshots on one line
_BATCH = 2_000_000  # bytes read between two commits
_SAMPLE = 1024


class _Format(NamedTuple):
    recognises: Callable[[dict[str, object]], bool]
    read_line: Callable[[bytes, str], list[Turn]]  # given the session, as far as it is known
    project_folder: Callable[[Path], str] = lambda _: ""


_FORMATS = {
    "session": _Format(session_file.recognises, session_file.read_line),
    "codex": _Format(codex.recognises, codex.read_line),
    "gemini": _Format(gemini.recognises, gemini.read_line, gemini.project_folder),
    "claude-code": _Format(claude_code.recognises, claude_code.read_line),
}


class Position(Struct, frozen=True):
    offset: int = 0
    line: int = 0
    check: str = ""  # of the file's first bytes and those before the offset
    format: str = ""
    cwd: str = ""  # where the session began; agents wander off from there
    session: str = ""  # for formats that name it only in their first line
    bad_lines: int = 0
    fault: str = ""  # the first thing that was wrong


class Batch(NamedTuple):
    turns: list[Turn]
    position: Position
    unfinished: bool = False  # the last line isn't whole yet


def find_transcripts(folder: Path) -> list[Path]:
    return sorted(
        Path(parent, name)
        for parent, _, names in os.walk(folder)
        for name in names
        if name.lower().endswith(SUFFIXES) and not name.startswith(".")
    )


def read_new(path: Path, position: Position) -> Iterator[Batch]:
    """The turns after `position`, in batches, each with the position to store along with it."""
    with open_as_utf8(path) as file:
        if _check(file, position.offset) != position.check:
            was_read, position = bool(position.offset), Position()
            if was_read:
                yield Batch([], position)  # its old faults go, even if it is empty now
        while True:
            batch = _read_batch(file, position, path)
            if batch.position.offset == position.offset and not batch.unfinished:
                return
            yield batch
            if batch.unfinished:
                return
            position = batch.position


def open_as_utf8(path: Path) -> BinaryIO:
    if path.exists() and not path.is_file():
        raise OSError("not a regular file")
    file = path.open("rb")
    head = file.peek(_SAMPLE)
    if not wide_encoding(head[:4]) and b"}\r{" not in head:  # the last is a file with old Mac line ends
        return file
    with file:
        return io.BytesIO(decode_text(file.read()).encode())


def _check(file: BinaryIO, offset: int) -> str:
    file.seek(0)
    head = file.read(min(offset, _SAMPLE))
    file.seek(max(0, offset - _SAMPLE))
    return blake2b(head + file.read(min(offset, _SAMPLE)), digest_size=8).hexdigest()


def _read_batch(file: BinaryIO, start: Position, path: Path) -> Batch:
    session, file_name = start.session, os.fsencode(path.stem).decode(errors="replace")
    turns: list[Turn] = []
    offset, number, format_name = start.offset, start.line, start.format
    bad_lines, fault, unfinished = start.bad_lines, start.fault, False
    file.seek(offset)
    while offset - start.offset < _BATCH and (line := file.readline(LONGEST_LINE)):
        whole = line.endswith(b"\n")
        try:
            if len(line) == LONGEST_LINE and not whole:
                while (rest := file.readline(_BATCH)) and not rest.endswith(b"\n"):
                    pass
                whole = True
                raise BadLine(f"longer than {LONGEST_LINE:,} bytes")
            if line.strip(b" \t\r\n\xef\xbb\xbf"):
                format_name = format_name or _detect(line)
                found = _FORMATS[format_name].read_line(line, session or file_name)
                if found and not found[0].role:
                    session = session or found[0].session
                turns += found
                if found and found[0].fault:
                    fault = fault or f"line {number + 1}: {found[0].fault}"
        except BadLine as error:
            if not whole:
                unfinished = True
                break
            bad_lines += 1
            fault = fault or f"line {number + 1} was skipped: {error}"
        offset, number = file.tell(), number + whole
    cwd = start.cwd or next((turn.cwd for turn in turns if turn.cwd), "")
    if format_name and not cwd:
        cwd = _FORMATS[format_name].project_folder(path)
    position = replace(start, offset=offset, line=number, check=_check(file, offset), format=format_name)
    return Batch(turns, replace(position, cwd=cwd, session=session, bad_lines=bad_lines, fault=fault), unfinished)


def _detect(line: bytes) -> str:
    fields = parse_leniently(line)
    for name, candidate in _FORMATS.items():
        if candidate.recognises(fields):
            return name
    raise BadLine("neither a session line with `text` nor a line of a known agent's transcript")
