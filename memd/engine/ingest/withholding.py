"""Which of a transcript's messages were said during a pause.

They get the tombstones of purged ones. So no later reading stores them, nor a title or summary that may quote them.
"""

from collections.abc import Callable, Iterable, Mapping

from memd.core.model import Message
from memd.core.pauses import Pauses
from memd.store import erasure

_DOUBT = {"cursor": 59.0}  # seconds; it dates a request by its minute


def marks_for(
    read: Iterable[Message],
    pauses: Pauses,
    tombstones: Mapping[str, float],
    is_stored: Callable[[str], object],
    *,
    grew_in_pause: bool,
) -> dict[str, float]:
    """The new tombstones for these messages of one file, which are in the order in which they were said."""
    marks: dict[str, float] = {}
    for message in read:
        turn = erasure.mark("paused turn", message.turn)  # a reply that comes after the pause still repeats its request
        in_pause = grew_in_pause or pauses.cover(message.time, _DOUBT.get(message.agent, 0.0))
        said_meanwhile = in_pause or turn in marks or turn in tombstones
        if said_meanwhile and not is_stored(message.id):
            marks[erasure.mark("record", message.id)] = erasure.FOR_EVER
            if message.turn == message.id:
                marks[turn] = erasure.FOR_EVER
    return marks
