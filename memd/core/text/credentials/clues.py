"""A search for many literal clues in one pass over a text, so that only the rules that could match are run."""

from collections.abc import Iterable
from typing import Generic, TypeVar

from ahocorasick_rs import BytesAhoCorasick

_WINDOW = 65_536  # characters; the matches in one are all held at once

Rule = TypeVar("Rule")


class RulesByClue(Generic[Rule]):
    """Rules, each with a string that a text must hold for it to apply."""

    def __init__(self, rules: Iterable[tuple[str, Rule]]) -> None:
        clues, self._rules = zip(*rules, strict=True)
        self._search = BytesAhoCorasick([clue.encode() for clue in clues]).find_matches_as_indexes
        self._reach = _WINDOW + max(map(len, clues))

    def for_text(self, text: str) -> list[Rule]:
        found = set()
        for at in range(0, len(text), _WINDOW):
            window = text[at : at + self._reach].encode(errors="replace")
            for number, _, _ in self._search(window, overlapping=True):
                found.add(number)
        return [self._rules[number] for number in sorted(found)] if found else []
