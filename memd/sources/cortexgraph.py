"""A reader of CortexGraph's store: its JSON Lines files, or its SQLite database."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from memd.core.model import Problem
from memd.core.text.decoding import decode_text
from memd.sources import coerce, files, json_limits

_FILES = ("memories.jsonl", "jsonl/memories.jsonl", "cortexgraph.db", "jsonl/cortexgraph.db")
_LONGEST_LINE = 16_000_000  # bytes
_BAD_LINES_OF_ANOTHER_FILE = 1000  # with no good one before them


class Entry(NamedTuple):
    """One of CortexGraph's memories."""

    id: str
    content: str
    tags: tuple[str, ...]
    entities: tuple[str, ...]
    created: float | None
    last_used: float | None
    use_count: int
    cross_domain_count: int
    strength: float  # 1 to 2
    archived: bool
    meta: dict[str, str]


class Relation(NamedTuple):
    """A typed link between two of CortexGraph's memories."""

    source: str
    target: str
    type: str


def find_store(path: Path) -> Path | None:
    if path.is_dir():
        stores = [path / name for name in _FILES if (path / name).is_file()]
        return min(stores, key=lambda file: not file.stat().st_size, default=None)  # the first that isn't empty
    return path


def read_store(file: Path, problems: list[Problem]) -> tuple[list[Entry], list[Relation]]:
    with file.open("rb") as opened:
        is_database = opened.read(15) == b"SQLite format 3"
    if is_database:
        memories, relations = _table(file, "memories"), _table(file, "relations")
    else:
        others = file.with_name("relations.jsonl")
        memories, relations = _log(file, problems), _log(others, problems) if others.is_file() else []
    entries = []
    for number, row in enumerate(memories, 1):
        if coerce.text(row.get("content")):
            entries.append(_entry(row, file, problems))
        else:
            problems.append(Problem(str(file), f"memory {number} was skipped: it has no `content`"))
    keys = ("from_memory_id", "to_memory_id", "relation_type")
    return entries, [Relation(*(coerce.text(row.get(key)) for key in keys)) for row in relations]


def _log(file: Path, problems: list[Problem]) -> list[dict[str, object]]:
    """The live rows of a JSON Lines log. The last line of each id wins, and may be a deletion."""
    latest: dict[str, dict[str, object]] = {}
    with files.open_as_utf8(file) as opened:
        for number, line in enumerate(files.lines_of(opened, _LONGEST_LINE), 1):
            try:
                if row := _row(line):
                    latest[coerce.text(row["id"])] = row
            except ValueError as error:
                files.note_problem(problems, file, f"line {number} was skipped: {error}")
                if not latest and number >= _BAD_LINES_OF_ANOTHER_FILE:
                    break
    return [row for row in latest.values() if not coerce.flag(row.get("_deleted"))]


def _row(line: bytes | None) -> dict[str, object]:
    if line is None:
        raise ValueError(f"longer than {_LONGEST_LINE:,} bytes")
    json_limits.refuse_crowded(line)
    if not (text := decode_text(line).strip()):
        return {}
    row = coerce.mapping(_parsed(text))
    if not coerce.text(row.get("id")):
        raise ValueError("not a JSON object with an `id`")
    return _needed(row)


def _needed(row: dict[str, object]) -> dict[str, object]:
    """A row, decoded and without its embedding. Embeddings are most of a store, and are made again."""
    row.pop("embed", None)
    return {key: decode_text(value) if isinstance(value, bytes) else value for key, value in row.items()}


def _table(file: Path, name: str) -> list[dict[str, object]]:
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
        database.row_factory = sqlite3.Row
        database.text_factory = bytes  # decoded with the rest of the row
        try:
            return [_needed(dict(row)) for row in database.execute(f"SELECT * FROM {name}")]
        except sqlite3.Error as error:
            raise ValueError(f"not CortexGraph's database: {error}") from None


def _entry(row: dict[str, object], file: Path, problems: list[Problem]) -> Entry:
    def moment(key: str) -> float | None:
        try:
            return coerce.moment(row.get(key))
        except ValueError as error:
            problems.append(Problem(str(file), f"{key} of {coerce.text(row.get('id'))} was ignored: {error}"))
            return None

    def number(key: str, default: float, high: float) -> float:
        found = coerce.number(row.get(key), -1, high=high)
        if found < 0 and key in row:
            problems.append(Problem(str(file), f"{key} of {coerce.text(row.get('id'))} was ignored: not a number"))
        return default if found < 0 else found

    meta = coerce.mapping(_parsed(row.get("meta")))
    return Entry(
        id=coerce.text(row.get("id")),
        content=coerce.text(row.get("content")),
        tags=coerce.texts(meta.get("tags")),
        entities=coerce.texts(_parsed(row.get("entities"))),
        created=moment("created_at"),
        last_used=moment("last_used"),
        use_count=int(number("use_count", 0, 1e9)),
        cross_domain_count=int(number("cross_domain_count", 0, 1e9)),
        strength=number("strength", 1.0, 2),
        archived=coerce.text(row.get("status")).lower() == "archived",
        meta=dict(_described(meta)),
    )


def _described(meta: dict[str, object]) -> Iterator[tuple[str, str]]:
    for key in ("source", "context", "extra"):
        if value := meta.get(key):
            yield f"cortexgraph_{key}", coerce.text(value) or json.dumps(value)


def _parsed(value: object) -> object:
    """A value, parsed if it is JSON text. The database keeps lists and maps as JSON text."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            parsed = json.loads(value, strict=False)
            json_limits.refuse_deep(parsed)
            return parsed
    return value
