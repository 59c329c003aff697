"""Checksummed cache files: one is trusted only if it matches the `.seal` file beside it.

hnswlib crashes on a damaged file, or answers wrongly, so the check comes before any loading.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path

from memd import disk


def save(path: Path, stamp: str, write: Callable[[Path], None]) -> None:
    """Write a file and its seal. `stamp` says what the content depends on; a file with another stamp is stale."""
    prepare_path(path)
    prepare_path(_seal_path(path))
    with disk.replacing(path) as draft:
        write(draft)
        seal = _seal(draft, stamp)
    disk.write_atomically(_seal_path(path), seal)


def intact(path: Path, stamp: str) -> bool:
    try:
        return _seal_path(path).read_bytes() == _seal(path, stamp)
    except OSError:
        return False


def discard(path: Path) -> None:
    """Delete a file, its seal, and any draft that a crash left."""
    for file in path.parent.glob(f"{path.name}*"):
        disk.remove(file)


def prepare_path(path: Path) -> None:
    """Make sure that a cache file has its folder, and no folder in its place."""
    if path.is_dir():
        disk.remove(path)
    disk.make_folder(path.parent)


def _seal(path: Path, stamp: str) -> bytes:
    with path.open("rb") as file:
        return f"{stamp} sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}\n".encode()


def _seal_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.seal")
