"""Which tool wrote a file that is to be imported."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memd.core.model import Origin, Problem
from memd.sources import coerce, files
from memd.sources.imports import instructions, mem0, memory_server
from memd.sources.imports.base import Memory, parse_json

_LINES_TRIED = 100
_LONGEST_TRIED = 1_000_000  # bytes


class Format(NamedTuple):
    """One tool's file."""

    name: str  # part of its notes' ids, so never changed
    read: Callable[[Path, list[Problem]], Iterator[Memory]]  # raises ValueError if nothing of the file can be read
    origin: Origin


INSTRUCTIONS = Format("instructions", instructions.read, "user")
MEM0 = Format("mem0", mem0.read, "agent-inferred")
MEMORY_SERVER = Format("mcp", memory_server.read, "agent-inferred")


def format_of(file: Path) -> Format | None:
    """None if it is none of these. The first line that is a whole record decides."""
    if by_name := {".md": INSTRUCTIONS, ".markdown": INSTRUCTIONS, ".zip": MEM0}.get(file.suffix.lower()):
        return by_name
    with files.open_as_utf8(file) as opened:
        opens_json = opened.read(100).lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"[", b"{"))
        opened.seek(0)
        rows = [_keys(line) for line in islice(files.lines_of(opened, _LONGEST_TRIED), _LINES_TRIED)]
    for keys in rows:
        if keys & {"entity_type", "relation_type", "observations"} and "type" in keys:
            return MEMORY_SERVER
        if keys & {"memory", "results", "memories"}:
            return MEM0
        if {"id", "content"} <= keys:
            return None
    # One JSON text over many lines, or on a very long one.
    return MEM0 if opens_json and not any(rows) and file.suffix.lower() != ".jsonl" else None


def _keys(line: bytes | None) -> set[str]:
    with suppress(ValueError):
        value = parse_json((line or b"").decode(errors="replace"))
        return set(coerce.mapping(value[0] if isinstance(value, list) and value else value))
    return set()
