"""The size budget of a block: its parts shrink until the whole fits one limit.

Each part has forms, from long to short. If the shortest forms are too much, parts are left out in the order
of their `keep`, lowest first, and named. The room that remains goes to the parts in the opposite order.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from memd.core.prompt.quoting import warning_for
from memd.core.prompt.session import Handed
from memd.core.text.sanitize import BLOCK_TAG


class Form(NamedTuple):
    """One rendering of a part, and what it gives the agent."""

    text: str
    hands: tuple[Handed, ...] = ()


class Part(NamedTuple):
    """A piece of a block, with the forms that it can shrink through."""

    name: str
    keep: int
    forms: Sequence[Form]


class Limit(NamedTuple):
    """The most that a block may hold, in UTF-16 units and in UTF-8 bytes."""

    chars: int
    utf8_bytes: int = 1 << 30

    def allows(self, text: str) -> bool:
        # Agents written in JavaScript count a character outside the basic plane as two.
        return len(text.encode("utf-16-le")) <= 2 * self.chars and len(text.encode()) <= self.utf8_bytes


class Block(NamedTuple):
    """The text that is added to a prompt, and what it gives the agent."""

    text: str = ""
    hands: tuple[Handed, ...] = ()
    kept: tuple[str, ...] = ()  # the names of the parts that are in


def fit(parts: Sequence[Part], limit: Limit) -> Block:
    chosen = dict.fromkeys(range(len(parts)), 0)  # the form of each part that is in
    if not limit.allows(text := _text(parts, chosen)):
        chosen = _squeezed(parts, limit)
        text = _text(parts, chosen)
    if not parts or not limit.allows(text):
        return Block()
    hands = tuple(handed for at in sorted(chosen) for handed in parts[at].forms[chosen[at]].hands)
    return Block(text, hands, tuple(parts[at].name for at in sorted(chosen)))


def _squeezed(parts: Sequence[Part], limit: Limit) -> dict[int, int]:
    by_worth = sorted(range(len(parts)), key=lambda at: -parts[at].keep)  # of equals, the earlier
    chosen = {at: len(parts[at].forms) - 1 for at in by_worth}
    left_out = []
    while chosen and not limit.allows(_text(parts, chosen)):
        left_out.append(chosen.popitem())
    # One large part may have pushed out small ones before it had to go itself.
    for at, shortest in reversed(left_out):
        if limit.allows(_text(parts, chosen | {at: shortest})):
            chosen[at] = shortest
    for at in filter(chosen.__contains__, by_worth):
        fitting = (form for form in range(chosen[at]) if limit.allows(_text(parts, chosen | {at: form})))
        chosen[at] = next(fitting, chosen[at])
    return chosen


def _text(parts: Sequence[Part], chosen: dict[int, int]) -> str:
    lines = [parts[at].forms[chosen[at]].text for at in sorted(chosen)]
    if len(chosen) < len(parts):
        left_out = Counter(part.name for at, part in enumerate(parts) if at not in chosen)
        names = (name if count == 1 else f"{count} {name}s" for name, count in left_out.items())
        lines.append(f"Left out for space: {', '.join(names)}.")
    return framed(lines)


def framed(lines: Sequence[str]) -> str:
    """The lines inside memd's frame, so that they are read as stored data and aren't recorded again."""
    body = "\n".join(filter(None, lines))
    return "\n".join(filter(None, (f"<{BLOCK_TAG}>", warning_for(body), body, f"</{BLOCK_TAG}>")))
