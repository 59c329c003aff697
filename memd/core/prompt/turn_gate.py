"""The gate for earlier turns: whether a prompt needs any, given the conversation that it is typed in.

Turns are ranked against each other. The gate's verdict is the logit of the chance that the prompt needs the best of
them, and the rest fall away from it by how far they rank behind.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from memd.core.prompt.gate import Analysis
from memd.core.ranking.evidence import Array
from memd.core.ranking.features import Features, shared_features
from memd.core.ranking.query import Query
from memd.core.ranking.relevance import Weights, weigh
from memd.core.ranking.turn_evidence import TurnEvidence
from memd.core.ranking.turn_ranking import TurnJudge, TurnJudges, in_last_session, nearest_cosine, rank_features

_SAME_REQUEST, _SAME_WORDS = 0.8, 0.85  # a cosine, and a share of the prompt's proof
_FEW_TERMS = 4
_RECURRING = 3  # sessions
_CLOSE_ENOUGH = 0.65  # a cosine; past it, a turn more often repeats the prompt than adds to it
_RELATED, _CLEARLY_NEARER = 0.45, 0.05  # cosines
_RIVAL = 9  # the place of the turn that the best one's lead is measured against
_PASSAGES_FOR_A_PROMPT = 3  # where the session's own transcript isn't read
_SUREST = 5.0
_UNNEEDED = -3.0
_HOPELESS, _ENOUGH_WORDS = -1.7, 300  # a logit by words alone, and the passages from which that is telling
_TELLING = 0.7  # the logits that a group of features has to cost for it to be given as the reason
_RECURS = "it is a chore that recurs across your sessions"
_REPEATED = "it is a chore: you gave the same short request before"
_COVERED = "this session already covers the subject"
_AGAINST = {_RECURS: ("recurring", "repeated"), _COVERED: ("own_coverage", "own_ahead", "on_subject")}


class Prompt(NamedTuple):
    """A prompt at its place in a session."""

    query: Query
    analysis: Analysis
    place: int  # how many prompts came before it
    now: float

    @property
    def stands_alone(self) -> bool:
        """Whether nothing leads up to it. A question about the past does wherever it is asked."""
        return not self.place or self.analysis.trigger == "question about the past"


class Verdict(NamedTuple):
    """The relevance of each candidate turn as a logit, and the gate's reasons in plain words."""

    logits: Array
    to_speak: str
    to_stay_silent: str


def judge_turns(
    found: TurnEvidence, prompt: Prompt, judges: TurnJudges, was_corrected: Callable[[str], bool] = lambda _: False
) -> Verdict:
    """`was_corrected` says of a turn's id whether a later turn took it back."""
    judge, same = judges.of(found), _same_requests(found, prompt)
    logits, features, objection = _judged(found, prompt, judge)
    asks_again = objection == _REPEATED and prompt.analysis.trigger == "question"
    if asks_again and was_corrected(found.turn[best := np.where(same, logits, -np.inf).argmax()]):
        logits[best] = _SUREST  # or the agent may well give the wrong answer again
    elif (asks_again or same[logits.argmax()]) and not same.all():
        # A turn that leads by repeating the prompt must not hide the one that answers it.
        others, others_features, _ = _judged(found.only(~same), prompt, judge)
        if asks_again:
            logits[~same], features = others, others_features
        else:
            logits[~same] = np.maximum(logits[~same], others - max(0.0, others.max() - logits.max()))
    # In a small store, anything ranks close to the best.
    stray = (found.terms.proof @ found.has < 1) & (nearest_cosine(found) < _RELATED) & (logits < logits.max())
    logits[stray] = logits[stray].clip(max=_UNNEEDED)
    return Verdict(logits, _to_speak(prompt, features), objection or _to_stay_silent(prompt, features, judge.gate))


def _judged(found: TurnEvidence, prompt: Prompt, judge: TurnJudge) -> tuple[Array, Features, str]:
    ranks = weigh(rank_features(found, prompt.now), judge.rank)
    features, objection = gate_features(found, prompt, ranks), objection_to(found, prompt)
    verdict = min(float(weigh(features, judge.gate)), _UNNEEDED if objection else _SUREST)
    return verdict - judge.fall * (ranks.max() - ranks), features, objection


def objection_unseen(prompt: Prompt) -> str:
    """Why a prompt needs no turn, if that is plain without a search."""
    analysis = prompt.analysis
    if analysis.trigger == "follow-up":
        return "it only answers the agent's last reply"
    if _is_short(prompt) and len(analysis.subject) <= 1 and analysis.trigger != "question" and not analysis.entities:
        return "it names no subject of its own"
    return ""


def may_skip_meaning(prompt: Prompt) -> bool:
    """Whether words can rule turns out. A question, or a session's opening, may need one that uses other words."""
    return not prompt.stands_alone and prompt.analysis.trigger != "question"


