"""Tests of whether two texts say the same thing, or can't both be true. When in doubt, neither."""

import re
from difflib import SequenceMatcher

from memd.core.text.common_words import COMMON_TERMS
from memd.core.text.terms import terms

Wording = tuple[str, ...]

_TOKEN = re.compile(r"""-*\.?\w+(?:[.'/-]\w+)*[+#]*|[^\w\s.,;:?'"`()\[\]{}#/\-\u2010-\u2027]+""")
_QUOTED_OR_WORD = re.compile(r'(?:`[^`]*`|"[^"]*"|\S)+')
_NAME_OR_FIRST_WORD = re.compile(r"[^\W\d_]{2,}[,;:.]?")
_POLITE = frozenset({"the", "we", "our", "please", "currently"})
_CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not"}
_FILLERS = frozenset({"a", "an", "the", "we", "our", "that", "please", "now", "currently", "do", "does"})
_NEGATIONS = frozenset({"not", "no", "never", "without", "longer", "anymore"})
_QUALIFIERS = frozenset({"only", "except", "unless", "if", "when", "until", "but", "instead"})
# A word after one of these is a value of the subject before it. After "for" or "in" it names another case.
_PREPOSITIONS = frozenset({"on", "to", "at", "with", "after"})
_VALUE_CUES = _PREPOSITIONS | {"is", "are", "use", "=", "prefer", "port", "version", "chose", "picked", "every"}
_UNITS = frozenset({"second", "minute", "hour", "day", "week", "time", "space", "character", "ms", "kb", "mb", "gb"})
_VERBS = frozenset({"is", "are", "was", "were", "has", "have"})  # what comes before one is the subject
# Two statements that differ in one of these are about two cases, and both may hold.
_ENVIRONMENTS = frozenset({"production", "prod", "staging", "dev", "development", "test", "qa", "ci", "sandbox"})
_CASES = _ENVIRONMENTS | {"linux", "macos", "window", "ios", "android", "mobile", "desktop"}
_OPPOSITES = ({"always", "never"}, {"on", "off"}, {"enabled", "disabled"}, {"true", "false"}, {"before", "after"})
_NEARLY_ALL = 0.85
_LONGEST_CLAIM = 40  # words; a longer note says too many things to compare this way


def statement_of(text: str) -> Wording:
    """A text's normal form, for finding duplicates.

    Equal only for texts of which either can be dropped. Every sign, plural, number and quoted passage counts.
    """
    if "\n" in text:  # indentation and line breaks may be code's
        return ("\n", *(line.rstrip() for line in text.split("\n") if line.strip()))
    found: list[str] = []
    for word in _QUOTED_OR_WORD.findall(re.sub(r"(?<=[\w`\")])\.$", "", text)):
        is_unit = bool(found) and found[-1][-1].isdigit()
        if _NAME_OR_FIRST_WORD.fullmatch(word) and word[0].isupper() and not word.isupper() and not is_unit:
            word = word.lower()
        found += _spelled_out(word).split() if re.fullmatch(r"\w+n['’]t|cannot", word) else [word]
    return tuple(word for word in found if word not in _POLITE) or (text,)


def wording_of(text: str) -> Wording:
    """Its words and signs in order, without case, plurals and fillers."""
    spelled_out = re.sub(r"(?i)\b(?:\w+n['’]t|cannot)\b", lambda found: _spelled_out(found[0]), text)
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
    if not (0 < len(old) <= 2 and 0 < len(new) <= 2 and start > 0) or (old & _CASES and new & _CASES):
        return False
    return _is_value(one[:start], old | new, one[end] if end < len(one) else "")


def _is_value(before: Wording, changed: set[str], following: str) -> bool:
    if following in _VERBS:
        return False
    if following in _UNITS and all(word[0].isdigit() for word in changed):
        return True
    if before[-1] in _PREPOSITIONS and any(word[0].isdigit() for word in before):
        return False  # the value came earlier, as in "the limit is 30 on uploads"
    return before[-1] in _VALUE_CUES


def _spelled_out(contraction: str) -> str:
    word = contraction.lower().replace("’", "'")
    return _CONTRACTIONS.get(word) or f"{word[:-3]} not"


def _singular(word: str) -> str:
    plural = len(word) > 3 and word.isalpha() and word.endswith("s") and word[-2] not in "siu"
    return word[:-1] if plural and word not in ("always", "https") else word
