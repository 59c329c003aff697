"""The transcript reader. It gives what is new in a file since a stored position.

A half-written last line is left for next time, a damaged line is skipped and reported, and a file
that was cut short or replaced is read from its start.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec.structs import replace

from memd.core.text.formatting import counted
from memd.sources import copy_names, files, json_limits
from memd.sources.transcripts import databases, session_file
from memd.sources.transcripts.containers import is_appended_to, open_lines
from memd.sources.transcripts.formats import BadLine, NotJson, TranscriptFormat
from memd.sources.transcripts.json_lines import parse_quickly
from memd.sources.transcripts.position import READER, Batch, Position
from memd.sources.transcripts.recorder import Cursor, Recorder, Store

LONGEST_LINE = 64_000_000  # bytes; agents put whole screenshots on one line
_BATCH = 2_000_000  # bytes read between two commits
_SAMPLE = 1024
_ONE_DOCUMENT = "it starts a JSON document, but each line must be one whole object; `jq -c` converts a file"

Formats = dict[str, TranscriptFormat]  # by the name that a position stores, in the order in which they are tried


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


def read_new(
    path: Path, position: Position, agents: Formats, store: Store | None = None, read_elsewhere: int = 0
) -> Iterator[Batch]:
    """What the lines after `position` give, in batches, each with the position to store along with it.

    A session file's lines within its first `read_elsewhere` bytes are left out, since their ids may hash its name.
    """
    if databases.is_database(path):
        yield from databases.read_changes(path, position, agents, store or Store())
        return
    formats = {"session": TranscriptFormat(session_file.recognises, session_file.read_line), **agents}
    status = path.stat()
    whole_file = "" if is_appended_to(path) else f"{status.st_size} {status.st_mtime_ns}"
    if whole_file and whole_file == position.whole_file and not position.is_outdated:
        return
    with open_lines(path, agents.values()) as file:
        size, line_at = file.seek(0, os.SEEK_END), partial(_line_at, file)

        def recorder() -> Recorder:
            cursor = msgspec.json.decode(msgspec.json.encode(position.cursor), type=Cursor)  # a copy
            return Recorder(cursor, store or Store(), path, max(0.0, status.st_mtime), line_at)

        if position.is_outdated or position.whole_file or _check(file, position.offset) != position.check:
            before, out, position = position, recorder(), Position()
            if before.offset:
                if before.format in formats:
                    formats[before.format].read_cut(file, out)
                yield Batch(out, position)  # its old faults go, even if it is empty now
        while True:
            batch = _read_batch(file, position, path, formats, recorder(), read_elsewhere)
            if batch.position.offset == position.offset and not batch.unfinished:
                return
            position = replace(batch.position, whole_file=whole_file if batch.position.offset == size else "")
            yield batch._replace(position=position)
            if batch.unfinished:
                return


def _line_at(file: BinaryIO, offset: int) -> bytes:
    here = file.tell()
    file.seek(offset)
    line = file.readline(LONGEST_LINE)
    file.seek(here)
    return line


def _check(file: BinaryIO, offset: int) -> str:
    file.seek(0)
    head = file.read(min(offset, _SAMPLE))
    file.seek(max(0, offset - _SAMPLE))
    return blake2b(head + file.read(min(offset, _SAMPLE)), digest_size=8).hexdigest()


def _read_batch(
    file: BinaryIO, start: Position, path: Path, formats: Formats, out: Recorder, read_elsewhere: int
) -> Batch:
    offset, number, name = start.offset, start.line, start.format
    bad_lines, fault, unfinished = start.bad_lines, start.fault, False
    file.seek(offset)
    as_lines = (known.lines_of_text for known in formats.values() if known.lines_of_text and known.may_lie_at(path))
    for line in next(as_lines, files.lines_of)(file, LONGEST_LINE):
        whole = line is None or line.endswith(b"\n")
        try:
            if line is None:
                raise BadLine(f"longer than {LONGEST_LINE:,} bytes")
            if line[:1] == b"{" or line.strip(b" \t\r\n\xef\xbb\xbf"):
                json_limits.refuse_crowded(line)
                if not name:
                    name = _detect(line, number, path, formats)
                    out.cursor.cwd = formats[name].project_folder(path)
                    formats[name].begin(path, out.cursor)
                out.offset, out.fault = offset, ""
                if name != "session" or offset >= read_elsewhere:
                    formats[name].read_line(line, out)
                fault = fault or (out.fault and f"line {number + 1}: {out.fault}")
        except ValueError as error:
            if not whole and isinstance(error, NotJson):
                unfinished = True
                break
            bad_lines += 1
            fault = fault or f"line {number + 1} was skipped: {error}"
        offset, number = file.tell(), number + whole
        if offset - start.offset >= _BATCH:
            break
    position = Position(offset, number, _check(file, offset), name, bad_lines, fault, READER, cursor=out.cursor)
    return Batch(out, position, unfinished)


def faults_of(position: Position) -> list[str]:
    """What the user should know of a transcript that has been read this far."""
    more = f" (and {position.bad_lines - 1} more)" if position.bad_lines > 1 else ""
    faults, cursor = [position.fault + more] if position.fault else [], position.cursor
    for session, fault in list(position.faults.items())[:1]:
        others = f" (and {len(position.faults) - 1} more)" if len(position.faults) > 1 else ""
        faults.append(f"session {session}: {fault}{others}")
    if position.format in ("", "session") or position.seen:
        return faults
    if 2 * cursor.unknown > position.line:
        return [
            *faults,
            f"{cursor.unknown} of its {counted(position.line, 'line')} are of a shape that memd doesn't know",
        ]
    return faults or (
        [] if cursor.messages or cursor.idle else [f"no message was found in its {counted(position.line, 'line')}"]
    )


def _detect(line: bytes, lines_before: int, path: Path, formats: Formats) -> str:
    try:
        fields = parse_quickly(line)
    except BadLine:
        start = line[:_SAMPLE].removeprefix(b"\xef\xbb\xbf").lstrip()
        if not lines_before and re.match(rb"\[\s*(?:\{|$)|\{\r?\n", start):
            raise BadLine(_ONE_DOCUMENT) from None
        raise
    for name, candidate in formats.items():
        if candidate.recognises(fields) and candidate.may_lie_at(path):
            return name
    raise BadLine("neither a session line with `text` nor a line of a known agent's transcript")
