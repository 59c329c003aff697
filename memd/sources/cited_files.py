"""Checks of whether the files that a record names are still as they were."""

import os
from collections.abc import Callable, Collection

from memd.core.text.file_refs import cited_paths
from memd.sources.working_tree import TreeState

_SLACK = 120.0  # seconds; an edit and the words about it come at about the same time
_OWN_COMMIT = 86_400.0


def existing_files(text: str, root: str) -> tuple[str, ...]:
    return tuple(path for path in cited_paths(text) if (file := _inside(root, path)) and os.path.isfile(file))


def stale_files(
    text: str, root: str, since: float, existed: Collection[str], git: Callable[[], TreeState | None] = lambda: None
) -> dict[str, str]:
    """Each named file that has `changed` or is `gone`. `git` is only asked about a file with a newer time."""
    stale = {}
    for path in cited_paths(text):
        if not (file := _inside(root, path)):
            continue
        try:
            modified = os.stat(file).st_mtime
            if modified > since + _SLACK and os.path.isfile(file) and _git_agrees(git(), file, modified, since):
                stale[path] = "has changed"
        except (FileNotFoundError, NotADirectoryError):
            # "Node.js" is shaped like a file too, so one is gone only if it was seen, or its folder is there.
            top, below, _ = os.path.relpath(file, root).partition("/")
            if path in existed or os.path.isabs(path) or (below and os.path.isdir(os.path.join(root, top))):
                stale[path] = "is gone"
        except OSError:
            continue  # unreadable is not gone
    return stale


def _git_agrees(tree: TreeState | None, file: str, modified: float, since: float) -> bool:
    """A clone or a checkout gives files new times. The first commit soon after a record is taken for its own work."""
    if tree is None or modified > tree.taken or any(file.startswith(path) for path in tree.changed):
        return True
    later = [time for time in tree.commits.get(file, ()) if time > since + _SLACK]
    return len(later) > 1 or any(time > since + _OWN_COMMIT for time in later)


def _inside(root: str, path: str) -> str | None:
    file = os.path.join(root, path)
    return file if root and file.startswith(root + "/") else None
