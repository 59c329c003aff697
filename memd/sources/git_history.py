"""What git knows of a file: its commits, and the commit that each line is from."""

import os
import subprocess
from typing import NamedTuple

from memd.core.errors import MemdError
from memd.core.text.sanitize import clean

_MOST_COMMITS, _TIMEOUT = 500, 10.0
# A repository's settings must start no program.
_GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false")


class Commit(NamedTuple):
    """A commit that changed a file."""

    hash: str
    time: float  # the author's, which a rebase keeps
    author: str
    subject: str
    path: str  # the file's, at that commit


def commits_of(tree: str, path: str) -> list[Commit]:
    """A file's commits across renames, oldest first. There are none if git can't say."""
    options = ("--follow", "--no-show-signature", f"-{_MOST_COMMITS}", "--name-only", "-z")
    try:
        log = _git(tree, "log", *options, "--format=%x00%x00%H%x00%at%x00%an%x00%s.", "--", path)
    except MemdError:
        return []
    entries = (entry.strip("\0").split("\0") for entry in log.split("\0\0"))
    return [
        Commit(fields[0], float(fields[1]), clean(fields[2]), clean(fields[3][:-1]), fields[4].removeprefix("\n"))
        for fields in entries
        if len(fields) == 5
    ][::-1]


def commit_of_line(tree: str, path: str, line: int) -> Commit | None:
    """The commit that last changed a line of the working tree's file; None if that isn't committed."""
    blame = _git(tree, "blame", "--porcelain", "--no-textconv", f"-L{line},{line}", "--", path)
    first, *rest = blame.split("\n")
    fields = dict(row.partition(" ")[::2] for row in rest)
    if not (commit := first.partition(" ")[0]).strip("0"):
        return None
    return Commit(commit, float(fields["author-time"]), clean(fields["author"]), clean(fields["summary"]), path)


def _git(tree: str, *arguments: str) -> str:
    return run_git(tree, "--literal-pathspecs", *arguments).decode(errors="replace")  # a path is never a pattern


def run_git(tree: str, *arguments: str, given: bytes = b"", fine: tuple[int, ...] = (0,)) -> bytes:
    """What git prints. Raises MemdError unless its exit status is among `fine`."""
    try:
        done = subprocess.run(
            (*_GIT, *arguments),
            cwd=tree,
            input=given,
            capture_output=True,
            timeout=_TIMEOUT,
            env=os.environ | {"LC_ALL": "C"},
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise MemdError("unavailable", f"git did not run: {error}") from None
    if done.returncode not in fine:
        raise MemdError("unavailable", done.stderr.decode(errors="replace").partition("\n")[0].removeprefix("fatal: "))
    return done.stdout
