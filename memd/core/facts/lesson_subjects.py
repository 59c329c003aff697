"""The commands and files that a lesson is about, in the form in which a prompt is searched for them."""

import re
from functools import lru_cache
from itertools import pairwise

from memd.core.facts.entities import entities_in
from memd.core.facts.lesson_groups import claim_of, clauses_of
from memd.core.text.terms import terms

_COMMAND = re.compile(
    r"(?:`|\b(?:run|running|execute|call) )(?!(?:the|a|any|all|it|this|that)\b)([a-z][\w.-]* [\w:-]+)"
)
_ACTS = re.compile(r"\b(?:commit|push|merge|rebase|deploy|release|publish) (?:\w+ly |straight )?(?:to|on|into) \w+")
_MANNER = re.compile(r" (?:\w+ly|straight)\b")


def named_in(prompt: str) -> set[str]:
    """Its files, its tools, and each two terms in a row."""
    words = [found[0] for word in _MANNER.sub("", prompt.lower()).split() if (found := terms(word))]
    return {*_entities(prompt, "file"), *_entities(prompt, "tool"), *map(" ".join, pairwise(words))}


@lru_cache(maxsize=2048)
def subjects_of(lesson: str) -> frozenset[str]:
    """Its files, its commands, and what it forbids: a tool, or an act such as "push to main"."""
    plain, found = lesson.lower(), set(_entities(lesson, "file"))
    commands = _COMMAND.findall(plain)
    for key, name in _entities(lesson, "tool").items():
        if re.search(rf"\b(?:use|using|run|not|of|than) `?{re.escape(name)}`?(?:[,.!]|$| (?:here|in|for|we)\b)", plain):
            found.update([key] * claim_of(lesson).unwanted.issuperset(terms(name)))
        else:
            commands += re.findall(rf"\b{re.escape(name)} [\w:-]+", plain)
    commands += (_MANNER.sub("", act) for _, negated in clauses_of(lesson) for act in _ACTS.findall(negated))
    return frozenset(found.union(*map(command_subject, commands)))


def command_subject(command: str) -> set[str]:
    """A command's first two terms, such as "terraform apply"; nothing if it has fewer."""
    words = [found[0] for word in command.lower().split() if (found := terms(word))]
    return {" ".join(words[:2])} if len(words) > 1 else set()


def _entities(text: str, wanted: str) -> dict[str, str]:
    return {found.key: found.name.lower() for found in entities_in(text) if found.type == wanted}
