"""Spans of time as people write them."""

import re

from memd.core.errors import MemdError
from memd.core.model import DAY

_UNITS = {"": 1.0, "s": 1.0, "m": 60.0, "h": 3600.0, "d": DAY, "w": 7 * DAY, "y": 365 * DAY}
_UNITS |= {"sec": 1.0, "second": 1.0, "min": 60.0, "minute": 60.0, "hr": 3600.0, "hour": 3600.0, "day": DAY}
_UNITS |= {"week": 7 * DAY, "mo": 30 * DAY, "month": 30 * DAY, "year": 365 * DAY}
_LONGEST = 100 * _UNITS["y"]


def seconds(span: str | float) -> float:
    """The seconds in `24h`, `7d`, `2 weeks` or a plain number."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?)\s*([A-Za-z]*)", str(span).strip())
    unit = match[2] if match else ""
    if unit == "M":
        raise MemdError("invalid_params", f"{span!r} could be minutes or months: write `min` or `mo`")
    unit = unit.lower().removesuffix("s") if len(unit) > 2 else unit.lower()
    total = float(match[1]) * _UNITS.get(unit, 0.0) if match else 0.0
    if not 0 < total <= _LONGEST:
        raise MemdError("invalid_params", f"{span!r} is not a time span up to 100 years: write it like 90m, 24h or 7d")
    return total
