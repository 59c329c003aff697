"""Fit a block into one size limit.

Each part has forms, from long to short. Parts shrink in the order of their `keep`, lowest first;
if the shortest forms are still too much, parts are left out in that order, and named.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from memd.core.cleaning import BLOCK_TAG
from memd.core.session import Handed


class Form(NamedTuple):
    text: str
    hands: tuple[Handed, ...] = ()


class Part(NamedTuple):
    name: str
    keep: int
    forms: Sequence[Form]


class Limit(NamedTuple):
    chars: int
    utf8_bytes: int = 1 << 30

    def allows(self, text: str) -> bool:
        # Agents written in JavaScript count a character outside the basic plane as two.
        return len(text.encode("utf-16-le")) <= 2 * self.chars and len(text.encode()) <= self.utf8_bytes


class Block(NamedTuple):
    text: str = ""
    hands: tuple[Handed, ...] = ()
    kept: tuple[str, ...] = ()  # the names of the parts that are in


def fit(heading: str, parts: Sequence[Part], limit: Limit) -> Block:
    chosen = dict.fromkeys(range(len(parts)), 0)
    left_out: Counter[str] = Counter()

    def text() -> str:
        lines = [heading, *(parts[at].forms[form].text for at, form in chosen.items())]
        if left_out:
            names = (name if count == 1 else f"{count} {name}s" for name, count in left_out.items())
            lines.append(f"Left out for space: {', '.join(names)}.")
        return "\n".join([f"<{BLOCK_TAG}>", *lines, f"</{BLOCK_TAG}>"])

    # Of equals, the later part gives way first.
    giving_way = sorted(chosen, key=lambda at: (parts[at].keep, -at))
    for at in giving_way:
        while chosen[at] + 1 < len(parts[at].forms) and not limit.allows(text()):
            chosen[at] += 1
    for at in giving_way:
        if limit.allows(text()):
            break
        del chosen[at]
        left_out[parts[at].name] += 1
    if not parts or not limit.allows(text()):
        return Block()
    hands = tuple(handed for at, form in chosen.items() for handed in parts[at].forms[form].hands)
    return Block(text(), hands, tuple(parts[at].name for at in chosen))
