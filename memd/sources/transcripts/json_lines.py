"""JSON Lines parsing that the transcript formats share."""

import json
import re
from contextlib import suppress
from datetime import datetime
from typing import Any

import msgspec

from memd.core.text.decoding import decode_text
from memd.sources import coerce, json_limits
from memd.sources.transcripts.formats import BadLine, NotJson

_USUAL_TIME = re.compile(r"20\d\d-\d\d-\d\dT[\d:]{8}\.\d{3}Z", re.ASCII)  # on nearly every line, so it has a short cut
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
        if isinstance(value, str) and _USUAL_TIME.fullmatch(value):
            return datetime.fromisoformat(value).timestamp()
        return coerce.literal_moment(value)
    except ValueError:
        return None


def text_of(content: object) -> str:
    """The text of a string, or of a list of strings and blocks."""
    blocks = content if isinstance(content, list) else [content]
    texts = (block.get("text") if isinstance(block, dict) else block for block in blocks)
    return "\n\n".join(filter(None, map(coerce.text, texts)))


def objects_in(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def object_in(value: object) -> dict[str, Any]:
    """An object, or the one that a string holds as JSON; otherwise an empty one."""
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError):
            return parse_quickly(value.encode(errors="replace"))
    return value if isinstance(value, dict) else {}
