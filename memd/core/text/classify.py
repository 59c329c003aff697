"""Keyword classifiers for a text's topics, kind of work and type of note."""

import re
from collections import Counter
from functools import lru_cache

from memd.core.lifecycle.decay import DEFAULT_TYPE
from memd.core.model import Context
from memd.core.text.common_words import COMMON_TERMS
from memd.core.text.terms import terms, words

_READ = 2000  # characters; the start of a text says what it is about
_TASK_CUES = {
    "debugging": "bug crash debug error exception fail failure fix flaky broken traceback hang leak regression",
    "reviewing": "review audit critique feedback nitpick approve",
    "documenting": "document docs readme changelog docstring tutorial",
    "configuring": "configure config setup install deploy settings provision upgrade",
    "designing": "design architecture tradeoff trade-off decide decision choose chose plan schema",
    "learning": "explain learn understand difference teach",
    "implementing": "implement add build create write refactor migrate port feature",
}
_TASK_TERMS = {task: frozenset(terms(cues)) for task, cues in _TASK_CUES.items()}
_TYPE_CUES = (
    ("preference", re.compile(r"\b(prefers?|likes?|dislikes?|always|never|would rather)\b")),
    ("decision", re.compile(r"\b(decided|decision|chose|chosen|picked|agreed|switched|we use|^use)\b")),
    ("goal", re.compile(r"\b(goal|aim to|plan to|deadline|milestone)\b")),
)


def context_of(text: str, most_topics: int = 6) -> Context:
    return Context(topics_of(text, most_topics), task_type_of(text))


def topics_of(text: str, most: int) -> tuple[str, ...]:
    """Its most repeated uncommon words; of equals, the earlier."""
    telling = (word for word in words(text[:_READ]) if _tells_of_a_subject(word))
    return tuple(word for word, _ in Counter(telling).most_common(most))


def task_type_of(text: str) -> str:
    found = set(terms(text[:_READ]))
    task = max(_TASK_TERMS, key=lambda task: len(found & _TASK_TERMS[task]))
    return task if found & _TASK_TERMS[task] else ""


def note_type_of(text: str) -> str:
    opening = text[:_READ].lower()
    return next((note_type for note_type, cue in _TYPE_CUES if cue.search(opening)), DEFAULT_TYPE)


@lru_cache(maxsize=8192)
def _tells_of_a_subject(word: str) -> bool:
    if len(word) > 40 or word == "redacted" or not any(map(str.isalpha, word)):
        return False
    return not COMMON_TERMS.issuperset(terms(word))
