"""The recorded edits of a project's files, in whichever checkout they were made."""

import os
from collections import defaultdict
from functools import cache

from memd.core.history.turns import Turn
from memd.core.prompt.gate import assents
from memd.sources.workspace import in_repository, workspace_of
from memd.state.viewer import Viewer
from memd.store.history import Edit


def edits_named(viewer: Viewer, name: str) -> dict[str, list[Edit]]:
    """The edits of the files that `name` may mean, by their paths in the project.

    `name` is a whole path or its end. Without an extension it also means any file of that stem.
    """
    tree = viewer.here.root if viewer.here else ""
    in_project, found = cache(lambda path: project_path(path, tree)), defaultdict(list)
    for edit in viewer.only_here().edits(os.path.basename(name)):
        if path := in_project(edit.path):
            # The root of a checkout that is gone is unknown, unless the file still exists here.
            unplaced = tree and "/" in name and os.path.isabs(path) and path.endswith(f"/{name}")
            found[name if unplaced else path].append(edit)
    if name in found or (tree and os.path.isfile(os.path.join(tree, name))):
        return {name: found[name]} if name in found else {}
    ending = f"/{name}".casefold()
    return {
        path: edits
        for path, edits in found.items()
        if any(f"/{form}".casefold().endswith(ending) for form in (path, os.path.splitext(path)[0]))
    }


def proposal_behind(viewer: Viewer, turn: Turn) -> Turn | None:
    """The turn before one whose request only agrees, as "yes, do that" does. The reason for its edits lies there."""
    if turn.request is None or turn.plan or not assents(turn.request.text):
        return None
    earlier = viewer.turns_between(turn.request.session, 0.0, turn.began)
    return next(iter(viewer.turns(earlier[:1], brief=True)), None)


def project_path(path: str, tree: str) -> str:
    """A recorded path within the project checked out at `tree`.

    It is empty for another project's file, and stays absolute if its checkout can't be told.
    """
    if not tree or not os.path.isabs(path) or "\0" in path:
        return os.path.normpath(path)
    folder, name = os.path.split(path)
    real = os.path.join(os.path.realpath(folder), name)
    if in_repository(folder) and in_repository(tree):
        its, ours = workspace_of(folder), workspace_of(tree)
        same = its.root == ours.root or (its.remote and its.remote == ours.remote)
        return os.path.relpath(real, its.tree) if same else ""
    if real.startswith(f"{tree}/"):
        return os.path.relpath(real, tree)
    if os.path.exists(path):
        return ""
    parts = path.split("/")
    endings = ("/".join(parts[at:]) for at in range(1, len(parts)))
    return next((ending for ending in endings if os.path.isfile(os.path.join(tree, ending))), path)
