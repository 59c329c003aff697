"""Put a person's stored messages back in their situations."""

from collections.abc import Iterable, Iterator, Sequence

from memd.core.facts.exchange import Exchange, until_a_person_speaks
from memd.core.model import PEOPLE, Message
from memd.core.text.terms import terms
from memd.state.viewer import Viewer


def exchanges_of(viewer: Viewer, messages: Iterable[Message]) -> Iterator[Exchange]:
    earlier: dict[str, list[frozenset[str]]] = {}
    for message in messages:
        if (exchange := exchange_of(viewer, message)).is_with_an_agent and message.session not in earlier:
            earlier[message.session] = [frozenset(terms(text)) for text in viewer.said_earlier(message)]
        yield exchange._replace(earlier=earlier.get(message.session, ()))


def exchange_of(viewer: Viewer, message: Message) -> Exchange:
    """The exchange within its own session."""
    before, after = viewer.beside(message, after=False), viewer.beside(message, after=True)
    opener = viewer.find(before[0].turn) if before and before[0].turn != message.turn else None
    interrupted = isinstance(opener, Message) and opener.outcome == "interrupted"
    return Exchange(message, until_a_person_speaks(before)[::-1], until_a_person_speaks(after), interrupted)


def answered_by(viewer: Viewer, batch: Sequence[Message]) -> list[Message]:
    """The person's messages from before a batch, whose exchanges go on in it."""
    firsts = {message.session: message for message in reversed(batch)}.values()
    nearest = (
        next((one.id for one in viewer.beside(first, after=False) if one.role in PEOPLE), "")
        for first in firsts
        if first.role not in PEOPLE
    )
    return [one for one in viewer.records(filter(None, nearest)).values() if isinstance(one, Message)]
