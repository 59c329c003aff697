"""Safe listing and reading of folders where anything may lie: pipes, devices, broken links, endless trees."""

import io
import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from memd import disk
from memd.core.model import Problem
from memd.core.text.decoding import decode_text

DEEPEST_FOLDER = 100
LARGEST_CONVERTED = 100_000_000  # bytes; a file that isn't UTF-8 with line feeds is converted in memory
MOST_PROBLEMS = 1000
_PIECE = 1 << 20


def walk(
    root: Path, problems: list[Problem], skip: Callable[[str], bool] = lambda _: False, folder: str = ""
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Whatever is not a folder, by its path below `root`. `skip` is given names. Links aren't followed."""
    if folder.count("/") > DEEPEST_FOLDER:
        problems.append(Problem(str(root / folder), f"not read: more than {DEEPEST_FOLDER} folders deep"))
        return
    try:
        with os.scandir(root / folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        if os.path.lexists(root / folder):
            problems.append(Problem(str(root / folder), why_unread(root / folder, error)))
        return
    for entry in entries:
        if skip(entry.name):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from walk(root, problems, skip, f"{folder}{entry.name}/")
        else:
            yield folder + entry.name, entry


def unfollowed_link(entry: os.DirEntry[str]) -> list[Problem]:
    leads_to_folder = entry.is_symlink() and os.path.isdir(entry.path)
    return [Problem(entry.path, "not read: links to folders aren't followed")] if leads_to_folder else []


def why_unread(path: Path | str, error: Exception) -> str:
    dangling = isinstance(error, FileNotFoundError) and os.path.islink(path)
    return f"not read: {'a link to something that does not exist' if dangling else disk.cause(error)}"


def note_problem(problems: list[Problem], file: Path, cause: str) -> None:
    """Add a problem, up to a limit: a file of the wrong kind has a fault on every line."""
    if len(problems) < MOST_PROBLEMS:
        problems.append(Problem(str(file), cause))


def open_regular(path: Path | str) -> io.BufferedReader:
    """Open a file, if it is a regular one. Opening a pipe would wait for a writer, and a device may never end."""
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise OSError("not a regular file")
    return open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK))


def read_at_most(path: Path | str, limit: int) -> bytes:
    with open_regular(path) as file:
        size = os.fstat(file.fileno()).st_size
        data = file.read(size + 1) if size <= limit else b""
        if len(data) > size:  # it has grown, or its size is made up, as under /proc
            data += file.read(limit)
    if max(size, len(data)) > limit:
        raise OSError(f"larger than {limit:,} bytes")
    return data


def open_as_utf8(path: Path) -> BinaryIO:
    """Open a file of JSON lines, converted if it can't be split at line feeds as it is."""
    file = open_regular(path)
    head = file.peek(1024)
    # Only UTF-16, UTF-32 and old Mac line ends keep a file from being split at its line feeds.
    if head[:4].count(0) in (0, 4) and b"}\r{" not in head:
        return file
    file.close()
    try:
        return io.BytesIO(decode_text(read_at_most(path, LARGEST_CONVERTED)).encode())
    except OSError as error:
        raise OSError(f"{disk.cause(error)}; save it as UTF-8 with Unix or Windows line ends") from None


def lines_of(file: BinaryIO, longest: int) -> Iterator[bytes | None]:
    """A file's lines. None stands for a line that is too long, and is passed over."""
    while line := file.readline(longest):
        if len(line) < longest or line.endswith(b"\n"):
            yield line
            continue
        while (line := file.readline(_PIECE)) and not line.endswith(b"\n"):
            pass
        yield None
