"""Checks of whether the files that a record names are still as they were."""

import os
from collections.abc import Collection

from memd.core.text.file_refs import cited_paths

_SLACK = 120.0  # seconds; an edit and the words about it come at about the same time


def existing_files(text: str, root: str) -> tuple[str, ...]:
    return tuple(path for path in cited_paths(text) if (file := _inside(root, path)) and os.path.isfile(file))


def stale_files(text: str, root: str, since: float, existed: Collection[str]) -> dict[str, str]:
    """Each named file that has `changed` or is `gone`."""
    stale = {}
    for path in cited_paths(text):
        if not (file := _inside(root, path)):
            continue
        try:
            if os.stat(file).st_mtime > since + _SLACK and os.path.isfile(file):
                stale[path] = "has changed"
        except (FileNotFoundError, NotADirectoryError):
            # "Node.js" is shaped like a file too, so one is gone only if it was seen, or its folder is there.
            top, below, _ = os.path.relpath(file, root).partition("/")
            if path in existed or os.path.isabs(path) or (below and os.path.isdir(os.path.join(root, top))):
                stale[path] = "is gone"
        except OSError:
            continue  # unreadable is not gone
    return stale


def _inside(root: str, path: str) -> str | None:
    file = os.path.join(root, path)
    return file if root and file.startswith(root + "/") else None
