"""What the readers of agents' JSON Lines share."""

from typing import Any

import msgspec

from memd.sources import loose
from memd.sources.transcripts.json_lines import parse_leniently

_decode = msgspec.json.Decoder(dict[str, Any]).decode


def parse_quickly(line: bytes) -> dict[str, Any]:
    try:
        return _decode(line)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return parse_leniently(line)


def moment_or_none(value: object) -> float | None:
    try:
        return loose.moment(value)
    except ValueError:
        return None
