"""Detection of the known people that a prompt names."""

import re
from collections.abc import Collection

from memd.core.text.terms import fold

# First names that count only with a capital, inside a sentence: "mark the test" and "Will it build?" name nobody.
_ALSO_WORDS = frozenset(
    """ada april art august bill chase dart dawn drew earl faith frank gene grace grant guy hope jack jan joy julia june
    kit lane mark max may min miles nick page pat ray rich rob rose ruby said sue tom will""".split()  # noqa: SIM905
)


def people_named(prompt: str, names: Collection[str]) -> list[str]:
    """Those of `names` that the prompt mentions.

    `names` are as `name_key` gives them. A whole name rules out others of the same first name.
    """
    text = " ".join(fold(prompt).split()) if names else ""
    lowered = text.casefold()
    firsts = {name: first for name in names if (first := name.partition(" ")[0]) in lowered}
    whole = [name for name, first in firsts.items() if name != first and _has(lowered, re.escape(name))]
    taken = {firsts[name] for name in whole}
    return whole + [name for name, first in firsts.items() if first not in taken and _by_first_name(text, first)]


def _by_first_name(text: str, first: str) -> bool:
    if first in _ALSO_WORDS:
        name = first.capitalize()
        return _has(text, rf"(?<=[\w,] ){name}|{name}(?=['’,:]| (?:is|was|has|says|wants|\w+ed|said)\b)|@(?i:{name})")
    return _has(text.casefold(), re.escape(first))


def _has(text: str, pattern: str) -> bool:
    """Whether `pattern` stands as a word of its own, and not as a piece of a path or an identifier."""
    return bool(re.search(rf"(?<![A-Za-z0-9_/.-])(?:{pattern})(?![A-Za-z0-9_/]|[.-][A-Za-z0-9])", text))