def objection_by_words(found: TurnEvidence | None, prompt: Prompt, judges: TurnJudges) -> str:
    """Why a prompt needs no turn, if the evidence without its vector leaves no hope of one."""
    if found is None or found.scope_size < _ENOUGH_WORDS:
        return ""
    verdict = judge_turns(found, prompt, judges)
    return verdict.to_stay_silent if verdict.logits.max() < _HOPELESS else ""


def objection_to(found: TurnEvidence, prompt: Prompt) -> str:
    """Why a prompt needs no turn however well one matches, if that is so."""
    if not prompt.stands_alone and _recurs_in(found, prompt) >= _RECURRING:
        return _RECURS
    if not prompt.stands_alone and _session_knows_better(found):
        return _COVERED
    if _is_short(prompt) and len(prompt.analysis.subject) <= 2 and _same_requests(found, prompt).any():
        return _REPEATED
    return objection_unseen(prompt)


def gate_features(found: TurnEvidence, prompt: Prompt, ranks: Array) -> Features:
    order, proof, asked = np.argsort(-ranks), found.terms.proof, found.terms.asked + 0.5
    best, later, cosines = order[0], not prompt.stands_alone, nearest_cosine(found)
    its_session, shared = found.session == found.session[best], shared_features(found.terms, found.scope_size)
    recurs_in = _recurs_in(found, prompt)
    matched, own_coverage = math.log1p(proof @ found.closest_has[:, best]), proof @ found.own_has / asked
    nearness = (found.whole_cosine[best] + cosines[its_session].max()) / 2
    asks = prompt.analysis.trigger in ("question", "question about the past")
    return {
        **shared,
        # The prompt.
        "asked": math.log1p(asked),
        "length": math.log(min(len(prompt.query.text), 600) + 10),
        "asks": asks,
        "long_size": shared["long"] * shared["size"],
        # How well the best turn fits it.
        "matched": matched,
        "coverage": proof @ found.has[:, its_session].max(axis=1) / asked,
        "nearness": nearness,
        "nearness_capped": min(nearness, _CLOSE_ENOUGH),
        "lead": ranks[best] - ranks[order[min(_RIVAL, len(order) - 1)]],
        "last_session": in_last_session(found, prompt.now)[best] * (found.answered[best] or found.edited[best]),
        "shared_files": found.shared_files[best],
        # Its place in the session. Further on, a likeness to earlier turns is mostly that of all the project's work.
        "later": later,
        "so_far": later * math.log1p(max(found.own_size, _PASSAGES_FOR_A_PROMPT * prompt.place)),
        "later_size": later * shared["size"],
        "later_asks": later and asks,
        "later_matched": later * matched,
        "later_cosine": later * cosines[best],
        # Whether the session has the answer.
        "own_coverage": own_coverage,
        "own_ahead": max(0.0, found.own_cosine - cosines[best] + 0.1) * (found.own_cosine > 0),
        "on_subject": found.own_cosine * own_coverage,
        # Whether it is a chore.
        "recurring": recurs_in >= _RECURRING,
        "repeated": recurs_in > 0 and len(prompt.analysis.subject) <= 3,
    }


def _is_short(prompt: Prompt) -> bool:
    return prompt.analysis.trigger != "question about the past" and len(prompt.query.weights) <= _FEW_TERMS


def _session_knows_better(found: TurnEvidence) -> bool:
    """Whether the session holds much of the prompt's words, and is clearly nearer in meaning than any earlier turn."""
    nearer = found.own_cosine >= nearest_cosine(found).max() + _CLEARLY_NEARER
    return bool(nearer and found.terms.proof @ found.own_has >= (found.terms.asked + 0.5) / 2)


def _recurs_in(found: TurnEvidence, prompt: Prompt) -> int:
    """The number of other sessions that had nearly this prompt."""
    return len(set(found.session[_same_requests(found, prompt)].tolist()))


def _same_requests(found: TurnEvidence, prompt: Prompt) -> Array:
    """The turns that began with nearly this prompt."""
    same_words = found.terms.proof @ found.request_has > _SAME_WORDS * found.terms.asked
    no_longer = found.request_length <= len(prompt.query.weights) + 2
    same: Array = (found.request_cosine >= _SAME_REQUEST) | (same_words & no_longer)
    return same


def _to_speak(prompt: Prompt, features: Features) -> str:
    if prompt.analysis.trigger == "question about the past":
        return "it asks about earlier work"
    if prompt.stands_alone:
        return "it opens the session, on a subject that earlier work dealt with"
    if features["own_coverage"] < 0.5:
        return "it opens a subject that is new to this session, and that earlier work dealt with"
    return "earlier work matches it closely, beyond what this session holds"


def _to_stay_silent(prompt: Prompt, features: Features, gate: Weights) -> str:
    cost, reason = min(
        (float(weigh(features, {name: gate.get(name, 0.0) for name in names})), reason)
        for reason, names in _AGAINST.items()
    )
    if cost < -_TELLING:
        return reason
    return "no earlier work matches it closely enough" + ("" if prompt.stands_alone else " for this far into a session")
