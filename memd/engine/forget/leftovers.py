"""The check after an erasure: where its text still is, in what memd holds and in files that memd doesn't edit."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from memd import disk
from memd.api.records import Problem
from memd.core.text.formatting import counted
from memd.engine.request import Request
from memd.engine.serializers import printable
from memd.engine.team.checkouts import known_trees
from memd.sources import team_folder
from memd.sources.workspace import in_repository
from memd.state.namespace import Namespace
from memd.store import text_rows

_BYTES_AT_ONCE = 1 << 22
TRANSCRIPT = "an agent's own transcript, which memd doesn't edit"
DOCUMENT = "a document, which memd doesn't edit"
SHARED = "a shared note; memd edits neither it nor the repository's history"


def still_held(request: Request, probes: Sequence[str]) -> list[Problem]:
    """The places in a namespace's database, files and Brain folder that hold one of `probes`."""
    namespace = request.namespace
    tables = text_rows.tables_holding(namespace.database, probes)
    rows = ", ".join(f"{counted(count, 'row')} of {table}" for table, count in tables.items())
    found = [Problem(printable(namespace.database.path), f"the text is still in {rows}")] if rows else []
    return found + files_holding(_own_files(request), probes, "it still holds the text")


def files_holding(paths: Iterable[Path], probes: Sequence[str], cause: str) -> list[Problem]:
    wanted, found = [probe.encode().lower() for probe in probes], []
    for path in paths if wanted else ():
        try:
            if path.is_file() and _holds(path, wanted):
                found.append(Problem(printable(path), cause))
        except FileNotFoundError:
            continue
        except OSError as error:
            found.append(Problem(printable(path), f"it could not be checked: {disk.cause(error)}"))
    return found


def folder_away(namespace: Namespace) -> list[Problem]:
    """The Brain folder, if notes that memd knows seem to be on a disk that isn't there."""
    root = namespace.brain.root
    lost = any(problem.path == str(root) for problem in namespace.problems.get("notes", ()))
    if lost or (namespace.locations and not namespace.brain.files.found):
        return [Problem(printable(root), "its files are missing; if they come back, memd erases the text there too")]
    return []


def shared_copies(request: Request, probes: Sequence[str]) -> list[Problem]:
    """The files in repositories' team folders that hold one of `probes`."""
    folders = (Path(tree, team_folder.FOLDER) for tree in known_trees(request.app) if probes)
    shared = (path for folder in folders if os.path.isdir(folder) for path in team_folder.find(folder, []))
    return files_holding(shared, probes, SHARED)


def git_history(namespace: Namespace) -> list[Problem]:
    root = namespace.brain.root
    cause = "its git history and its other clones may hold the text; memd doesn't edit those"
    return [Problem(printable(root), cause)] if in_repository(str(root)) else []


def _own_files(request: Request) -> Iterator[Path]:
    namespace = request.namespace
    # Closing a file drops the process's locks on it, so the database is searched through SQLite.
    seen = {namespace.database.path, Path(f"{namespace.database.path}-shm"), *namespace.positions}
    others = {namespace.folder / "namespaces", namespace.cache.folder / "namespaces", namespace.cache.folder / "models"}
    for root in (namespace.folder, namespace.cache.folder, namespace.brain.root):
        for folder, folders, names in os.walk(root):
            folders[:] = [name for name in folders if name != ".git" and Path(folder, name) not in others]
            paths = {Path(folder, name) for name in names if not name.endswith(".lock")} - seen
            seen |= paths
            yield from sorted(paths)


def _holds(path: Path, probes: Sequence[bytes]) -> bool:
    overlap, data = max(map(len, probes)), os.fsencode(path.name).lower() + b"\0"
    with path.open("rb") as file:
        while not any(probe in data for probe in probes):
            if not (more := file.read(_BYTES_AT_ONCE)):
                return False
            data = data[-overlap:] + more.lower()
    return True
