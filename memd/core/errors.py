"""The errors that reach a caller, as `code: message`."""

from typing import Literal

Code = Literal[
    "invalid_request",
    "unknown_method",
    "invalid_params",
    "invalid_setting",
    "not_found",
    "conflict",
    "too_large",
    "forbidden",
    "storage",
    "unavailable",
    "internal",
]


class MemdError(Exception):
    """A failure that is reported to the caller: a code for programs, and a message for people."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message
