"""Points in time as people and models write them."""

from contextlib import suppress
from datetime import datetime, tzinfo

from memd.core.errors import MemdError
from memd.core.ranking.time_hints import time_hint
from memd.core.text import durations


def moment(text: str, now: float, zone: tzinfo) -> float:
    """The time that a date or an age such as `7d` means, or the start of a period such as `yesterday`."""
    with suppress(ValueError, OverflowError, OSError):
        given = datetime.fromisoformat(text.strip())
        return max(0.0, given.replace(tzinfo=given.tzinfo or zone).timestamp())
    if not text.strip().isdigit():
        with suppress(MemdError):
            return max(0.0, now - durations.seconds(text))
        # Without a leading word, a weekday or a month wouldn't be taken for one.
        if period := time_hint(f"since {text[:100]}", now, zone):
            return period[0]
    message = f"{text[:100]!r} is neither a date such as 2026-03-01, an age such as 7d, nor a period such as yesterday"
    raise MemdError("invalid_params", message)
