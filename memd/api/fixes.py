"""The fix for an error that has come back."""

from typing import Annotated

from memd.api.base import Label, Result, means
from memd.api.conversation import ForAgent


class CommandFailed(ForAgent, frozen=True, kw_only=True):
    """The parameters of `command_failed`."""

    command: str
    output: Annotated[str, means("What the command printed")]
    agent: Annotated[Label | None, means("The agent whose tool result `output` is, if it is not the bare text")] = None


class EarlierFix(Result):
    """The result of `command_failed`."""

    context: Annotated[str, means("The text to inject, or empty")]
    id: Annotated[str, means("Of the earlier command that failed in this way")] = ""
