"""Pausing the recording of sessions, and the adding of memory to them."""

from typing import Annotated

from memd.api.base import Label, Params, Result, means


class Pause(Params, frozen=True, kw_only=True):
    """The parameters of `pause`."""

    duration: Annotated[Label | float | None, means("Seconds, or a span such as `90m`; without it, until `resume`")] = (
        None
    )


class PauseState(Result):
    """The result of `pause` and `resume`."""

    paused: bool
    paused_until: Annotated[float | None, means("Absent if it lasts until `resume`")] = None
