"""Excerpts of a text on one line, cut at sentences."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from memd.core.text.chunking import Span
from memd.core.text.common_words import COMMON_TERMS
from memd.core.text.formatting import shorten
from memd.core.text.terms import terms

_SENTENCE_END = re.compile(r"[.!?](?<![eE]\.g\.)(?<!i\.e\.)(?<!\bvs\.)(?<!\b\d\.)[.!?]*[*)\"']*(?=\s)|[。！？]+|\n")
_HAS_MARKUP = re.compile(r"\*\*|^[#>*+•-]")
_MARKUP = re.compile(
    r"(`[^`]+`)|\*\*([^\s*/](?:[^*]*[^\s*/])?)\*\*(?![\w/])|^(?:(?:#+|>|[-*+•])\s+)+|(?<=[.!?])\*\*\s*$"
)
_FENCE = "```"
_DIVIDER, _WORD = re.compile(r"[─━]{3,}"), re.compile(r"[^\W_]")
_EXCLAMATION = re.compile(r"(?:[^\s\d`/]+ ){0,6}[^\s\d`/]+[!！]")
_NARRATION = re.compile(
    r"\W*(?:(?:now|first|next|then|finally),? )?(?:let me|let's|i'll|i will|i'm going to|i (?:now )?have (?:the|a|all)"
    r"|here(?:'s| is| are)(?=.{0,50}$))\b",
    re.IGNORECASE,
)
# A reason, a warning or a need.
_TELLING = re.compile(
    r"\b(?:because|since|instead|rather|no|not|never|\w+n't|fail\w*|broken|careful|need|wait)\b", re.I
)
_READ = 2000  # characters, from the start or from the passage that matched
_LONGEST_SENTENCE = 300
_LEAD = 0.35  # the most of an excerpt that its text's first sentence may take, if it isn't next to the rest
_IN_PASSAGE, _COMMON, _LATER = 0.3, 0.2, 0.01
_terms = lru_cache(maxsize=256)(terms)


class _Sentence(NamedTuple):
    start: int
    text: str


def opening(text: str, limit: int, *, by_agent: bool = False) -> str:
    """A text's first sentences that say something, at most `limit` long. It ends in an ellipsis if there is more."""
    sentences = _sentences(text[:_READ])
    if len(text) <= _READ and _fitting(sentences, limit) == len(sentences):
        return _joined(sentences, limit, more=False)
    return _joined(_informative(text[:_READ], by_agent), limit, more=True)


def excerpt(
    text: str, limit: int, wanted: Mapping[str, float], passage: Span | None = None, *, by_agent: bool = False
) -> str:
    """The run of sentences that holds most of the `wanted` terms, behind the first sentence if there is room.

    `passage` is the part that a search matched, perhaps by meaning alone.
    """
    start = _sentence_start(text, passage[0]) if passage and passage[1] > _READ else 0
    if len(whole := opening(text, limit, by_agent=by_agent)) and not whole.endswith("…"):
        return whole
    first, sentences = _informative(text[:_READ], by_agent)[:1], _informative(text[start : start + _READ], by_agent)
    lead = first[0].text if first and len(first[0].text) <= _LEAD * limit else ""
    at = _best_run(
        sentences, limit - len(lead), wanted, (passage[0] - start, passage[1] - start) if passage else (0, 0)
    )
    if not start and (not at or (lead and at == 1)):
        return whole
    lead = f"{lead} … ".lstrip()
    return lead + _joined(sentences[at:], limit - len(lead), more=len(text) > start + _READ)


def _sentence_start(text: str, at: int) -> int:
    ends = [end.end() for end in _SENTENCE_END.finditer(text, max(0, at - _LONGEST_SENTENCE), at + 1)]
    return ends[-1] if ends else at


def _best_run(sentences: list[_Sentence], limit: int, wanted: Mapping[str, float], passage: Span) -> int:
    held = [wanted.keys() & _terms(sentence.text) for sentence in sentences]

    def worth(first: int) -> float:
        run = range(first, first + max(1, _fitting(sentences[first:], limit)))
        found = set().union(*(held[at] for at in run))
        inside = passage[0] <= sentences[first].start < passage[1]
        words = sum(wanted[term] * (_COMMON if term in COMMON_TERMS else 1.0) for term in found)
        return words + _IN_PASSAGE * inside - _LATER * first

    # A run starts where something is wanted, so that it goes on to what follows from that.
    starts = [at for at, sentence in enumerate(sentences) if not at or held[at] or sentence.start == passage[0]]
    return max(starts, key=worth, default=0)


@lru_cache(maxsize=16)  # each form of a turn reads the same texts
def _sentences(text: str) -> list[_Sentence]:
    cuts = [0, *(end.end() for end in _SENTENCE_END.finditer(text)), len(text)]
    found, in_code = [], False
    for start, end in pairwise(cuts):
        if (piece := text[start:end].lstrip()).startswith(_FENCE) and _FENCE not in piece[3:]:
            in_code = not in_code
        elif _WORD.search(piece) and not _DIVIDER.search(piece):
            found.append(_Sentence(end - len(piece), " ".join(piece.split()) if in_code else _plain(piece)))
    return found


@lru_cache(maxsize=16)
def _informative(text: str, by_agent: bool) -> list[_Sentence]:
    """The sentences, without an agent's "Great question!" and "Let me check", unless those are all there is."""

    def is_filler(sentence: str) -> bool:
        exclaims = sentence.endswith(("!", "！")) and _EXCLAMATION.fullmatch(sentence)
        empty = exclaims and (sentence.count(" ") <= 1 or len(set(_terms(sentence)) - COMMON_TERMS) <= 1)
        sentence = sentence.replace("’", "'")
        return bool(empty or _NARRATION.match(sentence)) and not _TELLING.search(sentence)

    sentences = _sentences(text)
    return [sentence for sentence in sentences if not (by_agent and is_filler(sentence.text))] or sentences


def _plain(sentence: str) -> str:
    bare = _MARKUP.sub(r"\1\2", sentence) if _HAS_MARKUP.search(sentence) else sentence
    return " ".join(bare.split()).strip("| ")


def _fitting(sentences: list[_Sentence], limit: int) -> int:
    """How many of the first sentences fit, each with a separator."""
    for count, sentence in enumerate(sentences):
        if (limit := limit - len(sentence.text) - 3) < -1:
            return count
    return len(sentences)


def _joined(sentences: list[_Sentence], limit: int, *, more: bool) -> str:
    count, line = _fitting(sentences, limit), ""
    for sentence in sentences[: count + 1]:
        whole = line
        line += ("" if not line else " " if line[-1] in ".!?:。！？" else " · ") + sentence.text
    if count == len(sentences):
        return line + " …" * more
    # "Done." says too little to stand for the long sentence after it.
    return f"{whole} …" if len(whole) >= limit / 3 else shorten(line, limit - 1).removesuffix("…") + "…"
