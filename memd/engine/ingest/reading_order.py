"""The order in which waiting transcripts are read: those of the active projects before the rest."""

from collections import deque
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from memd.engine.active_projects import ActiveProjects
from memd.sources.transcripts.first_folder import first_folder, is_filed_under
from memd.sources.workspace import folder_name, workspace_of


def active_first(files: Sequence[Path], active: ActiveProjects) -> Iterator[Path]:
    """Yield `files`, otherwise in their order. A project that becomes active meanwhile moves up at once."""
    name_of_folder = cache(lambda folder: folder and folder_name(workspace_of(folder).root).casefold())
    name_of_file = cache(lambda file: name_of_folder(first_folder(file)))

    def is_active(file: Path) -> bool:
        return any(name_of_file(file) in one.names or is_filed_under(file, one.root) for one in projects)

    waiting, sorted_for = deque(files), set[str]()
    while waiting:
        projects = active.latest
        if len(waiting) > 1 and not (labels := {one.label for one in projects}) <= sorted_for:
            pending, sorted_for = set(waiting), labels
            waiting = deque(sorted((file for file in files if file in pending), key=lambda file: not is_active(file)))
        yield waiting.popleft()
