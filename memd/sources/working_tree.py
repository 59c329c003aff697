"""The files that have changed in a working tree. Git is asked in the background, so that no prompt waits for it."""

import os
import subprocess
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

from memd.sources.workspace import in_repository

_FRESH_FOR = 60.0  # seconds
_MOST_FILES, _MOST_TREES = 200, 32
# It takes no lock that the user's own git could run into, and starts no monitor.
_STATUS = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false", "status", "--porcelain", "-z", "--no-renames")


class _Asked(NamedTuple):
    time: float
    answer: Future[list[str]]
    before: list[str]


class ChangedFiles:
    """What git last said of each working tree."""

    def __init__(self) -> None:
        self._git = ThreadPoolExecutor(1, "git-status")
        self._asked: dict[str, _Asked] = {}

    def of(self, tree: str, now: float) -> list[str]:
        """Absolute paths, as last known. If that was a while ago, git is asked again for next time."""
        asked = self._asked.get(tree)
        if asked and not asked.answer.done():
            return asked.before
        files = asked.answer.result() if asked else []
        if tree and not (asked and 0 <= now - asked.time < _FRESH_FOR):
            kept = list(self._asked.items())[-_MOST_TREES:]
            self._asked = {**dict(kept), tree: _Asked(now, self._git.submit(_changed, tree), files)}
        return files

    def wait(self) -> None:
        for asked in self._asked.values():
            asked.answer.result()


def _changed(tree: str) -> list[str]:
    if not in_repository(tree):
        return []
    try:
        listed = subprocess.run(_STATUS, cwd=tree, capture_output=True, timeout=5, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return []
    return [os.path.join(tree, entry[3:].decode(errors="replace")) for entry in listed.split(b"\0")[:-1][:_MOST_FILES]]
