"""A reader of the reference MCP memory server's file, which has an entity or a relation on each line."""

from collections.abc import Iterator
from pathlib import Path

from memd.core.model import Problem
from memd.sources import coerce
from memd.sources.imports.base import Memory, from_lines, read_text

_LONGEST_NAME = 1000  # characters; each observation repeats it


def read(file: Path, problems: list[Problem]) -> Iterator[Memory]:
    return from_lines(file, read_text(file), _memories, problems)


def _memories(row: dict[str, object], place: str) -> list[Memory]:
    """One for each observation, so that a later import adds only the new ones."""
    kind = coerce.text(row.get("type")).lower()
    if kind == "relation":
        source, relation, target = (_required(row, key) for key in ("from", "relationType", "to"))
        return [Memory(place, f"{source} {relation.replace('_', ' ')} {target}", tags=(source, target))]
    if kind != "entity":
        raise ValueError("not a JSON object whose `type` is `entity` or `relation`")
    name, entity_type = _required(row, "name"), coerce.text(row.get("entity_type"))[:_LONGEST_NAME]
    observations = row.get("observations", [])
    if not isinstance(observations, list) or not all(isinstance(one, str) for one in observations):
        raise ValueError("`observations` is not a list of texts")
    said = list(filter(None, map(coerce.text, observations))) or [entity_type or "an entity"]
    return [Memory(place, f"{name}: {text}", tags=(name, entity_type)) for text in said]


def _required(row: dict[str, object], key: str) -> str:
    if not (value := coerce.text(row.get(key.replace("Type", "_type")))):
        raise ValueError(f"it has no `{key}`")
    if len(value) > _LONGEST_NAME:
        raise ValueError(f"`{key}` is longer than {_LONGEST_NAME:,} characters")
    return value
