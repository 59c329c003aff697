"""A turn, as `get` returns it."""

from typing import Annotated

from memd.api.base import Id, Namespace, Params, Result, means


class Fix(Result):
    """What was done between a failed command and its next success."""

    passed: Annotated[str, means("The id of the run that passed")]
    files: Annotated[list[str], means("Edited in between")]
    commands: Annotated[list[str], means("That passed in between")]


class Command(Result):
    """A command, with what came of it."""

    id: str
    command: str
    outcome: Annotated[str, means("`passed`, `failed`, `refused` or `interrupted`; absent if it isn't known")] = ""
    error: Annotated[str, means("The telling lines of a failure's output")] = ""
    signature: Annotated[str, means("The same for errors that differ only in paths, numbers, ids and times")] = ""
    fix: Fix | None = None


class Commit(Result):
    """A commit that a command made."""

    message: str
    hash: str = ""


class Remark(Result):
    """Something said during a turn, besides its request, plan and final reply."""

    id: str
    role: str
    part: str
    text: str


class Turn(Result, kw_only=True):
    """A request with what came of it."""

    id: Annotated[str, means("Of the message that opened it")]
    request: str = ""
    reply: Annotated[str, means("The final reply")] = ""
    plan: Annotated[str, means("The plan that the person approved")] = ""
    remarks: Annotated[tuple[Remark, ...], means("All else that was said, in order")] = ()
    files: Annotated[tuple[str, ...], means("Those edited")] = ()
    commands: tuple[Command, ...] = ()
    commits: tuple[Commit, ...] = ()
    branch: str = ""
    interrupted: bool = False
    rewound: bool = False


class MarkOutdated(Params, frozen=True, kw_only=True):
    """The parameters of `mark_outdated`."""

    id: Annotated[Id, means("The id of any message or fact of the turn")]
    undo: Annotated[bool, means("Take the mark back")] = False
    namespace: Namespace = None


class MarkedOutdated(Result):
    """The result of `mark_outdated`."""

    turn: str
    outdated: bool
