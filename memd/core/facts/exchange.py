"""The exchange: a message of the person's, with what happened just before and after it."""

from collections.abc import Sequence
from typing import NamedTuple

from memd.core.model import ACTION, PEOPLE, Message

AROUND = 12  # messages on each side
EARLIER = 200  # of the person's messages in other sessions
OPENING = 600  # characters that are read of each of those, and of a neighbour


class Exchange(NamedTuple):
    """A person's message in its situation."""

    message: Message
    before: Sequence[Message] = ()  # in their order, and only since the person last spoke
    after: Sequence[Message] = ()  # until they speak again
    interrupted: bool = False  # the turn before it
    earlier: Sequence[frozenset[str]] = ()  # the terms of what they said in earlier sessions

    @property
    def is_with_an_agent(self) -> bool:
        return bool(self.message.agent) or any(one.role in ("assistant", ACTION) for one in (*self.before, *self.after))

    @property
    def answer(self) -> str:
        return next((one.text for one in self.after if one.role == "assistant"), "")

    @property
    def stopped(self) -> Message | None:
        """The action that the person refused or cut short, if that is what they answer."""
        return next((one for one in self.before[:-3:-1] if one.outcome in ("refused", "interrupted")), None)


def until_a_person_speaks(messages: Sequence[Message]) -> Sequence[Message]:
    return messages[: next((at for at, one in enumerate(messages) if one.role in PEOPLE), None)]
