"""BM25 over the passages of a scope, with misspelt words looked up by their trigrams.

Rarity is counted within the scope, so other projects change nothing about this one's results.
"""

from collections.abc import Collection, Mapping
from difflib import SequenceMatcher
from functools import partial
from typing import NamedTuple

import numpy as np

from memd.config import Lanes
from memd.core.ranking.evidence import Terms
from memd.core.ranking.query import Query
from memd.core.text.common_words import COMMON_TERMS
from memd.core.text.language import term_worth
from memd.index.arrays import Array, best
from memd.index.keywords import SHORTEST_RESPELLED, Keywords

_K1, _B = 1.2, 0.6
_MOST_TERMS = 64
_SAMPLE = 2000  # passages
_MOST_RESPELLED = 4
_NEAR_SPELLING = 0.8
_IMPLIED = 0.7
_FULL_RARITY, _COMMON_RARITY = 6.0, 2.0
_IMAGINED_PASSAGES = 200  # so that a word isn't common just because the store is small


class WordMatch(NamedTuple):
    """A query's BM25 scores, and which passages hold which of its terms."""

    terms: Terms
    matched: Array  # the passages with a score, in order
    scores: Array  # theirs; the best is about 1
    # One entry for each passage that holds a term:
    term: Array
    passage: Array
    credit: Array

    def bm25(self, passages: Array) -> Array:
        if not len(self.matched):
            return np.zeros(len(passages))
        places = self.matched.searchsorted(passages).clip(max=len(self.matched) - 1)
        return np.where(self.matched[places] == passages, self.scores[places], 0.0)


def match_words(
    keywords: Keywords,
    query: Query,
    allowed: Array,
    is_message: Array,
    names: Collection[str],
    lanes: Lanes,
    implied: Mapping[str, Array],
) -> WordMatch:
    """Score the allowed passages by their words.

    `names` are terms that name a speaker: in a message they are the address, not the subject.

    `implied` are the passages that count as holding a term, though they say it in other words.
    """
    worth = term_worth(query.text, query.weights, partial(_shares, keywords))
    # Another language's function words go as the English ones did, unless they are all there is.
    asked = [term for term in query.weights if worth.get(term) != 0] or list(query.weights)
    weights = np.array([query.weights[term] for term in asked])
    size = int(np.count_nonzero(allowed))
    numbers = keywords.numbers(asked)
    overall = keywords.postings.frequencies(numbers)
    # A long prompt is searched by its most telling terms.
    used = best(np.where(overall > 0, weights * _idf(overall, len(allowed)), 0.0), _MOST_TERMS)
    lookups = [(at, numbers[at], 1.0) for at in used.tolist() if overall[at]]
    if query.short and lanes.trigrams:
        unknown = [at for at in np.flatnonzero(overall == 0).tolist() if _may_be_misspelt(asked[at])]
        for at in [at for at in unknown if asked[at] not in worth][:_MOST_RESPELLED]:
            lookups += [(at, *spelling) for spelling in _respellings(keywords, asked[at], lanes)]
    origins, looked_up, credits = np.array(lookups).reshape(-1, 3).T

    lookup, passage, count = keywords.postings.find(looked_up.astype(np.int64))
    for at in (at for at, term in enumerate(asked) if term in implied):
        further = np.setdiff1d(implied[asked[at]], passage[origins[lookup] == at])
        lookup, count = np.append(lookup, np.full(len(further), len(origins))), np.append(count, np.ones(len(further)))
        passage, origins, credits = np.append(passage, further), np.append(origins, at), np.append(credits, _IMPLIED)
    kept = allowed[passage]
    is_name = np.array([term in names for term in asked], bool)
    if is_name.all():
        is_name[:] = False
    elif is_name.any():
        kept &= ~(is_message[passage] & is_name[origins.astype(int)][lookup])
    lookup, passage, count = lookup[kept], passage[kept], count[kept]
    found, place = np.unique(origins.astype(int), return_inverse=True)
    term, credit = place[lookup], credits[lookup]

    frequency = overall * size / len(allowed)  # an estimate, for the terms that weren't looked up
    frequency[found] = np.bincount(term, minlength=len(found)).clip(max=size)
    idf = (weights * _idf(frequency, size) * (frequency > 0))[found]
    lengths = keywords.lengths.values
    damping = _K1 * (1 - _B + _B * lengths[passage] / max(1.0, _typical(lengths, allowed, size)))
    matched, scores = _summed(passage, idf[term] * credit * count / (count + damping))
    scores /= scores.max(initial=0.05 * float(_idf(np.ones(1), size)[0]))

    ceilings = [_COMMON_RARITY if term in COMMON_TERMS else _FULL_RARITY * worth.get(term, 1) for term in asked]
    rarity = np.minimum(ceilings, np.log((size + _IMAGINED_PASSAGES) / (frequency + 0.5))) / _FULL_RARITY
    proof = weights * rarity * (~is_name | (frequency > 0))
    terms = Terms(idf, proof[found], float(proof.sum()), bool((rarity >= 0.5).any()))
    return WordMatch(terms, matched, scores, term, passage, credit)


def _summed(passage: Array, scores: Array) -> tuple[Array, Array]:
    """The distinct passages whose scores add up to something, and those sums."""
    order = np.argsort(passage, kind="stable")  # each term's are in order already, so this only merges
    passage = passage[order]
    is_first = np.diff(passage, prepend=-1) != 0
    sums = np.bincount(is_first.cumsum() - 1, scores[order]).astype(float, copy=False)
    return passage[is_first][sums > 0], sums[sums > 0]


def _idf(frequency: Array, size: int) -> Array:
    idf: Array = np.log1p(np.maximum(size - frequency + 0.5, 0.5) / (frequency + 0.5))
    return idf


def _typical(lengths: Array, allowed: Array, size: int) -> float:
    step = max(1, size // _SAMPLE)
    sample = lengths[::step][allowed[::step]]
    return float((sample if len(sample) else lengths[allowed]).mean())


def _shares(keywords: Keywords, terms: list[str]) -> Array:
    shares: Array = keywords.postings.frequencies(keywords.numbers(terms)) / max(1, len(keywords.lengths))
    return shares


def _may_be_misspelt(term: str) -> bool:
    return len(term) >= SHORTEST_RESPELLED and term.isalpha() and term not in COMMON_TERMS


def _respellings(keywords: Keywords, term: str, lanes: Lanes) -> list[tuple[int, float]]:
    """Term numbers with their credit. Only a slip of a letter or two counts for much."""
    return [
        (keywords.vocabulary[other], 0.7 if _is_slip(term, other) else 0.1 * cosine**2)
        for other, cosine in keywords.spellings(term, lanes.trigrams, lanes.trigram_floor)
    ]


def _is_slip(term: str, other: str) -> bool:
    return len(set(term) ^ set(other)) <= 4 and SequenceMatcher(None, term, other).ratio() >= _NEAR_SPELLING
