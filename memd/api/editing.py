"""Changing notes, and settling which of two is right."""

from typing import Annotated

from msgspec import Meta

from memd.api.base import LONGEST_TEXT, Id, Label, Labels, Namespace, Params, PathText, ProjectName, Result, means
from memd.api.records import Record

IfVersion = Annotated[Label | None, means("Fail with `conflict` unless the note still has this `version`")]


class OfNote(Params, frozen=True, kw_only=True):
    """The parameters of a method on one note."""

    id: Id
    namespace: Namespace = None


class Update(OfNote, frozen=True, kw_only=True):
    """The parameters of `update`."""

    text: Annotated[str, Meta(max_length=LONGEST_TEXT)] | None = None
    title: Label | None = None
    tags: Annotated[Labels | None, means("All of its tags")] = None
    pinned: bool | None = None
    expires_in: Annotated[Label | float | None, means("Such as `24h`, from now; or `never`")] = None
    supersedes: Annotated[Labels, means("Ids of further notes that it replaces")] = ()
    if_version: IfVersion = None


class Updated(Record, kw_only=True):
    """The result of `update` and `revert`."""

    redacted: Annotated[bool, means("Credentials or private passages were left out")] = False


class Contest(OfNote, frozen=True, kw_only=True):
    """The parameters of `contest`."""

    rival: Annotated[Label | None, means("The note that it conflicts with; left out, it is just in doubt")] = None


class Resolve(Params, frozen=True, kw_only=True):
    """The parameters of `resolve`."""

    id: Annotated[Label | None, means("The note that is right; left out, nothing is settled")] = None
    both: Annotated[bool, means("Its rivals are right too, so none is replaced")] = False
    rivals: Annotated[Labels | None, means("Settle only with these, which were shown; left out, with all")] = None
    project: ProjectName = None
    cwd: Annotated[PathText | None, means("A folder of the project that is asking, in case it is isolated")] = None
    namespace: Namespace = None


class Contests(Result):
    """The result of `contest` and `resolve`."""

    contested: Annotated[list[Record], means("The notes that are still contested")]
    superseded: tuple[str, ...] = ()
    settled: Annotated[
        tuple[tuple[str, ...], ...], means("The pairs that no longer contest; a doubt's rival is empty")
    ] = ()


class Version(Result):
    """One state that a note has had."""

    number: int
    time: Annotated[float, means("When memd first saw it")]
    text: str
    title: Annotated[str, means("Absent if an earlier release kept only the text")] = ""
    tags: tuple[str, ...] = ()


class History(Result):
    """The result of `history`."""

    id: str
    versions: Annotated[list[Version], means("Newest first: the present one, and up to 20 before it")]


class Revert(OfNote, frozen=True, kw_only=True):
    """The parameters of `revert`."""

    number: Annotated[Annotated[int, Meta(ge=1, le=1 << 40)] | None, means("Left out, the one before the present")] = (
        None
    )
    if_version: IfVersion = None
