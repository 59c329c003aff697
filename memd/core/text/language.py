"""Text in other languages than English: whether it is, and how much each of its terms says.

Only prose counts. Identifiers, paths and code are the same in every language.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import Literal

from memd.core.text.common_words import COMMON_TERMS
from memd.core.text.foreign_words import (
    ALSO_ENGLISH,
    ASSENT,
    COMMON_PAIRS,
    HAN_PARTICLES,
    LANGUAGES,
    PLEASANTRIES,
    UNSPACED_ASSENT,
    UNSPACED_ENDINGS,
    UNSPACED_PLEASANTRIES,
)
from memd.core.text.terms import STOP_WORDS, fold, terms

Pieces = Callable[[str], int]  # into how many tokens a model splits a word
Shares = Callable[[list[str]], Iterable[float]]  # of the stored passages that hold each term

COMMON = 1 / 3  # what a word is worth that any request may hold
_READ = 600  # characters; about as much as is embedded
_CODE = re.compile(r"```.*?(?:```|$)|`[^`\n]*`", re.DOTALL)
_MARKS = ".,;:!?¿¡()\"'“”„‘’«»*…"
_APOSTROPHE = re.compile("['’-]")
# With Thai, Lao, Myanmar and Khmer; a word there is about two characters.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_FULL_WIDTH_MARK = re.compile("[\u3000-\u303f\uff01-\uff0f\uff1a-\uff1f]")
_LISTED = {name: language.stop | language.common for name, language in LANGUAGES.items()}
_REPLIES = ASSENT | PLEASANTRIES
_FOREIGN = _REPLIES.union(*_LISTED.values())
_FILLER = _REPLIES.union(*(language.stop for language in LANGUAGES.values()), ["favor", "plaît"])
_UNSPACED_FILLER = re.compile(
    "|".join(sorted(UNSPACED_ASSENT | UNSPACED_PLEASANTRIES | UNSPACED_ENDINGS | HAN_PARTICLES, key=len, reverse=True))
)
_WORD = re.compile(r"[^\s.,;:!?¿¡'’…\-\u3000-\u303f\uff01-\uff0f\uff1a-\uff1f]+")
_SURELY_FOREIGN = frozenset(
    word for word in _FOREIGN - ALSO_ENGLISH - STOP_WORDS if len(word) > 2 or not word.isascii()
)
_SURELY_ENGLISH = STOP_WORDS - _FOREIGN
_FEWEST_STORED, _STORED_SHARE = 3, 0.1  # a few stems are English words too
# Evidence, in words that are surely of one language.
_PERHAPS, _KNOWN, _EACH_PIECE = 0.5, 0.3, 0.25
_FOREIGN_SHARE = 0.4
_KEYWORDS = 5  # fewer words than this, with no other sign, are taken for a search by technical terms
_MANY_PIECES = 5  # of one word, which technical terms seldom reach
_MOST_SPLIT = 12  # words; it is the slow part
_READABLE = 1.6  # tokens for each of a language's commonest words


def is_foreign(text: str, pieces: Pieces | None = None) -> bool:
    """Whether much of the text's opening is not English.

    With an English model's `pieces`, a language is also told without any listed word or accent.
    """
    words, unspaced = _prose(text[:_READ])
    foreign, english, others = unspaced / 2, 0.0, []
    for word in words:
        if word in _SURELY_FOREIGN:
            foreign += 1
        elif word in STOP_WORDS:
            english += _KNOWN if word in _FOREIGN else 1
        elif word in _FOREIGN:
            foreign += (_KNOWN if word in ALSO_ENGLISH else _PERHAPS) * (len(word) > 1 and word not in COMMON_TERMS)
        elif not word.isascii():
            borrowed = pieces(word) == 1 if pieces else fold(word).isascii()  # café, José
            foreign += _PERHAPS if borrowed or len(word) == 1 else 1
        elif len(word) > 2:
            others.append(word)
    if english >= 1 and foreign < _PERHAPS * english / 2:  # plainly English, so spare the tokenizer
        return False
    counts = [pieces(word) for word in others[:_MOST_SPLIT]] if pieces else []
    if not foreign and len(others) < _KEYWORDS and max(counts, default=0) < _MANY_PIECES:
        return False
    # Tools' names are split too, so without another sign it takes more pieces to count.
    usual = 1 if foreign > english else 2
    for count in counts:
        if count == 1:
            english += _KNOWN
        else:
            foreign += _EACH_PIECE * min(count - usual, 3)
    return foreign >= 1 and foreign >= _FOREIGN_SHARE * (foreign + english)


def reads_only_english(pieces: Pieces) -> bool:
    """Whether a model's tokenizer breaks up the commonest words of every other language."""
    samples = (sorted(word for word in words if len(word) > 4) for words in _LISTED.values())
    return all(sum(map(pieces, words)) > _READABLE * len(words) for words in samples if len(words) > 10)


