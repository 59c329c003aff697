"""Whether a value, taken by itself, looks generated or chosen as a password."""

import math
import re
from collections import Counter

_JUDGED = 128  # characters
_LEAST_ENTROPY = 2.5  # bits a character
_LONG_PART = re.compile(r"[^-_./:,=\s\\]{8,}")
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[!@#$%^&*+?~]")
_PRONOUNCEABLE = re.compile(r"(?i:[^aeiouy\d]{0,3}(?:[aeiouy]{1,2}[^aeiouy\d]{1,3})+[aeiouy]{0,2}s?)")
_CHOSEN = re.compile(
    r"(?=.*[^\W\d_]{2})(?:(?=.*\d)(?=.*[!@#$%^&*]).{6,}|[^\W\d_]{4,}\d+|\w*[a-z][0134][a-z]\w*\d"
    r"|[A-Z][a-z]{2,}(?:[-_][A-Za-z][a-z]{2,})+\d{2,4}"
    r"|[A-Z][a-z]{2,}+(?:[-_.]?[A-Za-z][a-z]{2,}+)*+[_.]\d{2,4}"
    r"|(?!Base|Sha|Utf|Win|U?[Ii]nt|Float|Aes|Rsa|Iso|Rfc|Pkcs|Crc)[A-Z][a-z]++\d{2,}+[-.]?[a-z]+)"
)
_MIXED_CASE = re.compile(r"(?=.*[a-z])(?=.+[A-Z])[A-Za-z0-9][A-Za-z0-9!@#$%^&*]{9,30}")
_SYLLABLES = re.compile(
    r"(?i:(?:s?[bcdfgkpt][hlr]?|s[hlmnw]|[hjlmnrsvwyz]|qu)?(?:[aeiouy]{1,2}+[^aeiouyjq\d]{0,3}+)++)"
)
_PRODUCT = re.compile(
    r"(?i:(?:argon|pbkdf|oauth|base|bcrypt|scrypt|blake|chacha|python|windows|ubuntu|postgres|mysql|sqlite|node|http"
    r"|u?int|float|bytes|ipv|utf|auth|fido|ntlmv|[a-z]*(?:pass|token|secret|key|field|input|step|phase|line))_?\d{1,3})"
)
HEX = re.compile(r"(?:0x)?[0-9a-fA-F]+")
UUID = re.compile(r"(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")


def entropy(value: str) -> float:
    """Shannon entropy, in bits a character."""
    return -sum(count / len(value) * math.log2(count / len(value)) for count in Counter(value).values())


def is_random(value: str) -> bool:
    """Whether a value looks generated.

    Entropy alone takes `getUserAccount2` for random. So there must also be a stretch that keeps changing between
    cases and digits, and most of the value must not be pronounceable.
    """
    value = value[:_JUDGED]
    if not value.isascii() or not any(len(_RUN.findall(part)) >= 4 for part in _LONG_PART.findall(value)):
        return False
    if entropy(value) < _LEAST_ENTROPY:
        return False
    runs = _RUN.findall(value)
    in_words = sum(len(run) for run in runs if len(run) >= 4 and _PRONOUNCEABLE.fullmatch(run))
    if not any(map(str.isdigit, runs)):
        return len(value) >= 16 and len(runs) * 3 > len(value) and in_words * 3 < len(value)
    short_words = sum(len(run) for run in runs if len(run) >= 3 and _PRONOUNCEABLE.fullmatch(run))
    is_name = in_words * 2 >= len(value) or short_words * 3 >= len(value) * 2
    return any(map(str.isalpha, runs)) and (not is_name or bool(HEX.fullmatch(value)))


def is_chosen(value: str) -> bool:
    """Whether a value looks like a password that a person made up: a word with digits, or with symbols too."""
    return len(value) <= 64 and " " not in value and bool(_CHOSEN.fullmatch(value)) and not _PRODUCT.fullmatch(value)


def _is_scrambled(value: str) -> bool:
    """Whether a short value changes case more often than a name does. Many generated passwords have no digit."""
    if not _MIXED_CASE.fullmatch(value):
        return False
    runs = _RUN.findall(value)
    words = [run for run in runs if len(run) >= 3 and not run.isupper() and _SYLLABLES.fullmatch(run)]
    return len(runs) >= 4 and len(runs) - len(words) >= 3 and sum(map(len, words)) * 2 < len(value)


def is_secret_like(value: str) -> bool:
    """Whether a value looks like a password, and unlike a hash."""
    if is_chosen(value):
        return True
    return (is_random(value) or _is_scrambled(value)) and not HEX.fullmatch(value) and not UUID.fullmatch(value)
