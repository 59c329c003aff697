"""Candidate turns for a prompt, put together from the passages that stand for them.

A turn is not a record of its own, so it needs no second copy in the index, and is up to date as soon as its messages
are. Narration, commands and what is rewound or outdated never stand for it.
"""

from collections.abc import Sequence

import numpy as np

from memd.config import Lanes
from memd.core.index_keys import message_id_of, passage_digest
from memd.core.model import EDITED, Part
from memd.core.ranking.turn_evidence import Situation, TurnEvidence
from memd.index.arrays import Array, best
from memd.index.catalog import NONE, PARTS, Catalog
from memd.index.lanes import Search
from memd.index.scope import Scope, allowed_records
from memd.index.search_index import SearchIndex

_ASKED, _ANSWERED, _EDITED = range(1, 4)
_SIDES: dict[int, tuple[Part, ...]] = {
    _ASKED: ("request", "follow-up", "answer", "refusal"),
    _ANSWERED: ("reply", "question", "plan", "recap", "commit"),
    _EDITED: ("edit",),
}
_SIDE_OF = np.array([next((side for side, parts in _SIDES.items() if part in parts), 0) for part in PARTS], np.uint8)
_STANDING = np.uint16(sum(1 << int(part) for part in np.flatnonzero(_SIDE_OF)))  # a shift is faster than a lookup
_READ_OF_A_MESSAGE = 4  # passages, besides those that match
_RECENT_MESSAGES = 60  # of the latest session, whose turns are candidates however they match
_OWN_PASSAGES = 200
_RARE_IN_PASSAGES, _RARE_SHARE = 20, 0.01
_TRUNKS = ("", "main", "master", "trunk", "develop")


def gather_turns(search: Search, allowed: Array, situation: Situation, lanes: Lanes) -> TurnEvidence | None:
    """`allowed` is a mask of the records in scope, this session's included."""
    catalog = search.source.catalog
    stands = (_STANDING >> catalog.part.values & 1).astype(bool) & allowed
    session = catalog.sessions.get(situation.session, -2)
    held = np.flatnonzero(catalog.session.values == session)
    held = held[catalog.time.values[held] >= situation.compacted]
    held_side, stands[held] = _SIDE_OF[catalog.part.values[held]] * stands[held], False
    if len(held) and held_side[-1] == _ASKED:  # the prompt itself, if the agent has written it down already
        held, held_side = held[:-1], held_side[:-1]
    own, own_side = held[held_side > 0], held_side[held_side > 0]
    if not stands.any():
        return None
    lane = stands.take(catalog.record.values)
    matched = np.concatenate([search.by_words(lane, lanes.words), search.by_meaning(lane, lanes.meaning)])
    since = _sessions_since(catalog, allowed, session)
    recent = np.flatnonzero((catalog.session.values == int(since.argmin())) & stands)[-_RECENT_MESSAGES:]
    turns = np.setdiff1d(catalog.turn.values[np.append(catalog.record.values[matched], recent)], [0])
    if not len(turns):
        return None

    place = np.full(len(catalog.turns), NONE, np.int32)
    place[turns] = np.arange(len(turns))
    records = np.flatnonzero((place != NONE)[catalog.turn.values] & stands)
    passages = np.union1d(
        _passages_of(catalog, records), matched[catalog.turn.values[catalog.record.values[matched]] > 0]
    )
    passages = passages[np.argsort(place[catalog.turn.values[catalog.record.values[passages]]], kind="stable")]
    records = catalog.record.values[passages]
    owner, sides = place[catalog.turn.values[records]], _SIDE_OF[catalog.part.values[records]]
    starts = np.flatnonzero(np.diff(owner, prepend=NONE))

    def most(values: Array, where: Array | bool = True) -> Array:
        found: Array = np.maximum.reduceat(values * where, starts, axis=-1)
        return found

    def total(values: Array) -> Array:
        return np.bincount(owner, values, len(turns))

    asked, edited, said = sides == _ASKED, sides == _EDITED, sides == _ANSWERED
    has, words = search.matches(passages), search.words.bm25(passages)
    cosines, whole_cosines = _cosines(search, passages, owner == np.arange(len(turns))[:, np.newaxis], ~edited)
    closest = np.lexsort((-(words + 3 * cosines - edited), owner))[starts]
    own_passages = _passages_of(catalog, own[own_side != _EDITED][-_OWN_PASSAGES:])[-_OWN_PASSAGES:]
    touched = [*map(passage_digest, (EDITED + path for path in situation.files))]
    touched += catalog.digest.values[catalog.first_passage.values[own[own_side == _EDITED]]].tolist()
    branch = situation.branch or (catalog.branches.by_number[catalog.branch.values[own[-1]]] if len(own) else "")
    lengths, is_own = search.source.keywords.lengths.values[passages], np.zeros(len(catalog.key), bool)
    is_own[held] = True
    own_terms = search.words.term[is_own[catalog.record.values[search.words.passage]]]
    sessions = catalog.session.values[records[starts]]
    return TurnEvidence(
        terms=search.words.terms,
        scope_size=int(np.count_nonzero(lane)),
        turn=list(map(message_id_of, catalog.turns.keys.values[turns].tolist())),
        key=catalog.key.values[records[closest]],
        span=catalog.span.values[passages[closest]],
        session=sessions,
        sessions_since=since[sessions],
        time=most(catalog.time.values[records]),
        words=most(words),
        has=most(has),
        request_has=most(has, asked),
        closest_has=has[:, closest],
        request_cosine=most(cosines, asked),
        reply_cosine=most(cosines, said),
        whole_cosine=whole_cosines,
        request_length=total(lengths * asked),
        answered=most(said),
        edited=most(edited),
        shared_files=total(edited & np.isin(catalog.digest.values[passages], touched)) / total(edited).clip(1),
        same_branch=most(catalog.branch.values[records] == catalog.branches.get(branch)) & (branch not in _TRUNKS),
        own_has=np.bincount(own_terms, minlength=len(search.words.terms.idf)) > 0,
        own_cosine=float(np.nan_to_num(search.cosines(own_passages)).max(initial=0.0)),
        own_size=len(own_passages),
    )


