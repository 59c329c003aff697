"""`accept_team` and `team`: whose team notes are read, and which repositories offer some."""

import os
from pathlib import Path

from memd.api import methods
from memd.api import team as api
from memd.core.errors import MemdError
from memd.engine.app import App
from memd.engine.handlers import Request, handles
from memd.engine.serializers import printable
from memd.engine.team.checkouts import checkout_at, folder_of, known_trees, named_checkout
from memd.engine.team.following import catch_up_team_notes, followed
from memd.sources import team_folder
from memd.store import team


@handles(methods.ACCEPT_TEAM)
def accept_team(request: Request, params: api.AcceptTeam) -> api.Repository:
    result = (_withdraw if params.withdraw else _accept)(request, params)
    catch_up_team_notes(request.app)
    return result


@handles(methods.TEAM)
def list_repositories(request: Request, params: api.Team) -> api.Repositories:
    return api.Repositories(repositories(request.app, params.cwd))


def repositories(app: App, cwd: str | None) -> list[api.Repository]:
    """The accepted repositories, then those that offer notes. Files are counted, and not opened."""
    accepted = team.accepted(app.own.database)
    trees = accepted | {key: here.root for key, here in followed(app)}
    found = {key: _view(app.projects.name(key), tree, accepted=True) for key, tree in trees.items()}
    offering = (tree for tree in known_trees(app) if os.path.isdir(f"{tree}/{team_folder.FOLDER}"))
    for here in filter(None, (checkout_at(app, tree) for tree in (cwd, *offering))):
        is_new = app.projects.records(here) and here.keys.isdisjoint(found)
        if is_new and (view := _view(here.name, here.root, accepted=False)).files:
            found[here.label] = view
    return list(found.values())


def _accept(request: Request, params: api.AcceptTeam) -> api.Repository:
    app = request.app
    here = named_checkout(app, params.project, params.cwd)
    if not app.projects.records(here) or app.projects.excludes_path(str(folder_of(here))):
        raise MemdError("invalid_params", f"{here.name} is excluded, so nothing is kept for it")
    here = app.projects.resolve(here.root) or here
    with request.namespace.write(scan=False) as writer:
        accepted = team.accepted(request.database)
        key = min(here.keys & accepted.keys(), default=here.label)  # the notes' ids come from it
        writer.save_choice(team.ACCEPTED, accepted | {key: here.root})
    return _view(here.name, here.root, accepted=True)


def _withdraw(request: Request, params: api.AcceptTeam) -> api.Repository:
    """Works without the checkout, which may be gone."""
    here = request.app.projects.resolve(params.project, params.cwd, record=False)
    with request.namespace.write(scan=False) as writer:
        accepted = team.accepted(request.database)
        leaving = [key for key, tree in accepted.items() if here and (key in here.keys or tree == here.root)]
        if here is None or not leaving:
            raise MemdError("not_found", "that repository's notes aren't accepted; `memd team` lists those that are")
        writer.save_choice(team.ACCEPTED, {key: tree for key, tree in accepted.items() if key not in leaving})
    return _view(here.name, accepted[leaving[0]], accepted=False)


def _view(name: str, tree: str, *, accepted: bool) -> api.Repository:
    folder = Path(tree, team_folder.FOLDER)
    return api.Repository(name, printable(folder), len(team_folder.find(folder, [])), accepted)
