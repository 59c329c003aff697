"""JSON Lines parsing that the transcript formats share."""

import json
from typing import Any

import msgspec

from memd.core.text.decoding import decode_text
from memd.sources import coerce, json_limits
from memd.sources.transcripts.message import BadLine, NotJson

_decode = msgspec.json.Decoder(dict[str, Any]).decode


def parse_leniently(line: bytes) -> dict[str, object]:
    """Parse a line despite byte-order marks, other encodings, lone surrogates and raw control characters."""
    try:
        value = json.loads(decode_text(line).strip().removesuffix(","), strict=False)
    except RecursionError:
        raise BadLine(json_limits.TOO_DEEP) from None
    except ValueError:
        raise NotJson("not valid JSON") from None
    if not isinstance(value, dict):
        raise BadLine("not a JSON object")
    return value


def parse_quickly(line: bytes) -> dict[str, Any]:
    try:
        return _decode(line)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return parse_leniently(line)


def moment_or_none(value: object) -> float | None:
    try:
        return coerce.literal_moment(value)
    except ValueError:
        return None
