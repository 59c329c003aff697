"""A tool's arguments, from the forms in which models send them to those that its method takes."""

import json
from contextlib import suppress
from datetime import tzinfo
from typing import Any

from memd.api.tools import TIMES, TOOLS, input_schema
from memd.core.errors import MemdError
from memd.core.text.moments import moment


def arguments_for(tool: str, sent: dict[str, Any], now: float, zone: tzinfo) -> dict[str, Any]:
    schema = input_schema(tool)
    given = {name: value for name, value in sent.items() if value is not None and (value != "" or name not in TIMES)}
    if unknown := sorted(given.keys() - schema["properties"].keys()):
        raise MemdError("invalid_params", f"{tool} has no `{unknown[0]}`; it takes {', '.join(TOOLS[tool].fields)}")
    if missing := [name for name in schema["required"] if name not in given]:
        raise MemdError("invalid_params", f"{tool} needs `{missing[0]}`")
    for name, value in given.items():
        if isinstance(value, str) and name in TIMES:
            given[name] = moment(value, now, zone)
        elif isinstance(value, str) and schema["properties"][name]["type"] == "array":
            given[name] = _list_in(value)
    return given


def _list_in(text: str) -> list[Any]:
    """A list that came as JSON text, or as its only item."""
    if not text.lstrip().startswith("["):
        return [text] if text.strip() else []
    with suppress(ValueError, RecursionError):
        return list(json.loads(text))
    raise MemdError("invalid_params", f"{text[:80]!r} is not a JSON list")
