"""A reader for an indented JSON file whose conflict markers give no two valid sides.

That happens when markers were committed and merged again, or when a merge paired the wrong brackets.
Indentation still says what each line belongs to, so brackets and commas are ignored.
"""

import json
import re
from typing import Any

from memd.sources.brain.conflict_markers import MARKER
from memd.sources.brain.json_merge import distinct

_LINE = re.compile(r'([ \t]*+)(?:("(?:[^"\\]|\\.)*+"): ?)?(.*)')
_MOST_PLACES = 16

# The containers that are open, outermost first, each with the indentation of the line that opened it.
_Place = tuple[tuple[int, Any], ...]


def salvage(text: str) -> Any:
    """The JSON value that the lines of both sides make.

    Raises ValueError if a line is neither JSON nor a marker, or the file is cut short.
    """
    lines = [line for line in map(str.rstrip, text.split("\n")) if line]
    content = [line for line in lines if not MARKER.fullmatch(line)]
    if len(content) < 3 or content[0] + content[-1] not in ("{}", "[]"):
        raise ValueError("it is not one indented object")
    step = len(content[1]) - len(content[1].lstrip())
    if not step:
        raise ValueError("it is not indented")
    root: Any = {} if content[0] == "{" else []
    places: list[_Place] = [((0, root),)]  # several, where a line is shared by both sides
    conflicts: list[tuple[list[_Place], list[_Place]]] = []  # where each began, and where its sides ended
    for line in lines:
        if not MARKER.fullmatch(line):
            places = _take(line, places, step) if line[0] in " \t" else places
        elif line[0] == "<":
            conflicts.append((places, []))
        elif conflicts and line[0] == ">":
            places = (places + conflicts.pop()[1])[:_MOST_PLACES]
        elif conflicts:
            conflicts[-1][1].extend(places)
            places = conflicts[-1][0]
    return _tidied(root)


def _take(line: str, places: list[_Place], step: int) -> list[_Place]:
    parts = _LINE.fullmatch(line.removesuffix(","))
    assert parts is not None
    indent, key, value = len(parts[1]), parts[2] and json.loads(parts[2]), parts[3]
    around = [tuple(level for level in place if level[0] < indent) for place in places]
    after = []
    for place in {id(place[-1][1]): place for place in around}.values():
        opened_at, parent = place[-1]
        if value not in ("}", "]"):
            item = json.loads({"{": "{}", "[": "[]"}.get(value, value))
            if opened_at + step == indent and isinstance(parent, list) == (key is None):
                if key is None:
                    parent.append(item)
                else:
                    item = parent.setdefault(key, item)
                if value in ("{", "[") and isinstance(item, dict | list):
                    place = (*place, (indent, item))
        after.append(place)
    return after


def _tidied(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _tidied(item) for key, item in value.items()}
    return distinct([_tidied(item) for item in value]) if isinstance(value, list) else value
