"""The memory tool's paths. Its root `/memories` is the folder `memories` of the Brain folder, and none can leave it."""

import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from memd.core.errors import MemdError

FOLDER = "memories"
_PROJECTS = f"{FOLDER}/projects/"
_DEEPEST, _LONGEST_NAME = 12, 150


def relative(root: Path, given: str) -> str:
    """The path inside the Brain folder."""
    steps = [step for step in given.split("/") if step not in ("", ".")]
    if not given.startswith("/") or steps[:1] != [FOLDER]:
        raise MemdError("invalid_params", f"{given!r} is not under /{FOLDER}")
    for step in steps:
        plain = unquote(unquote(step))
        if _hidden(plain) or re.search(r"[/\\\x00-\x1f\x7f]", plain) or len(step.encode()) > _LONGEST_NAME:
            raise MemdError(
                "invalid_params", f"{given!r} has a name that is hidden, too long, or leads out of /{FOLDER}"
            )
    if len(steps) > _DEEPEST:
        raise MemdError("invalid_params", f"{given!r} is more than {_DEEPEST} folders deep")
    if any(os.path.islink(root.joinpath(*steps[:depth])) for depth in range(1, len(steps) + 1)):
        raise MemdError("forbidden", f"{given!r} goes through a symbolic link")
    return "/".join(steps)


def is_memory_file(path: str) -> bool:
    """Whether a path is under the memory tool's root.

    Models give these any ending, so there every text file is a note.
    """
    return path.startswith(f"{FOLDER}/")


def project_of(path: str) -> str:
    """The project of a path in or of a project's folder."""
    return path.removeprefix(_PROJECTS).partition("/")[0] if path.startswith(_PROJECTS) else ""


def files_under(root: Path, path: str) -> list[str]:
    if (root / path).is_file():
        return [path]
    found = []
    for folder, folders, names in os.walk(root / path):
        folders[:] = [name for name in folders if not _hidden(name)]
        files = (Path(folder, name) for name in names if not name.startswith("."))
        found += [str(file.relative_to(root)) for file in files if file.is_file() and not file.is_symlink()]
    return sorted(found)


def remove_empty_folders(root: Path, path: str) -> None:
    """Remove the folders at `path` that hold nothing.

    What the tool can't see it can't archive either, so that stays.
    """
    for folder, _, _ in os.walk(root / path, topdown=False):
        if not any(map(_hidden, Path(folder).relative_to(root).parts)):
            with suppress(OSError):
                os.rmdir(folder)


def _hidden(name: str) -> bool:
    return name.startswith(".") or name == "node_modules"
