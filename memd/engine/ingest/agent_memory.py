"""The files of the agents' own memory that are read as documents, each with its project."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memd.agents import AGENTS
from memd.engine.app import App


def memory_documents(app: App) -> Iterator[tuple[Path, str, str]]:
    """Each file, with its project's label and its agent. Only agents whose transcripts are watched are read."""
    settings = app.settings
    if not (settings.sources.agent_memory and app.paths.transcripts):
        return
    known = [root for root, folder in app.projects.known_folders().items() if not folder.moved_away]
    # A memory that isn't split by project may speak of any, also of one that is to be kept apart.
    keeps_apart = settings.projects.isolated or settings.projects.excluded or settings.sources.excluded_paths
    for agent, list_files in ((agent, agent.memory_files) for agent in AGENTS.values() if agent.memory_files):
        for file in (file for root in app.paths.transcripts for file in list_files(root, known)):
            if app.pauses and _changed_in_a_pause(app, file.path):
                continue
            if file.folder is None and not keeps_apart:
                yield file.path, "", agent.name
            elif file.folder and (label := _label_of(app, file.folder, file.path)):
                yield file.path, label, agent.name


def _changed_in_a_pause(app: App, file: Path) -> bool:
    with suppress(OSError):
        return app.pauses.cover(file.stat().st_mtime)
    return False


def _label_of(app: App, folder: str, file: Path) -> str:
    """The label of a folder's project; empty if the project or the file is excluded."""
    set_apart = app.projects.set_apart_at(folder)
    here = set_apart or app.projects.resolve(None, folder, record=False)
    if here is None or not app.projects.records(here) or app.projects.excludes_path(str(file)):
        return ""
    return (set_apart or app.projects.resolve(None, folder) or here).label
