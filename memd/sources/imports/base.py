"""What the readers of other tools' memory share."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from memd.core.model import Problem
from memd.core.text.decoding import decode_text
from memd.sources import coerce, files, json_limits

LARGEST_FILE = 50_000_000  # bytes


class Memory(NamedTuple):
    """One thing to keep as a note. Its texts are as the file has them, so not yet redacted."""

    place: str  # such as "line 3", for naming it
    text: str
    title: str = ""
    tags: tuple[str, ...] = ()
    owner: str = ""  # whose it is, where a file holds several people's
    created: float | None = None
    expires_at: float | None = None
    archived: bool = False


def read_text(file: Path) -> str:
    """Raises ValueError if the file is too large or can't be read."""
    try:
        return decode_text(files.read_at_most(file, LARGEST_FILE))
    except OSError as error:
        raise ValueError(files.why_unread(file, error)) from None


def parse_json(text: str) -> object:
    """Raises ValueError, with a cause that quotes no text."""
    json_limits.refuse_crowded(text.encode())
    try:
        return json.loads(text.lstrip("\ufeff"), strict=False)
    except RecursionError:
        raise ValueError(json_limits.TOO_DEEP) from None


def from_lines(
    file: Path, text: str, convert: Callable[[dict[str, object], str], list[Memory]], problems: list[Problem]
) -> Iterator[Memory]:
    """The memories of a JSON Lines text. A line for which `convert` raises ValueError is named and skipped."""
    for number, line in enumerate(text.split("\n"), 1):
        if problems and len(problems) >= files.MOST_PROBLEMS:
            raise ValueError(f"{files.MOST_PROBLEMS:,} of its lines can't be read; the first: {problems[0].cause}")
        try:
            if line.strip():
                yield from convert(coerce.mapping(parse_json(line)), f"line {number}")
        except ValueError as error:
            cause = f"not JSON ({error.msg})" if isinstance(error, json.JSONDecodeError) else error
            files.note_problem(problems, file, f"line {number} was skipped: {cause}")
