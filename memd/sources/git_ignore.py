"""Which files below a folder git ignores. Git itself is asked, so all its sources of patterns count."""

import os
import shutil
from collections.abc import Collection
from functools import cache
from pathlib import Path

from memd.core.errors import MemdError
from memd.sources.git_history import run_git


def ignored_files(root: Path, paths: Collection[Path]) -> set[Path]:
    """The ignored ones among `paths`. A `root` that is itself ignored was asked for by name, so it counts.

    Raises MemdError if git can't say.
    """
    if not shutil.which("git"):
        return set()

    @cache
    def asked_in(folder: Path) -> Path:
        return folder if folder == root or os.path.lexists(folder / ".git") else asked_in(folder.parent)

    # A repository inside another has its own rules, and may be ignored as a whole by the outer one.
    groups: dict[Path, set[Path]] = {}
    for path in paths:
        while path != root:
            groups.setdefault(folder := asked_in(path.parent), set()).add(path)
            path = folder
    ignored = set[Path]().union(*(_ignored_in(folder, group) for folder, group in groups.items()))
    return {path for path in paths if path in ignored or not ignored.isdisjoint(path.parents)} if ignored else set()


def _ignored_in(folder: Path, paths: set[Path]) -> set[Path]:
    real = Path(os.path.realpath(folder))
    if not any(os.path.lexists(place / ".git") for place in (real, *real.parents)):
        return set()
    names = {f"./{path.relative_to(folder)}": path for path in paths}  # so that a colon starts no pathspec magic
    # At the top of a repository, `*` would match the folder itself.
    itself = [] if os.path.lexists(folder / ".git") else [str(real)]
    asked = b"".join(os.fsencode(name) + b"\0" for name in (*itself, *names))
    try:
        answer = run_git(str(folder), "check-ignore", "--stdin", "-z", given=asked, fine=(0, 1))
    except MemdError as error:
        if "not a git repository" in str(error):
            return set()
        raise
    found = set(os.fsdecode(answer).split("\0"))
    return set() if found.intersection(itself) else {path for name, path in names.items() if name in found}
