"""What `memd doctor` reports."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    """The result of one check."""

    check: str
    state: Literal["ok", "warning", "failed"]
    detail: str
    fix: str = ""
