"""The turn: a request with what came of it, put together from the messages that carry its id."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memd.core.history.actions import target_of
from memd.core.history.failures import command_key
from memd.core.model import Message
from memd.core.text.formatting import title_of

_SUBSTANTIAL = 300  # characters of a reply


class Turn(NamedTuple):
    """The messages of one turn, in the order in which they happened."""

    id: str
    messages: Sequence[Message]

    def parts(self, *names: str) -> list[Message]:
        return [message for message in self.messages if message.part in names]

    @property
    def began(self) -> float:
        return self.messages[0].time

    @property
    def request(self) -> Message | None:
        return next(iter(self.parts("request")), None)

    @property
    def reply(self) -> Message | None:
        """The final reply. A short word after it, such as to a late notification, doesn't take its place."""
        replies = self.parts("reply")
        enough = min(_SUBSTANTIAL, max((len(reply.text) for reply in replies), default=0) / 4)
        return next((reply for reply in reversed(replies) if len(reply.text) >= enough), None)

    @property
    def plan(self) -> Message | None:
        return next(reversed(self.parts("plan")), None)

    @property
    def files(self) -> list[str]:
        return files_edited(self.messages)

    @property
    def branch(self) -> str:
        return next((message.branch for message in reversed(self.messages) if message.branch), "")

    @property
    def interrupted(self) -> bool:
        return any(message.id == self.id and message.outcome == "interrupted" for message in self.messages)


def files_edited(messages: Iterable[Message]) -> list[str]:
    edits = (message for message in messages if message.part == "edit" and message.outcome in ("", "passed"))
    return list(dict.fromkeys(map(target_of, edits)))


def fix_of(failure: Message, later: Sequence[Message]) -> tuple[Sequence[Message], Message] | None:
    """What was done between a failed command and its next success, and that success."""
    key = command_key(target_of(failure))
    for at, action in enumerate(later):
        if action.part == "command" and action.outcome == "passed" and command_key(target_of(action)) == key:
            return later[:at], action
    return None


def title_from(requests: Sequence[Message]) -> str:
    """A title for a session that has none: its first request that is a slash command or more than a greeting."""
    real = (request for request in requests if len(request.text) > 12 or request.text.startswith("/"))
    return title_of(first.text) if (first := next(real, None) or next(iter(requests), None)) else ""
