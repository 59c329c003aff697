"""A quick guess at where a transcript's session ran. It may decide when a file is read, and nothing else."""

import hashlib
import json
import os
import re
from contextlib import suppress
from pathlib import Path

from memd.sources import files

_HEAD = 65_536  # bytes
_FOLDER = re.compile(rb'"cwd":\s*("/(?:[^"\\]|\\.)*")')


def first_folder(path: Path) -> str:
    """The first working folder that the start of a file names, or nothing."""
    with suppress(OSError, ValueError), files.open_regular(path) as opened:
        if found := _FOLDER.search(opened.read(_HEAD)):
            return os.path.realpath(str(json.loads(found[1])))
    return ""


def is_filed_under(path: Path, root: str) -> bool:
    """Whether a file lies in a project's checkout, or in a folder that is named for it or for its path's hash."""
    if not root:
        return False
    names = (os.path.basename(root), hashlib.sha256(os.fsencode(root)).hexdigest())
    return str(path.parent) == root or any(name in path.parts[-3:-1] for name in names)
