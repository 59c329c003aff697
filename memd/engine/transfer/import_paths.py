"""Where imported notes go: inside the Brain folder, and never over anything that is there."""

import os
from pathlib import Path, PurePosixPath

from memd.sources.brain.note_files import is_note_path
from memd.sources.files import DEEPEST_FOLDER

_LONGEST_NAME, _LONGEST_PATH = 255, 3000  # bytes


def refuse_escape(path: str) -> None:
    if any(not step or step.startswith(".") or "\0" in step for step in path.split("/")):
        raise ValueError("its path is not one inside the Brain folder")


class ImportPaths:
    """The paths that one import has claimed."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._files: set[PurePosixPath] = set()
        self._folders: set[PurePosixPath] = set()

    def claim(self, path: str) -> str:
        """`path`, with a number if it is taken. Raises ValueError if no note can be there."""
        refuse_escape(path)
        if not is_note_path(path):
            raise ValueError("its path is that of neither a Markdown file nor a memory file")
        wanted = place = PurePosixPath(path)
        if len(wanted.parts) > DEEPEST_FOLDER + 1 or len(os.fsencode(path)) > _LONGEST_PATH:
            raise ValueError("its path is too long")
        for folder in wanted.parents[:-1]:
            if os.path.islink(self._root / folder):
                raise ValueError("its path goes through a symbolic link")
            if folder in self._files or (os.path.exists(self._root / folder) and not (self._root / folder).is_dir()):
                raise ValueError("its path needs a folder where there is a file")
        number = 1
        while place in self._files or place in self._folders or os.path.lexists(self._root / place):
            number += 1
            place = wanted.with_stem(f"{wanted.stem}-{number}")
        if any(len(os.fsencode(name)) > _LONGEST_NAME for name in place.parts):
            raise ValueError("a name in its path is too long")
        self._files.add(place)
        self._folders.update(place.parents)
        return str(place)
