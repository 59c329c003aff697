"""Taking part in a live session."""

from typing import Annotated

from msgspec import Meta

from memd.api.base import Cwd, Params, ProjectName, Result, Session, about
from memd.api.records import Hit


class AutoRecall(Params, frozen=True, kw_only=True):
    session: Session
    prompt: str
    cwd: Cwd = None
    project: ProjectName = None
    dry_run: Annotated[bool, about("Change no state")] = False
    max_chars: Annotated[Annotated[int, Meta(ge=400, le=1 << 30)] | None, about("The agent's own cap")] = None
    timeout: Annotated[
        Annotated[float, Meta(ge=0, le=3600)] | None,
        about("Seconds that the caller will wait; a later answer is empty and counts as not delivered"),
    ] = None


class AutoRecalled(Result, kw_only=True):
    context: Annotated[str, about("The text to inject, or empty")]
    hits: list[Hit]
    reason: Annotated[str, about("Why something was or wasn't surfaced")]
