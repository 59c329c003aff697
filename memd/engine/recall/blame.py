"""`blame`: the turns that changed a file, joined to the commits that took the changes in."""

import os
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from memd.api import history as api
from memd.api import methods
from memd.core.errors import MemdError
from memd.core.history import gists
from memd.core.history.actions import target_of
from memd.core.history.main_turns import focus_on_file
from memd.core.history.turns import Turn
from memd.core.model import DAY, Message
from memd.core.prompt.session import Depth
from memd.core.text.formatting import shorten
from memd.engine.handlers import Request, handles
from memd.engine.recall.file_history import edits_named, project_path, proposal_behind
from memd.engine.recall.sessions import summary_fields
from memd.sources.git_history import Commit, commit_of_line, commits_of
from memd.sources.workspace import in_repository
from memd.state.projects import Project
from memd.state.viewer import Viewer
from memd.store.history import Edit

_GIST = 700  # characters of a turn
_COMMITTED_WITHIN = 7 * DAY  # a later commit is likely someone else's work
_CLOCK_SLACK = 2.0  # git keeps whole seconds
_MOST_COMMITS, _MOST_NAMED = 1000, 10


class _Joined(NamedTuple):
    edit: Edit
    commit: Commit | None
    inferred: bool


@handles(methods.BLAME)
def blame(request: Request, params: api.Blame) -> api.Blamed:
    if (here := request.viewer.here) is None:
        raise MemdError("invalid_params", "`blame` needs `project` or `cwd`")
    viewer = request.viewer.only_here()
    path, edits = _file(viewer, here, params.path)
    commits = commits_of(here.root, path) if here.root and in_repository(here.root) else []
    for former in {commit.path for commit in commits} - {path}:
        renamed = min((commit.time for commit in commits if commit.path == path), default=request.now)
        edits += [edit for edit in edits_named(viewer, former).get(former, ()) if edit.time <= renamed]
    if not (edits or commits or (here.root and os.path.isfile(os.path.join(here.root, path)))):
        raise MemdError("not_found", f"{here.name} has no file {path!r}, and no recorded turn edited one")
    joined, notice = _join(viewer, edits, commits), ""
    if params.line:
        joined, notice = _of_line(request, here.root, path, params.line, joined, commits)
    if not edits:
        notice = f"{notice} No recorded turn edited this file; changes by hand or by a shell command aren't seen."
    by_turn = {one.edit.turn: one for one in joined}  # the last edit of each
    turns = viewer.turns(list(by_turn)[::-1][: params.limit], brief=True)
    request.deliver((turn.messages[0], Depth.SUMMARY) for turn in turns)
    changes = [_change(viewer, turn, by_turn[turn.id], path) for turn in turns]
    return api.Blamed(path=path, changes=changes, total=len(by_turn), notice=notice.strip())


def _file(viewer: Viewer, here: Project, given: str) -> tuple[str, list[Edit]]:
    """The path in the project that the caller means, and its edits."""
    if "\0" in given:
        raise MemdError("invalid_params", "`path` holds a null character")
    name = os.path.normpath(os.path.expanduser(given))
    beside = os.path.normpath(os.path.join(here.cwd, name))
    if here.root and os.path.isdir(beside):
        raise MemdError("invalid_params", f"{given!r} is a folder, and this needs a file")
    if here.root and (os.path.isfile(beside) or name.startswith(("/", "../"))):
        name = project_path(beside, here.root)
        if not name or os.path.isabs(name):
            raise MemdError("invalid_params", f"{given!r} is outside the project {here.name}")
    files = edits_named(viewer, name)
    if len(files) > 1:
        raise MemdError("invalid_params", f"{given!r} could be {', '.join(sorted(files)[:_MOST_NAMED])}")
    return next(iter(files.items()), (name, []))


def _join(viewer: Viewer, edits: Sequence[Edit], commits: Sequence[Commit]) -> list[_Joined]:
    """Each edit with the file's next commit that its session recorded or, failing that, the next in time."""

    @cache
    def recorded(session: str) -> list[tuple[float, Commit]]:
        made = viewer.messages(session, "commit", _MOST_COMMITS) if commits else []
        return [(message.time, commit) for message in made if (commit := _in_git(message, commits))]

    joined = []
    for edit in sorted(edits, key=lambda edit: edit.time):
        known = next((commit for time, commit in recorded(edit.session) if time >= edit.time), None)
        later = (commit for commit in commits if -_CLOCK_SLACK <= commit.time - edit.time <= _COMMITTED_WITHIN)
        commit = known or min(later, key=lambda commit: commit.time, default=None)
        joined.append(_Joined(edit, commit, commit is not None and known is None))
    return joined


def _in_git(made: Message, commits: Sequence[Commit]) -> Commit | None:
    """A recorded commit by its hash or, since a rebase changes that and a quiet commit prints none, its subject."""
    by_hash = [commit for commit in commits if made.detail and commit.hash.startswith(made.detail)]
    subject = target_of(made).partition("\n")[0]
    by_subject = (commit for commit in commits if commit.subject == subject and abs(commit.time - made.time) < DAY)
    return min(by_hash or by_subject, key=lambda commit: abs(commit.time - made.time), default=None)


def _of_line(
    request: Request, tree: str, path: str, line: int, joined: list[_Joined], commits: Sequence[Commit]
) -> tuple[list[_Joined], str]:
    """The edits behind a line, and what git says of it. Where none can be told, all of the file's."""
    whole_file = " These are the turns of the whole file." * bool(joined)
    if not commits:
        return joined, f"Git has no commit of this file, so it can't place line {line}.{whole_file}"
    try:
        commit = commit_of_line(tree, path, line)
    except MemdError as error:
        raise MemdError("invalid_params", f"git can't blame line {line}: {error.message}") from None
    if commit:
        found = [one for one in joined if one.commit and one.commit.hash == commit.hash]
        made = f"{commit.hash[:8]} by {commit.author}, {request.day(commit.time)}: {shorten(commit.subject, 120)}"
        notice = f"Line {line} is from commit {made.removesuffix('.')}."
    else:
        found = [one for one in joined if not one.commit and one.edit.time > commits[-1].time]
        notice = f"Line {line} is not committed yet."
    if found or not joined:
        return found, notice
    return joined, f"{notice} No recorded turn is tied to that.{whole_file}"


def _change(viewer: Viewer, turn: Turn, joined: _Joined, path: str) -> api.Change:
    first, commit = turn.messages[0], joined.commit
    proposal = proposal_behind(viewer, turn)
    before = gists.line(proposal, _GIST, focus_on_file(path)) if proposal else []
    return api.Change(
        **summary_fields(turn, gists.gist(turn, _GIST, focus_on_file(path))),
        session=first.session,
        agent=first.agent,
        proposal=" → ".join(said.text for said in before),
        commit=commit.hash if commit else "",
        subject=commit.subject if commit else "",
        inferred=joined.inferred,
        outdated=first.outdated,
    )
