"""The daemon's log. It holds no memory text: no queries, no note names, no exception messages."""

import errno
import os
import sys
import traceback
from contextlib import suppress

import structlog


def configure(level: str) -> None:
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.LogfmtRenderer(key_order=["timestamp", "level", "event"]),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: _Stderr(),
    )


def describe_failure(error: BaseException) -> dict[str, str]:
    """Its type and place. Its message could quote a note, or name a file after one."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    frames = traceback.extract_tb(error.__traceback__)[-6:]
    code = errno.errorcode.get(getattr(error, "errno", None) or 0) or getattr(error, "sqlite_errorname", "")
    return {
        "error": f"{type(error).__name__} {code}".strip(),
        "at": " > ".join(f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in frames),
    }


class _Stderr:
    def _write(self, line: str) -> None:
        # A full disk or a closed pipe must not take the daemon down with its log.
        with suppress(OSError):
            os.write(sys.stderr.fileno(), f"{line}\n".encode(errors="replace"))

    debug = info = warning = error = _write
