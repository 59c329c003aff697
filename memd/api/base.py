"""What the methods' parameters and results share."""

from typing import Annotated

from msgspec import Meta, Struct

from memd.core.kinds import Kind

LONGEST_TEXT = 1_000_000  # characters in a note


def means(description: str) -> Meta:
    return Meta(description=description)


class Params(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A method's parameters. Unknown fields are refused, or a misspelt option would silently take its default."""


class Result(Struct, kw_only=True, omit_defaults=True):
    """A method's result. A field with a default is left out when it has that value."""


Label = Annotated[str, Meta(max_length=200)]
Labels = Annotated[tuple[Label, ...], Meta(max_length=200)]
Time = Annotated[float, Meta(ge=0, le=1e11)]
Id = Annotated[str, Meta(min_length=1, max_length=200), means("A record's id")]
Session = Annotated[str, Meta(min_length=1, max_length=200), means("The agent's id for the session")]
Reader = Annotated[Session | None, means("The session that is reading: what it gets counts as delivered")]
Namespace = Annotated[Label | None, means("A separate store; left out, the user's own")]
PathText = Annotated[str, Meta(max_length=4096)]
ProjectName = Annotated[PathText | None, means("A project's key, plain name or absolute folder")]
Cwd = Annotated[PathText | None, means("A folder inside the project, when `project` isn't given")]


class Nothing(Params, frozen=True):
    """The parameters of a method that takes none."""


class Filters(Params, frozen=True, kw_only=True):
    """Which records a search or a list is to cover."""

    kind: Annotated[Kind | tuple[Kind, ...] | None, means("Only this kind of record, or these")] = None
    tags: Annotated[Labels, means("Only notes with all of these tags")] = ()
    since: Annotated[Time | None, means("Only records from this time on")] = None
    until: Annotated[Time | None, means("Only records before this time")] = None
    archived: Annotated[bool, means("Archived records instead of live ones")] = False
    namespace: Namespace = None

    @property
    def kinds(self) -> tuple[Kind, ...]:
        return (self.kind,) if isinstance(self.kind, str) else self.kind or ()
