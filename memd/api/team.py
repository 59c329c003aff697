"""Notes that a team shares through its repository."""

from typing import Annotated

from memd.api.base import Cwd, Id, Label, Params, ProjectName, Result, means


class Share(Params, frozen=True, kw_only=True):
    """The parameters of `share`."""

    id: Id
    dry_run: Annotated[bool, means("Only return the file")] = False
    project: ProjectName = None
    cwd: Annotated[Cwd, means("The checkout to write to, if the record is global or its project's")] = None
    if_version: Annotated[Label | None, means("Refuse unless the file is still as a dry run returned it")] = None
    undo: Annotated[bool, means("Take back the last writing of the file, if nobody has changed it since")] = False


class Shared(Result):
    """The result of `share`."""

    path: str
    text: Annotated[str, means("The whole file")]
    version: Annotated[str, means("Changes with `path` and `text`")]
    action: Annotated[
        str, means("`created`, `updated`, `unchanged`, `deleted` or `reverted`; in a dry run, what it would be")
    ]
    dry_run: bool


class Team(Params, frozen=True, kw_only=True):
    """The parameters of `team`."""

    cwd: Annotated[Cwd, means("A folder to look at besides the known ones")] = None


class AcceptTeam(Params, frozen=True, kw_only=True):
    """The parameters of `accept_team`."""

    project: ProjectName = None
    cwd: Cwd = None
    withdraw: Annotated[bool, means("Stop following, and drop what was read")] = False


class Repository(Result):
    """A repository that offers team notes, or was accepted. It holds nothing of their text."""

    project: str
    folder: Annotated[str, means("Its `.memd` folder")]
    files: Annotated[int, means("The Markdown files there")]
    accepted: bool


class Repositories(Result):
    """The result of `team`."""

    repositories: list[Repository]
