"""A turn, as `get` returns it."""

from typing import Annotated

from msgspec import Meta

from memd.api.base import Id, Namespace, Params, ProjectName, Result, Session, means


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


class Turns(Params, frozen=True, kw_only=True):
    """The parameters of `turns`."""

    id: Session
    project: ProjectName = None
    limit: Annotated[int, Meta(ge=1, le=200), means("Turns on a page")] = 20
    offset: Annotated[int, Meta(ge=0, le=10_000_000), means("The page that holds this turn, or the last")] = 0
    at: Annotated[Id | None, means("Instead, the page that holds this message")] = None
    namespace: Namespace = None


class Undone(Result):
    """An edit, or a call of another tool, that wasn't carried out."""

    part: Annotated[str, means("`edit` or `tool`")]
    target: str
    outcome: Annotated[str, means("`failed`, `refused` or `interrupted`")]


class SessionTurn(Turn, kw_only=True):
    """A turn in its session."""

    time: float
    speaker: Annotated[str, means("Who asked, if the session names them")] = ""
    outdated: bool = False
    undone: tuple[Undone, ...] = ()


class TurnPage(Result, kw_only=True):
    """The result of `turns`."""

    turns: Annotated[list[SessionTurn], means("Oldest first, with the rewound and outdated ones")]
    offset: int
    total: int
    at: Annotated[str, means("The turn of the message that was asked for")] = ""
    title: str = ""
    project: str = ""
    agent: str = ""
    todos: Annotated[tuple[str, ...], means("The agent's to-dos that are still open")] = ()


class MarkOutdated(Params, frozen=True, kw_only=True):
    """The parameters of `mark_outdated`."""

    id: Annotated[Id, means("The id of any message or fact of the turn")]
    undo: Annotated[bool, means("Take the mark back")] = False
    namespace: Namespace = None


class MarkedOutdated(Result):
    """The result of `mark_outdated`."""

    turn: str
    outdated: bool
