"""The history of the work: sessions with their turns, and the turns that changed a file."""

from typing import Annotated

from msgspec import Meta

from memd.api.base import Cwd, Namespace, Params, PathText, ProjectName, Reader, Result, Session, Time, means


class Sessions(Params, frozen=True, kw_only=True):
    """The parameters of `sessions`."""

    project: ProjectName = None
    cwd: Cwd = None
    only_project: Annotated[bool, means("Leave other projects out")] = False
    id: Annotated[Session | None, means("Only this session")] = None
    since: Annotated[Time | None, means("Only turns from this time on")] = None
    until: Annotated[Time | None, means("Only turns before this time")] = None
    turns: Annotated[int, Meta(ge=0, le=1000), means("How many of each session's main turns to give")] = 0
    limit: Annotated[int, Meta(ge=1, le=1000)] = 20
    offset: Annotated[int, Meta(ge=0, le=10_000_000)] = 0
    session: Reader = None
    namespace: Namespace = None


class TurnSummary(Result, kw_only=True):
    """A turn in few words."""

    id: Annotated[str, means("`get` gives all of it")]
    time: float
    request: str = ""
    outcome: Annotated[str, means("From its final reply, plan or commit")] = ""
    files: Annotated[tuple[str, ...], means("Those edited")] = ()


class SessionSummary(Result, kw_only=True):
    """One recorded session."""

    session: str
    started: float
    ended: float
    messages: int
    project: str = ""
    agent: str = ""
    digest: Annotated[str, means("What was asked, answered and edited; made once the session is over")] = ""
    title: Annotated[str, means("The agent's own, else the first real request")] = ""
    branch: Annotated[str, means("Of its last turn")] = ""
    todos: Annotated[tuple[str, ...], means("The agent's to-dos that are still open")] = ()
    summaries: Annotated[tuple[str, ...], means("The ids of its compaction summaries")] = ()
    turns: Annotated[tuple[TurnSummary, ...], means("Its main turns in the period, oldest first")] = ()
    more_turns: Annotated[int, means("How many others it has in the period")] = 0


class SessionList(Result):
    """The result of `sessions`."""

    sessions: Annotated[list[SessionSummary], means("Newest first")]
    total: int
    latest: Annotated[float | None, means("If none matches: when the latest of any project ended")] = None


class Blame(Params, frozen=True, kw_only=True):
    """The parameters of `blame`."""

    path: Annotated[PathText, Meta(min_length=1), means("A file's path, or just its name")]
    line: Annotated[int, Meta(ge=1, le=100_000_000)] | None = None
    limit: Annotated[int, Meta(ge=1, le=200)] = 10
    project: ProjectName = None
    cwd: Cwd = None
    session: Reader = None
    namespace: Namespace = None


class Change(TurnSummary, kw_only=True):
    """A turn that changed a file."""

    session: str
    agent: str = ""
    proposal: Annotated[str, means("If the request only agrees: the turn before it, on one line")] = ""
    commit: Annotated[str, means("The hash of the commit that took the change in, if git has one")] = ""
    subject: Annotated[str, means("That commit's")] = ""
    inferred: Annotated[bool, means("No session recorded that commit; it is the file's next in time")] = False
    outdated: Annotated[bool, means("It was marked as wrong or no longer true")] = False


class Blamed(Result, kw_only=True):
    """The result of `blame`."""

    path: Annotated[str, means("Within its project")]
    changes: Annotated[list[Change], means("Newest first")]
    total: int
    notice: Annotated[str, means("What git says of the line, or why there are no changes")] = ""
