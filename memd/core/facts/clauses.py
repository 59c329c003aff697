"""Normalisation of a sentence for matching cues, and tests of whether its author asserts it."""

import re
from collections.abc import Iterator
from itertools import islice

from memd.core.facts.authored_text import without_quotations

_MOST_CLAUSES = 6
_CONTRACTIONS = {
    "can't": "cannot",
    "can not": "cannot",
    "won't": "will not",
    "let's": "let us",
    "lets": "let us",
    "dont": "do not",
    "shouldnt": "should not",
    "allways": "always",
    "alwyas": "always",
    "it's": "it is",
    "that's": "that is",
    "'s my": " is my",
    "n't": " not",
    "'ll": " will",
    "'re": " are",
    "'ve": " have",
    "'m": " am",
    "'d": " would",
}
_CONTRACTION = re.compile(f"(?:{'|'.join(_CONTRACTIONS)})\\b")
_THE_LANGUAGE = re.compile(r"(?<=[a-z,] )Go\b")
_BREAK = re.compile(r"[,;:] | ?[—–] ?| --? |(?<=\w)- | (?:and|but|so|since|because|'?cause) (?=(?:we|i|let us|my) )")
_LEAD_IN = re.compile(
    r"(?:(?:ok|okay|so|and|but|also|oh|well|yes|yeah|yep|alright|right|then|now|please|pls|just|actually|anyway|btw|fyi"
    r"|(?:no|nope|nah)(?= (?:we|use|always|never|do not) )"
    r"|personally|honestly|plus|lately|recently|these days|in the end|(?:remember(?! to )|note|keep in mind)(?: that)?"
    r"|i (?:found out|learned|reali[sz]ed)(?: recently)?(?: that)?"
    r"|(?:last|this) (?:week|month|year)|yesterday|today|since|you know|that is why(?= i )) "
    r"|(?:for|at|in|on|after|when) (?:[\w./'-]+ ){1,6}?(?=(?:we|i|let us|always|never|use) )){0,4}"
)
_QUESTION = re.compile(
    r"(?:what(?! can i say)|why|how|which|who|where|(?:should|shall|could|can|would|did|do|does|have|are|is|will)"
    r" (?:we|i|you|it|they|there))\b"
)
UNSETTLED = re.compile(
    r"\b(?:if|maybe|perhaps|probably|might|could|suppose|supposing|imagine|assum(?:e|ing)|whether|hypothetical\w*"
    r"|pretend|wonder\w*|i guess|not sure|thinking (?:of|about)|considering|in theory|for example|for instance|e\.g"
    r"|(?<!can i )(?<!must )(?<!gotta )(?<!have to )say"
    r"|says|said|told|claims?|according to|wish|someday|one day|either|options?|alternative\w*|propos\w+|suggest\w*"
    r"|(?<!good )(?<!great )ideas?|ideally|hopefully|looks like|seems|pros|cons|once|unless)\b"
)
_TAKEN_BACK = re.compile(
    r"\b(?:maybe|probably|i guess|not sure|kidding|sorry(?=\W*$)"
    r"|jk|lol|haha|or not|tbd|undecided)\b|[?]"
)


def spelled_out(sentence: str) -> str:
    """The sentence in lower case, without quotations, emphasis or contractions."""
    plain = (
        _THE_LANGUAGE.sub("golang", without_quotations(sentence)) if "Go" in sentence else without_quotations(sentence)
    )
    plain = " ".join(plain.lower().replace("’", "'").replace("*", "").split())
    return _CONTRACTION.sub(lambda short: _CONTRACTIONS[short[0]], plain)


def clause_starts(plain: str) -> Iterator[int]:
    """Each place where a statement may begin."""
    yield opening(plain)
    for found in islice(_BREAK.finditer(plain), _MOST_CLAUSES):
        yield opening(plain, found.end())


def opening(plain: str, start: int = 0) -> int:
    """Where the clause at `start` begins once "ok so" and the like are passed over."""
    lead_in = _LEAD_IN.match(plain, start)
    return lead_in.end() if lead_in else start


def is_asserted(plain: str, start: int) -> bool:
    """Whether the clause at `start` is neither asked, supposed, reported nor taken back."""
    return not (is_a_question(plain) or UNSETTLED.search(plain, 0, start) or _TAKEN_BACK.search(plain))


def is_a_question(plain: str) -> bool:
    """Whether it opens as one, with or without the mark."""
    return bool(_QUESTION.match(plain, opening(plain)))
