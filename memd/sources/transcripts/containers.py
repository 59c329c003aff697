"""Which files are transcripts, and how each is opened as JSON Lines: as it is, decompressed, or converted."""

import io
import json
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from memd.core.model import Problem
from memd.sources import files, json_limits
from memd.sources.transcripts.formats import TranscriptFormat
from memd.sources.transcripts.history_files import is_history_file
from memd.sources.transcripts.json_lines import parse_quickly

LARGEST_DECOMPRESSED = 2_000_000_000  # bytes
_SUFFIXES = (".jsonl", ".ndjson", ".jsonl.zst")


def is_transcript(path: Path, formats: Iterable[TranscriptFormat]) -> bool:
    name = path.name.lower()
    if name.endswith(("db", ".md")):
        return is_history_file(path, formats)
    for folder in path.parents if name.endswith((*_SUFFIXES, ".json")) else ():
        if globs := _layout_of(folder, formats):
            return any(path.match(f"{folder.name}/{glob}") for glob in globs)
    return (
        not name.startswith(".")
        and (name.endswith(_SUFFIXES) or any(known.documents and path.match(known.documents) for known in formats))
        and not any(known.is_side_file(path) for known in formats)
    )


def _layout_of(folder: Path, formats: Iterable[TranscriptFormat]) -> list[str]:
    return [glob for known in formats if known.layouts for glob in known.layouts.get(folder.name, ())]


def is_appended_to(path: Path) -> bool:
    """Whether a file grows by lines. The others are written whole, and are dear to open."""
    return path.suffix.lower() not in (".zst", ".json")


def find_transcripts(
    folder: Path, formats: Iterable[TranscriptFormat], problems: list[Problem] | None = None
) -> list[Path]:
    if is_history_file(folder, formats):
        return [folder] if os.path.lexists(folder) else []
    if globs := _layout_of(folder, formats):
        return sorted({path for glob in globs for path in folder.glob(glob)})
    found, problems = [], [] if problems is None else problems
    for _, entry in files.walk(folder, problems):
        if is_transcript(path := Path(entry.path), formats):
            found.append(path)
        else:
            problems += files.unfollowed_link(entry)
    return sorted(found)


def open_lines(path: Path, formats: Iterable[TranscriptFormat]) -> BinaryIO:
    """Open a transcript as UTF-8 lines. Raises OSError with the cause."""
    if path.suffix.lower() == ".zst":
        return _decompressed(path)
    return (None if is_appended_to(path) else _converted(path, formats)) or files.open_as_utf8(path)


def _decompressed(path: Path) -> BinaryIO:
    import zstandard  # here, since most homes have no such file

    plain = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        with files.open_regular(path) as packed:
            for piece in iter(zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True).read1, b""):
                if plain.write(piece) and plain.tell() > LARGEST_DECOMPRESSED:
                    raise OSError(f"larger than {LARGEST_DECOMPRESSED:,} bytes once decompressed")
    except (OSError, zstandard.ZstdError) as error:
        plain.close()
        raise error if isinstance(error, OSError) else OSError("not a sound Zstandard file") from None
    return plain


def _converted(path: Path, formats: Iterable[TranscriptFormat]) -> BinaryIO | None:
    """The lines of a JSON document, if a format knows it."""
    data = files.read_at_most(path, files.LARGEST_CONVERTED)
    try:
        json_limits.refuse_crowded(data)
        document = parse_quickly(data)
        for known in formats:
            if known.documents and known.recognises(document):
                return io.BytesIO(
                    "".join(f"{json.dumps(line)}\n" for line in known.lines_of_document(document)).encode()
                )
    except (ValueError, RecursionError) as error:
        if any(known.documents and path.match(known.documents) for known in formats):
            raise OSError(str(error)[:100]) from None
    return None
