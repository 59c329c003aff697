"""How much each kind of trial counts. A probability needs a prior, and the suites' own mix is no guide to real use.

These were chosen so that a threshold of 0.7 lets through about 2% of everyday prompts.
"""

from bench.fitting.trials import Trial

# A wrong answer to a related prompt counts for little, because only the best answer is labelled.
UNLABELLED = 0.1
RUNNER_UP = 0.3
# Near misses share more words with their note than related prompts do. At full weight they would
# teach that shared words are worthless. So they, and the prompts with the same words, have a fit of their own.
_NEAR_MISS = 0.01
# A heavier near miss silences more of them, and costs more than 0.02 of the related prompts.
SUBJECT = {"related": 1.0, "same words": 1.0, "near miss": 0.18}

_SESSIONS = {"related": 2.0, "everyday": 1.5, "generic": 0.7, "other-project": 0.4, "foreign": 0.2}
_BY_FAMILY = {
    "chat": {"related": 0.15, "generic": 0.15},
    "code": _SESSIONS | {"related": 6.0},
    "facts": _SESSIONS,
    "said once": {"related": 0.3, "generic": 0.15, "same project": 0.1, "near miss": _NEAR_MISS / 3},
    "notes": {"related": 1.0, "same words": 0.0, "generic": 0.6, "same project": 0.6, "near miss": _NEAR_MISS},
}
# Small stores are many, and would outvote the rest. In large ones silence is hard, and matters most.
_BY_SIZE = {"small": (0.4, 0.4), "1": (0.5, 0.5), "3": (0.5, 0.5), "120": (1.0, 1.5), "large": (0.4, 1.5)}
_LARGE_NOTES = 6.0
# Without a cosine to veto it, one shared word would be enough.
_WORDS_ALONE = {"other-project": 5.0, "generic": 2.0}


def prior(trial: Trial, *, by_words: bool) -> float:
    return prior_of(trial.family, trial.size, trial.prompt.kind, by_words=by_words)


def prior_of(family: str, size: str, kind: str, *, by_words: bool) -> float:
    unrelated = kind not in ("related", "same words")
    weight = _BY_FAMILY[family][kind] * _BY_SIZE.get(size, (1.0, 1.0))[unrelated]
    if family == "notes" and size == "large" and unrelated:
        weight *= _LARGE_NOTES
    if by_words and (family == "notes" or kind != "generic"):
        weight *= _WORDS_ALONE.get(kind, 1.0)
    return weight
