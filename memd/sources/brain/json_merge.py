"""The merge of two versions of a JSON value. Whatever either holds is kept; deliberate deletions are repaired later."""

import json
from collections.abc import Sequence
from functools import reduce
from typing import Any

MIRROR = "memd_fields"  # in an index entry, the digest of the front matter that it was copied from
_TIMES = ("last_accessed", "last_activated", "last_updated", "ended", "timestamp", "archived_date")
_IDS = ("session_id", "erased_id", "memory_id", "id")
_RESTRICTIONS = (("quarantined", True), ("sensitivity", "sensitive"), ("sensitivity", "blocked"))


def merge_sides(sides: Sequence[Any]) -> Any:
    content = reduce(merged, sides)
    if isinstance(content, dict) and isinstance(entries := content.get("memories"), dict):
        # Merging by lines can give one entry the fields of its neighbour, so these are copied anew.
        doubted = {key: {**entry, MIRROR: ""} for key, entry in disputed(content, sides).items() if MIRROR in entry}
        counts = {key: len(entries) for key in ("memory_count", "archived_count") if key in content}
        return content | {"memories": entries | doubted} | counts
    return content


def disputed(content: Any, sides: Sequence[Any]) -> dict[str, dict[str, Any]]:
    """The entries of a merged index that some side lacks, or has otherwise."""
    listed = [members(side, "memories") for side in sides]
    return {
        key: entry
        for key, entry in members(content, "memories").items()
        if isinstance(entry, dict) and any(side.get(key) != entry for side in listed)
    }


def merged(one: Any, other: Any) -> Any:
    """The union of two values. Of two plain ones, that from the record which was touched last."""
    if one == other:
        return one
    if isinstance(one, list) and isinstance(other, list):
        return distinct(one + other)
    if isinstance(one, list) and isinstance(other, dict) and "sessions" in other:
        one = {"sessions": one}  # contexts.json has two containers
    if isinstance(other, list) and isinstance(one, dict) and "sessions" in one:
        other = {"sessions": other}
    if not (isinstance(one, dict) and isinstance(other, dict)):
        return one
    newer, older = (other, one) if _touched(other) > _touched(one) else (one, other)
    both = one | other | {key: merged(value, older[key]) for key, value in newer.items() if key in older}
    return both | {key: value for key, value in _RESTRICTIONS if value in (one.get(key), other.get(key))}


def distinct(items: list[Any]) -> list[Any]:
    """The items without repeats. Records with one id become one, and those with times are put oldest first."""
    found: dict[str, Any] = {}
    for item in items:
        named = next((item[key] for key in _IDS if item.get(key)), item) if isinstance(item, dict) else item
        key = json.dumps(named, sort_keys=True)
        found[key] = merged(found[key], item) if key in found else item
    return sorted(found.values(), key=_touched)


def members(content: object, key: str) -> dict[str, Any]:
    """The map under `key`, or an empty one."""
    found = content.get(key) if isinstance(content, dict) else None
    return found if isinstance(found, dict) else {}


def _touched(record: object) -> str:
    return next((str(record[key]) for key in _TIMES if record.get(key)), "") if isinstance(record, dict) else ""
