"""Use, fading, and taking memory in and out."""

from typing import Annotated

from msgspec import Meta

from memd.api.base import Cwd, Label, Labels, Namespace, Params, PathText, ProjectName, Result, Session, means
from memd.api.records import Problem, Record


class Observe(Params, frozen=True, kw_only=True):
    """The parameters of `observe_memory_usage`."""

    memory_ids: Annotated[Labels, means("Records that were used together")] = ()
    context_tags: Annotated[Labels, means("What they were used for")] = ()
    tag: Annotated[Label | None, means("Also reinforce every note with this tag")] = None
    undo: Annotated[bool, means("Take back the last such call for `memory_ids`, if nothing has used them since")] = (
        False
    )
    project: ProjectName = None
    cwd: Cwd = None
    namespace: Namespace = None


class Reinforced(Result):
    """A record after it was reinforced."""

    id: str
    strength: float
    use_count: int
    review_priority: float
    cross_domain: bool


class Observed(Result):
    """The result of `observe_memory_usage`."""

    reinforced: list[Reinforced]
    not_found: list[str]


class Review(Params, frozen=True, kw_only=True):
    """The parameters of `review`."""

    limit: Annotated[int, Meta(ge=1, le=1000)] = 20
    project: ProjectName = None
    namespace: Namespace = None


class Fading(Record, kw_only=True):
    """A note that is about to fade."""

    review_priority: Annotated[float, means("1 at strength 0.2, where a use does most good")]
    days_left: Annotated[float, means("Until it is under the GC threshold")]


class Reviewed(Result):
    """The result of `review`."""

    notes: Annotated[list[Fading], means("The weakest first")]


class Gc(Params, frozen=True, kw_only=True):
    """The parameters of `gc`."""

    dry_run: Annotated[bool, means("Only return the plan")] = False
    namespace: Namespace = None


class Retired(Result):
    """A note that GC takes out of recall."""

    id: str
    title: str
    strength: float
    action: Annotated[str, means("`archive` moves its file; `dormant` leaves a file that memd didn't write")]


class Collected(Result):
    """The result of `gc`."""

    dry_run: bool
    notes: Annotated[list[Retired], means("What is, or would be, taken out of circulation")]
    waiting: Annotated[int, means("Notes under the threshold that haven't been so for long enough")]


class Summarize(Params, frozen=True, kw_only=True):
    """The parameters of `summarize`."""

    project: Annotated[PathText | None, means("Left out, the project with the oldest note")] = None
    tag: Annotated[Label | None, means("Only notes with this tag")] = None
    namespace: Namespace = None


class Summarized(Result):
    """The result of `summarize`."""

    status: Annotated[str, means("`summarized`, or `nothing_to_summarize`")]
    entries_removed: int
    summary_id: str = ""


class Restore(Params, frozen=True, kw_only=True):
    """The parameters of `restore`."""

    id: Annotated[Label | None, means("An archived, replaced or deleted note, an archived message, or a summary")] = (
        None
    )
    session: Annotated[Session | None, means("Every archived message of this session")] = None
    project: Annotated[PathText | None, means("Every archived record of this project")] = None
    undo: Annotated[bool, means("Take back the last restoring of the note `id`, if nothing has changed since")] = False
    namespace: Namespace = None


class Restored(Result):
    """The result of `restore`."""

    ids: Annotated[list[str], means("The records that are back; with `undo`, those that it changed")]
    contested_by: Annotated[tuple[str, ...], means("The notes that dispute it, such as the one that replaced it")] = ()


class Transfer(Params, frozen=True, kw_only=True):
    """The parameters of `export` and `import`."""

    path: Annotated[PathText, means("An absolute path")]
    project: Annotated[PathText | None, means("Export only this project, or import another tool's notes into it")] = (
        None
    )
    namespace: Namespace = None


class Exported(Result):
    """The result of `export`."""

    notes: int
    messages: int


class Imported(Result):
    """The result of `import`."""

    notes: int
    messages: int
    known: Annotated[int, means("Records that were here already, or were purged")]
    problems: list[Problem]


class UpkeepDone(Result):
    """The result of `upkeep`."""

    problems: Annotated[list[Problem], means("The jobs that failed")]
