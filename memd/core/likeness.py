"""Whether two texts say the same thing, or can't both be true. When in doubt, neither."""

import re
from difflib import SequenceMatcher

from memd.core.common_words import COMMON_TERMS
from memd.core.terms import terms

Wording = tuple[str, ...]

_TOKEN = re.compile(r"-*\.?\w+(?:[.'/-]\w+)*[+#]*|[<>=!*%&|$@+]+")
_FILLERS = frozenset({"a", "an", "the", "we", "our", "that", "please", "now", "currently", "do", "does"})
_NEGATIONS = frozenset({"not", "no", "never", "without", "cannot", "longer", "anymore"})
_QUALIFIERS = frozenset({"only", "except", "unless", "if", "when", "until", "but", "instead"})
# A word after one of these is a value of the subject before it. After "for" or "in" it names another case.
_VALUE_CUES = frozenset(
    {
        "is",
        "are",
        "use",
        "on",
        "to",
        "at",
        "with",
        "=",
        "prefer",
        "port",
        "version",
        "chose",
        "picked",
        "every",
        "after",
    }
)
_OPPOSITES = ({"always", "never"}, {"on", "off"}, {"enabled", "disabled"}, {"true", "false"}, {"before", "after"})
_NEARLY_ALL = 0.85
_LONGEST_CLAIM = 40  # words; a longer note says too many things to compare this way


def wording_of(text: str) -> Wording:
    """Its words and signs in order, without case, plurals and fillers."""
    spelled_out = re.sub(r"n['’]t\b", " not", text)
    tokens = (token if token.startswith("-") else token.casefold() for token in _TOKEN.findall(spelled_out))
    found = tuple(_singular(token) for token in tokens if token not in _FILLERS)
    return found or (text,)


def nearly_the_same(one: Wording, other: Wording) -> bool:
    """The same words in the same order, but for a few plain ones that one of them adds."""
    if len(one) > len(other):
        one, other = other, one
    if len(one) < _NEARLY_ALL * len(other):
        return False
    at = 0
    for word in other:
        if at < len(one) and word == one[at]:
            at += 1
        elif not word.isalpha() or word in _NEGATIONS or word in _QUALIFIERS:
            return False
    return at == len(one)


def may_contradict(one: Wording, other: Wording) -> bool:
    """The same statement about the same subject, with one value changed or turned around."""
    if max(len(one), len(other)) > _LONGEST_CLAIM:
        return False
    changes = [step for step in SequenceMatcher(None, one, other, autojunk=False).get_opcodes() if step[0] != "equal"]
    if len(changes) != 1:
        return False
    _, start, end, other_start, other_end = changes[0]
    old, new, shared = set(one[start:end]), set(other[other_start:other_end]), one[:start] + one[end:]
    if COMMON_TERMS.issuperset(terms(" ".join(shared))):
        return False  # no subject in common
    if old | new in _OPPOSITES or (not (old and new) and old | new <= _NEGATIONS):
        return True
    return 0 < len(old) <= 2 and 0 < len(new) <= 2 and start > 0 and one[start - 1] in _VALUE_CUES


def _singular(word: str) -> str:
    return word[:-1] if len(word) > 3 and word.isalpha() and word.endswith("s") and word[-2] not in "siu" else word
