"""What git knows of a working tree's files. It is asked in the background, so that no prompt waits for it."""

import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import lru_cache
from typing import NamedTuple

from memd.sources.workspace import in_repository

_FRESH_FOR = 60.0  # seconds
_MOST_FILES, _MOST_TREES, _MOST_COMMITS = 200, 32, 500
# It takes no lock that the user's own git could run into, and starts no monitor or signature check.
_GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false")


class TreeState(NamedTuple):
    """A repository's working tree at one moment. Paths are absolute."""

    taken: float  # on the clock of the files
    changed: Sequence[str]  # and not committed
    commits: Mapping[str, Sequence[float]]  # the times of each file's latest commits, the newest first


class _Asked(NamedTuple):
    time: float
    answer: Future[TreeState | None]
    before: TreeState | None


class WorkingTrees:
    """What git last said of each working tree."""

    def __init__(self) -> None:
        self._git = ThreadPoolExecutor(1, "git")
        self._asked: dict[str, _Asked] = {}

    def of(self, tree: str, now: float, patience: float = 0.0) -> TreeState | None:
        """As last known; None outside a repository. If that was a while ago, git is asked again for next time.

        `patience` is how many seconds to wait for git's first answer.
        """
        asked = self._asked.get(tree)
        if asked and not asked.before:
            wait([asked.answer], patience)
        if asked and not asked.answer.done():
            return asked.before
        state = asked.answer.result() if asked else None
        if tree and not (asked and 0 <= now - asked.time < _FRESH_FOR):
            kept = list(self._asked.items())[-_MOST_TREES:]
            self._asked = {**dict(kept), tree: _Asked(now, self._git.submit(_state, tree), state)}
        return state

    def wait(self) -> None:
        wait([asked.answer for asked in self._asked.values()])


def _state(tree: str) -> TreeState | None:
    if not in_repository(tree):
        return None
    try:
        taken, entries = time.time(), _git(tree, "status", "--porcelain", "-z", "--no-renames").split("\0")[:-1]
        changed = [os.path.join(tree, entry[3:]) for entry in entries[:_MOST_FILES]]
        return TreeState(taken, changed, _commits(tree, _git(tree, "rev-parse", "--revs-only", "HEAD").strip()))
    except (OSError, subprocess.SubprocessError):
        return None


@lru_cache(maxsize=4)
def _commits(tree: str, head: str) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {}
    options = (f"-{_MOST_COMMITS}", "--no-merges", "--no-renames", "--name-only", "-z", "--format=%x01%at")
    for commit in _git(tree, "log", *options, head, "--").split("\x01")[1:] if head else ():
        written, *paths = commit.replace("\0\n", "\0").split("\0")
        for path in filter(None, paths):
            times.setdefault(os.path.join(tree, path), []).append(float(written))
    return times


def _git(tree: str, *arguments: str) -> str:
    done = subprocess.run([*_GIT, *arguments], cwd=tree, capture_output=True, timeout=5, check=True)
    return os.fsdecode(done.stdout)
