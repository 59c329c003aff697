"""The transcript reader. It gives what is new in a file since a stored position.

A half-written last line is left for next time, a damaged line is skipped and reported, and a file
that was cut short or replaced is read from its start.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import BinaryIO, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from memd.core.model import Problem
from memd.sources import copy_names, files, json_limits
from memd.sources.transcripts import session_file
from memd.sources.transcripts.json_lines import parse_quickly
from memd.sources.transcripts.message import BadLine, NotJson, TranscriptFormat, TranscriptMessage

SUFFIXES = (".jsonl", ".ndjson")
LONGEST_LINE = 64_000_000  # bytes; agents put whole screenshots on one line
_BATCH = 2_000_000  # bytes read between two commits
_SAMPLE = 1024
_ONE_DOCUMENT = "it starts a JSON document, but each line must be one whole object; `jq -c` converts a file"

Formats = dict[str, TranscriptFormat]  # by the name that a position stores, in the order in which they are tried


class Position(Struct, frozen=True):
    """How far a transcript has been read, and what its earlier lines said. It is stored, so reading can resume."""

    offset: int = 0
    line: int = 0
    check: str = ""  # of the file's first bytes and those before the offset
    format: str = ""
    cwd: str = ""  # where the session began; agents wander off from there
    session: str = ""  # for formats that name it only in their first line
    bad_lines: int = 0
    fault: str = ""  # the first thing that was wrong


class Batch(NamedTuple):
    """Some new messages, and the position after them."""

    messages: list[TranscriptMessage]
    position: Position
    unfinished: bool = False  # the last line isn't whole yet


def find_transcripts(folder: Path, problems: list[Problem] | None = None) -> list[Path]:
    found, problems = [], [] if problems is None else problems
    for _, entry in files.walk(folder, problems):
        if entry.name.lower().endswith(SUFFIXES) and not entry.name.startswith("."):
            found.append(Path(entry.path))
        else:
            problems += files.unfollowed_link(entry)
    return sorted(found)


def shared_with_original(path: Path) -> int:
    """How many bytes at the start of a conflict copy its original has too."""
    original, shared = copy_names.conflicts_with(path.name), 0
    if original:
        with suppress(OSError), files.open_as_utf8(path) as one, files.open_as_utf8(path.with_name(original)) as other:
            for line, its_twin in zip(files.lines_of(one, LONGEST_LINE), files.lines_of(other, LONGEST_LINE)):  # noqa: B905
                if line != its_twin:
                    break
                shared = one.tell()
    return shared


def read_new(path: Path, position: Position, agents: Formats, read_elsewhere: int = 0) -> Iterator[Batch]:
    """The messages after `position`, in batches, each with the position to store along with it.

    A session file's lines within its first `read_elsewhere` bytes are left out, since their ids may hash its name.
    """
    formats = {"session": TranscriptFormat(session_file.recognises, session_file.read_line), **agents}
    with files.open_as_utf8(path) as file:
        if _check(file, position.offset) != position.check:
            was_read, position = bool(position.offset), Position()
            if was_read:
                yield Batch([], position)  # its old faults go, even if it is empty now
        while True:
            batch = _read_batch(file, position, path, formats, read_elsewhere)
            if batch.position.offset == position.offset and not batch.unfinished:
                return
            yield batch
            if batch.unfinished:
                return
            position = batch.position


def _check(file: BinaryIO, offset: int) -> str:
    file.seek(0)
    head = file.read(min(offset, _SAMPLE))
    file.seek(max(0, offset - _SAMPLE))
    return blake2b(head + file.read(min(offset, _SAMPLE)), digest_size=8).hexdigest()


def _read_batch(file: BinaryIO, start: Position, path: Path, formats: Formats, read_elsewhere: int) -> Batch:
    session, file_name = start.session, os.fsencode(path.stem).decode(errors="replace")
    messages: list[TranscriptMessage] = []
    offset, number, format_name = start.offset, start.line, start.format
    bad_lines, fault, unfinished = start.bad_lines, start.fault, False
    file.seek(offset)
    for line in files.lines_of(file, LONGEST_LINE):
        whole = line is None or line.endswith(b"\n")
        try:
            if line is None:
                raise BadLine(f"longer than {LONGEST_LINE:,} bytes")
            if line.strip(b" \t\r\n\xef\xbb\xbf"):
                json_limits.refuse_crowded(line)
                format_name = format_name or _detect(line, number, formats)
                found = formats[format_name].read_line(line, session or file_name)
                if found and not found[0].role:
                    session = session or found[0].session
                if format_name != "session" or file.tell() > read_elsewhere:
                    messages += found
                if found and found[0].fault:
                    fault = fault or f"line {number + 1}: {found[0].fault}"
        except ValueError as error:
            if not whole and isinstance(error, NotJson):
                unfinished = True
                break
            bad_lines += 1
            fault = fault or f"line {number + 1} was skipped: {error}"
        offset, number = file.tell(), number + whole
        if offset - start.offset >= _BATCH:
            break
    cwd = start.cwd or next((message.cwd for message in messages if message.cwd), "")
    if format_name and not cwd:
        cwd = formats[format_name].project_folder(path)
    position = replace(start, offset=offset, line=number, check=_check(file, offset), format=format_name)
    return Batch(messages, replace(position, cwd=cwd, session=session, bad_lines=bad_lines, fault=fault), unfinished)


def _detect(line: bytes, lines_before: int, formats: Formats) -> str:
    try:
        fields = parse_quickly(line)
    except BadLine:
        start = line[:_SAMPLE].removeprefix(b"\xef\xbb\xbf").lstrip()
        if not lines_before and re.match(rb"\[\s*(?:\{|$)|\{\r?\n", start):
            raise BadLine(_ONE_DOCUMENT) from None
        raise
    for name, candidate in formats.items():
        if candidate.recognises(fields):
            return name
    raise BadLine("neither a session line with `text` nor a line of a known agent's transcript")