def term_worth(text: str, asked: Collection[str], shares: Shares | None = None) -> dict[str, float]:
    """Those of a query's terms that say less than a word does: 0 for a function word. Empty for English.

    A few words may not show their language, as in "Vereinfache die Schleife". Then the store's `shares` decide.
    """
    worth = {} if text.isascii() else {term: _pair_worth(term) for term in asked if _UNSPACED.match(term)}
    opening = set(_prose(text[:_READ])[0])
    sure = opening & _SURELY_FOREIGN
    if opening.isdisjoint(_FOREIGN):
        return worth
    # Two sure words are a foreign request, even above a long English log.
    in_doubt = len(sure) < 2 and not is_foreign(text)
    if in_doubt and (opening & _SURELY_ENGLISH or not opening & _FOREIGN - STOP_WORDS):
        return worth
    hits = {name: len(opening & listed) + len(sure & listed) for name, listed in _LISTED.items()}
    spoken = [name for name, count in hits.items() if count == max(hits.values())]
    if in_doubt and not (spoken := [name for name in spoken if shares and _is_stored(name, shares)]):
        return worth
    words = opening if len(text) <= _READ else set(_prose(text)[0])
    if "Vietnamese" in spoken:  # it spaces syllables, and without their accents many are alike
        worth |= _worth((word for word in words if not word.isascii()), 0.5)
    worth |= _worth(words & _REPLIES, COMMON)
    for name in spoken:
        worth |= _worth(words & LANGUAGES[name].common, COMMON) | _worth(words & LANGUAGES[name].stop, 0.0)
    return worth


def bare_reply(text: str) -> Literal["follow-up", "pleasantry"] | None:
    """What a short text in another language is if it names no subject; None for any other text.

    "Yes, go on" and "why?" follow the last reply up. Thanks, greetings and "no" are pleasantries.
    """
    text = unicodedata.normalize("NFC", text).lower()
    unspaced = set(_UNSPACED_FILLER.findall(text))
    words = {word for word in _WORD.findall(_UNSPACED_FILLER.sub(" ", text)) if any(map(str.isalnum, word))}
    if not words <= _FILLER or not (unspaced or words & _SURELY_FOREIGN or words & ASSENT - COMMON_TERMS):
        return None
    assents = words & ASSENT or unspaced & UNSPACED_ASSENT
    return "follow-up" if assents or "?" in text or "？" in text else "pleasantry"


def _is_stored(language: str, shares: Shares) -> bool:
    """Whether a fair part of the store is in this language."""
    found = [share for share in shares(_telling_terms(language)) if share]
    return len(found) >= _FEWEST_STORED and sum(found) >= _STORED_SHARE


@cache
def _telling_terms(language: str) -> list[str]:
    return sorted(set(terms(" ".join(LANGUAGES[language].stop & _SURELY_FOREIGN))) - COMMON_TERMS)


def _worth(words: Iterable[str], worth: float) -> dict[str, float]:
    return dict.fromkeys(terms(" ".join(words)), worth)


def _pair_worth(pair: str) -> float:
    """A word of an unspaced script makes several pairs, and more of them straddle two words."""
    hiragana = sum("\u3040" <= character <= "\u309f" for character in pair)
    if hiragana == len(pair) or not HAN_PARTICLES.isdisjoint(pair):
        return 0.0
    if hiragana or pair in COMMON_PAIRS:
        return 0.15
    return 0.3 if pair < "\u3400" else 0.6  # Thai and katakana spell sounds, so their words are longer


def _prose(text: str) -> tuple[list[str], int]:
    """The plain words, in lower case, and the number of characters in scripts without spaces."""
    text, unspaced = _CODE.sub(" ", text) if "`" in text else text, 0
    if not text.isascii():
        text = unicodedata.normalize("NFC", text)
        unspaced = sum(map(len, _UNSPACED.findall(text)))
        text = _FULL_WIDTH_MARK.sub(" ", _UNSPACED.sub(" ", text))
    words = []
    for chunk in text.split():
        word = chunk.strip(_MARKS)
        if word.isascii() and word.isalpha():
            if word.islower() or word.istitle():
                words.append(word.lower())
        elif (word := word.lower().replace("’", "'")) in STOP_WORDS:
            words.append(word)
        elif not word.isascii() or "'" in word:
            words += filter(_is_word, _APOSTROPHE.split(word))
    return words, unspaced


def _is_word(text: str) -> bool:
    """Whether it is all letters, with the vowel signs that Indic scripts write as marks."""
    return text.isalpha() or (text[:1].isalpha() and all(unicodedata.category(sign)[0] in "LM" for sign in text))
