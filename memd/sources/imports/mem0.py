"""A reader of mem0's memories: what `get_all` returns, saved as JSON or JSON Lines, and OpenMemory's export."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from memd.core.model import Problem
from memd.core.text.decoding import decode_text
from memd.sources import coerce, files
from memd.sources.imports.base import LARGEST_FILE, Memory, from_lines, parse_json, read_text

_IN_ARCHIVE = "memories.json"
_OTHER_SHAPE = "it has no list of mem0's memories; save what `get_all` returns, not an export with a schema of your own"


def read(file: Path, problems: list[Problem]) -> Iterator[Memory]:
    text = _unpacked(file) if file.suffix.lower() == ".zip" else read_text(file)
    try:
        whole = parse_json(text)
    except json.JSONDecodeError as error:
        found = list(from_lines(file, text, partial(_memories, file, problems, {}), problems))
        if not found or text.lstrip().partition("\n")[0].strip() in ("[", "{"):
            raise ValueError(f"not JSON: {error}") from None
        yield from found
        return
    top = coerce.mapping(whole)
    rows = [whole] if "memory" in top else top.get("results", top.get("memories", whole))
    if not isinstance(rows, list):
        raise ValueError(_OTHER_SHAPE)
    categories = map(coerce.mapping, _list(top.get("categories")))
    names = {coerce.text(category.get("id")): coerce.text(category.get("name")) for category in categories}
    for number, row in enumerate(rows, 1):
        try:
            yield from _memories(file, problems, names, coerce.mapping(row), f"memory {number}")
        except ValueError as error:
            files.note_problem(problems, file, f"memory {number} was skipped: {error}")


def _memories(
    file: Path, problems: list[Problem], categories: Mapping[str, str], row: dict[str, object], place: str
) -> list[Memory]:
    def moment(key: str) -> float | None:
        try:
            return coerce.moment(row.get(key))
        except ValueError as error:
            files.note_problem(problems, file, f"{key} of {place} was ignored: {error}")
            return None

    state = coerce.text(row.get("state")).lower()
    if state == "deleted":
        return []
    if not (text := coerce.text(row.get("memory", row.get("content")))):
        raise ValueError("not a JSON object with a text in `memory`")
    named = (categories.get(key, "") for key in coerce.texts(row.get("category_ids")))
    tags = (*coerce.texts(row.get("categories")), *named)
    owner, archived = coerce.text(row.get("user_id")), state in ("archived", "paused")
    return [Memory(place, text, "", tags, owner, moment("created_at"), moment("expiration_date"), archived)]


def _list(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def _unpacked(file: Path) -> str:
    try:
        with zipfile.ZipFile(file) as archive:
            if not (names := [name for name in archive.namelist() if name.rpartition("/")[2] == _IN_ARCHIVE]):
                raise ValueError(f"not OpenMemory's export: it has no {_IN_ARCHIVE}")
            with archive.open(names[0]) as member:
                data = member.read(LARGEST_FILE + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(f"can't be unpacked: {error}") from None
    if len(data) > LARGEST_FILE:
        raise ValueError(f"its {_IN_ARCHIVE} is larger than {LARGEST_FILE:,} bytes")
    return decode_text(data)
