"""Where a project's repository is checked out on this machine."""

import os
from collections.abc import Iterable
from pathlib import Path

from memd.core.errors import MemdError
from memd.engine.app import App
from memd.sources.team_folder import FOLDER
from memd.sources.workspace import workspace_of
from memd.state.projects import Project
from memd.store import team


def checkout_at(app: App, folder: str | None) -> Project | None:
    """The project of a folder, if that is inside a working tree. Its `root` is that tree."""
    here = app.projects.resolve(folder, record=False) if folder and os.path.isabs(folder) else None
    if not (here and here.root and os.path.exists(f"{here.root}/.git")):
        return None
    # Another repository inside an isolated one counts as that project, but has readers of its own.
    outer = checkout_at(app, os.path.dirname(here.root)) if here.root != "/" else None
    if outer and outer.label == here.label and workspace_of(outer.root).root != workspace_of(here.root).root:
        return outer._replace(cwd=here.cwd)
    return here


def known_trees(app: App) -> list[str]:
    """The folders that may be checkouts: the accepted ones, then projects' main ones, then their others."""
    accepted, known = team.accepted(app.own.database), app.projects.known_folders()
    others = (place for folder in known.values() for place in folder.places)
    return list(dict.fromkeys([*accepted.values(), *known, *others]))


def checkout_of(app: App, label: str, first: Iterable[str | None] = ()) -> Project | None:
    """A checkout of the project with this label. The folders in `first` are tried before the known ones."""
    found = (checkout_at(app, tree) for tree in (*first, *known_trees(app)))
    return next((here for here in found if app.projects.belongs(label, here)), None)


def named_checkout(app: App, project: str | None, cwd: str | None) -> Project:
    """The checkout that a call's `project`, or else its `cwd`, means."""
    if project and not project.startswith(("/", "~/")):
        if len(keys := app.projects.namesakes(project)) > 1:
            raise MemdError("conflict", f"{project!r} names several projects; give one's key: {', '.join(keys)}")
        here = checkout_of(app, project, [cwd])
    else:
        here = checkout_at(app, os.path.expanduser(project or cwd or ""))
    if here is None:
        what = repr(project or cwd) if project or cwd else "the call"
        raise MemdError("not_found", f"{what} leads to no git checkout; run this inside one, or give its folder")
    return here


def folder_of(here: Project) -> Path:
    return Path(here.root, FOLDER)
