"""Parse one line of JSON that a strict parser refused."""

import json

from memd.core.encodings import decode_text
from memd.sources.transcripts.turn import BadLine


def parse_leniently(line: bytes) -> dict[str, object]:
    """Takes byte-order marks, other encodings, lone surrogates and raw control characters."""
    try:
        value = json.loads(decode_text(line).strip().removesuffix(","), strict=False)
    except (ValueError, RecursionError):
        raise BadLine("not valid JSON") from None
    if not isinstance(value, dict):
        raise BadLine("not a JSON object")
    return value