def requests_holding(
    index: SearchIndex, subject: Sequence[str], cues: Sequence[str], scope: Scope, most: int
) -> tuple[list[int], frozenset[str]]:
    """The keys of the latest requests with a cue and a rare term of `subject`, and which of its terms are rare."""
    with index.lock:
        catalog, keywords = index.catalog, index.keywords
        frequencies = keywords.postings.frequencies(keywords.numbers(subject))
        limit = _RARE_IN_PASSAGES + _RARE_SHARE * len(catalog.record)
        rare = [term for term, frequency in zip(subject, frequencies, strict=True) if frequency <= limit]
        naming, cued = (catalog.record.values[keywords.postings.find(keywords.numbers(its))[1]] for its in (rare, cues))
        records = np.intersect1d(*(its[catalog.part.values[its] == PARTS["request"]] for its in (naming, cued)))
        records = records[allowed_records(catalog, scope, records)]
        return catalog.key.values[records[best(catalog.time.values[records], most)]].tolist(), frozenset(rare)


def _sessions_since(catalog: Catalog, allowed: Array, own: int) -> Array:
    """For each session, how many others in scope have been active since."""
    last = catalog.last_message.values
    times = np.where(allowed[last], catalog.time.values[last], -np.inf)
    others = np.sort(np.delete(times, [own] if own >= 0 else []))
    since: Array = len(others) - others.searchsorted(catalog.time.values[last], side="right")
    return np.where(allowed[last] & (np.arange(len(last)) != own), since, since + 1)


def _passages_of(catalog: Catalog, records: Array) -> Array:
    steps = np.arange(_READ_OF_A_MESSAGE)
    passages: Array = catalog.first_passage.values[records, np.newaxis] + steps
    return passages[steps < catalog.passage_count.values[records, np.newaxis]]


def _cosines(search: Search, passages: Array, members: Array, in_mean: Array) -> tuple[Array, Array]:
    """The prompt's cosine with each passage, and with the mean of each turn, whose row of `members` is a mask."""
    vectors, slots = search.source.vectors, search.source.slot.values[passages]
    if search.vector is None or not vectors:
        return np.zeros(len(passages)), np.zeros(len(members))
    has_vector = (slots >= 0) & vectors.readable.values[slots]
    units = vectors.unit(slots)
    units[~has_vector] = 0
    sums = (members & in_mean).astype(np.float32) @ units
    lengths = np.linalg.norm(sums, axis=1)
    each, whole = units @ search.vector, sums @ search.vector / lengths.clip(1e-6)
    return search.scale.of(each, search.vector) * has_vector, search.scale.of(whole, search.vector) * (lengths > 0)
