"""Lenient conversion of values that people and language models wrote, in whatever shape they chose."""

import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime

from memd.core.text.sanitize import storable

_LATEST_TIME = 7_258_118_400.0  # the year 2200
_NUMERIC_DATE = re.compile(r"(\d{1,2})([/.-])(\d{1,2})\2\d{2,4}\b")
_COMPACT_TIME = re.compile(r"((?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d)([0-2]\d[0-5]\d(?:[0-5]\d)?)")
_OFFSET_FROM_GMT = re.compile(r"\b(?:GMT|UTC) ?([+-]\d\d?(?::?\d\d)?)(?: \([^()]*\))?$")
_DATE_AFTER_WORDS = re.compile(r"(.*?[ ,])(\d{1,2}([/.-])\d{1,2}\3\d{2,4})\b(.*)")
_UTC_TIME = re.compile(r"20\d\d-\d\d-\d\dT[\d:.]+Z", re.ASCII)
_LONGEST_TIME = 80
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|[ -]")
_ZONES = {
    name: hours * 3600
    for name, hours in {
        "EST": -5,
        "EDT": -4,
        "CDT": -5,
        "MST": -7,
        "MDT": -6,
        "PST": -8,
        "PDT": -7,
        "CET": 1,
        "CEST": 2,
        "JST": 9,
        "UTC": 0,
        "GMT": 0,
        "Z": 0,
    }.items()
}


def mapping(value: object) -> dict[str, object]:
    """A map with snake-case keys and no nulls; anything else is empty."""
    if not isinstance(value, Mapping):
        return {}
    return {_snake_case(str(key)): item for key, item in value.items() if item is not None}


def text(value: object) -> str:
    if type(value) is str:
        return storable(value).strip()
    if value is None or isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    return storable(str(value)).strip()


def texts(value: object) -> tuple[str, ...]:
    """A list, or one string with commas in it."""
    items = value if isinstance(value, list) else re.split(r"[,;]|\s(?=#[^\W\d])", text(value).strip("[]"))
    found = (unquoted(text(item)).removeprefix("#") for item in items)
    return tuple(dict.fromkeys(item for item in found if item))


def unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value


def flag(value: object) -> bool:
    return value is True or text(value).lower() in ("true", "yes", "on", "y", "1")


def number(value: object, default: float, low: float = 0.0, high: float = 1.0) -> float:
    try:
        found = float(text(value).replace(",", "."))
    except ValueError:
        return default
    return min(high, max(low, found)) if math.isfinite(found) else default


def moment(value: object) -> float | None:
    """Epoch seconds, or None for no value. A time without a zone is UTC.

    Raises ValueError for what is no date, or could be two.
    """
    written = text(value)[:_LONGEST_TIME]
    if compact := _COMPACT_TIME.fullmatch(written):  # 202602140900, which as epoch milliseconds is in 1976
        written = f"{compact[1]}T{compact[2]}"
    elif " " in written:
        written = _OFFSET_FROM_GMT.sub(r"\1", written)  # dateutil takes GMT+1 for an hour behind, as POSIX does
        if late := _DATE_AFTER_WORDS.fullmatch(written):  # the order of day and month is checked at the start
            written = f"{late[2]} {late[1]}{late[4]}"
    return literal_moment(written)


def literal_moment(value: object) -> float | None:
    """`moment` without its respellings. Messages' ids hash what this returns, so it must never change."""
    if type(value) is str and _UTC_TIME.fullmatch(value):  # as on nearly every line of a transcript
        try:
            return datetime.fromisoformat(value).timestamp()
        except ValueError:
            pass
    written = text(value)
    if written.lower() in ("", "null", "~"):
        return None
    if re.fullmatch(r"\d{9,16}(\.\d+)?", written):
        seconds = float(written)
        while seconds > _LATEST_TIME:  # milliseconds or microseconds
            seconds /= 1000
        return seconds
    try:
        when = datetime.fromisoformat(written)
    except ValueError:
        when = _spelled_date(written[:_LONGEST_TIME])
    seconds = (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()
    if not 0 <= seconds <= _LATEST_TIME:
        raise ValueError("the date is not between 1970 and 2200")
    return seconds


def _spelled_date(written: str) -> datetime:
    from dateutil.parser import parse

    numeric = _NUMERIC_DATE.match(written)
    day_first = bool(numeric and numeric[2] == ".")
    if numeric and not day_first:
        first, second = int(numeric[1]), int(numeric[3])
        if first != second and max(first, second) <= 12:
            raise ValueError(f"{numeric[0]} could be day or month first; write YYYY-MM-DD")
    try:
        # Parts left out are filled in from the default, so a missing year shows as year 1.
        when = parse(written, dayfirst=day_first, default=datetime(1, 1, 1), tzinfos=_offset)
        when.utcoffset()
    except KeyError as zone:
        raise ValueError(f"the time zone {zone} is unknown or ambiguous; write an offset such as +01:00") from None
    except (ValueError, ArithmeticError):
        when = datetime(1, 1, 1)
    if when.year == 1:
        raise ValueError("not a date; write YYYY-MM-DD or ISO 8601")
    return when


def _offset(zone: str | None, seconds: int | None) -> int | None:
    """A named zone's offset. Left to itself, dateutil reads a time in a zone that it doesn't know as if it had none."""
    return _ZONES[zone] if zone and seconds is None else seconds


def _snake_case(key: str) -> str:
    return key if key.islower() and key.isidentifier() else _CAMEL_HUMP.sub("_", key.strip()).lower()
