"""Tokenising and stemming of text into search terms.

Records and queries go through the same function, so whatever is written finds itself.
An identifier is kept whole and also split into its words; scripts without spaces become bigrams.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import Stemmer

STOP_WORDS = frozenset(
    """a about above after again against all also am an and any are aren't as at be because been before being
    below between both but by can can't cannot could couldn't did didn't do does doesn't doing down during
    each few for from further had hadn't has hasn't have haven't having he her here hers herself him himself
    his how i i'd i'll i'm i've if in into is isn't it its itself just let me might more most must my myself
    no nor not now of off on once only or other our ours ourselves out over own please same shall she should
    so some such than that the their theirs them themselves then there these they they'd they'll they're
    they've this those through to too under until up us very was wasn't we we'd we'll we're we've were
    weren't what when where which while who whom whose why will with would you you'd you'll you're you've
    your yours yourself yourselves""".split()  # noqa: SIM905
)
LONGEST_TERM = 64
LONGEST_CHUNK = 4 * LONGEST_TERM  # of a blob such as base64, the tail is enough to find it again

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_HAN = re.compile("[\u3400-\u4dbf\u4e00-\u9fff]")
_ACCENT = re.compile("[\u0300-\u036f]")
_CHUNK = re.compile(r"[\w@.\-/+#']+")
_GAPS_TO_SPACES = bytes(code if code > 127 or _CHUNK.match(chr(code)) else ord(" ") for code in range(256))
_NAME = re.compile(r"[\w\-]+")
_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])\d*|[A-Z]?[^\W_A-Z]+|[A-Z]")
_LEAD = re.compile(r"^(?:['+#/]+|\.{2,}/?|\./|-{3,})+")
_LANGUAGE_WITH_SIGN = re.compile(r"[a-z]{1,2}(?:\+\+|#)")

_stem = Stemmer.Stemmer("english", 0).stemWord


def terms(text: str, *, stored: bool = False) -> list[str]:
    """The terms of `text`, in order, with repeats.

    Stored text also gets its single Han characters, which a one-character query needs.
    """
    extra: list[str] = []
    if not text.isascii():
        text = fold(text)
        for run in _UNSPACED_RUN.findall(text):
            extra += [run[i : i + 2] for i in range(max(1, len(run) - 1))]
            if stored and len(run) > 1:
                extra += _HAN.findall(run)
        text = _UNSPACED_RUN.sub(" ", text)
    return [*chain.from_iterable(map(_chunk_terms, _CHUNK.findall(text))), *extra]


def tokens(text: str) -> list[bytes]:
    """`text` in UTF-8, cut at the ASCII characters that no term holds. Its terms are those of its tokens."""
    return text.encode(errors="surrogatepass").translate(_GAPS_TO_SPACES).split()


def token_terms(token: bytes) -> Sequence[str]:
    """The terms that one of `tokens` is stored under."""
    if token.isascii():
        return _split_chunk(token[-LONGEST_CHUNK:].decode())
    return terms(token.decode(errors="surrogatepass"), stored=True)


def words(text: str) -> list[str]:
    """The words of `text` that carry meaning, lower-cased but not stemmed, for showing to people."""
    found = (_trim(chunk).lower() for chunk in _CHUNK.findall(text.replace("’", "'")))
    return [word for word in found if 1 < len(word) <= LONGEST_TERM and word not in STOP_WORDS]


def fold(text: str) -> str:
    """Drop accents and width variants. Case stays, because it marks the words of an identifier."""
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text.replace("’", "'")))
    return unicodedata.normalize("NFC", bare)


def _trim(chunk: str) -> str:
    if not chunk[:1].isalnum():
        chunk = _LEAD.sub("", chunk)
    chunk = chunk.rstrip("'./-@").removesuffix("'s")
    if not chunk.endswith(("+", "#")):
        return chunk
    return chunk if _LANGUAGE_WITH_SIGN.fullmatch(chunk.lower()) else chunk.rstrip("+#")


@lru_cache(maxsize=4_000)
def _word_term(word: str) -> str:
    """A word's term, or "" if it has none."""
    word = word.casefold()
    if word in STOP_WORDS or len(word) > LONGEST_TERM or (len(word) == 1 and not word.isdigit()):
        return ""
    return word if word.isdigit() else _stem(word)


def _chunk_terms(chunk: str) -> tuple[str, ...]:
    return _cached_chunk_terms(chunk[-LONGEST_CHUNK:])


def _split_chunk(chunk: str) -> tuple[str, ...]:
    chunk = _trim(chunk)
    if chunk.isdigit() or (chunk.isalnum() and chunk.islower()):  # one word, for sure
        return (term,) if (term := _word_term(chunk)) else ()
    if chunk.lower() in STOP_WORDS:
        return ()
    if "'" in chunk and chunk.replace("'", "").isalpha():
        return (chunk.casefold(),)
    parts = _WORD.findall(chunk)
    if not parts:
        return ()
    if parts[0] == chunk:
        return (term,) if (term := _word_term(chunk)) else ()
    wholes = [chunk]
    if "/" in chunk:
        steps = chunk.rsplit("/", 2)
        wholes += ("/".join(steps[-2:]), steps[-1])
    if not chunk.isalnum():
        wholes += _NAME.findall(chunk)
    found = [
        _stem(whole.casefold()) if whole.isalpha() else whole.casefold()
        for whole in wholes
        if whole not in parts and 1 < len(whole) <= LONGEST_TERM
    ]
    found += filter(None, map(_word_term, parts))
    return tuple(dict.fromkeys(found))


_cached_chunk_terms = lru_cache(maxsize=10_000)(_split_chunk)  # about 2 MB
