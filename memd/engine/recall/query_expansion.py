"""Query expansion by entity: a record that names PostgreSQL counts as holding a query's "postgres" or "database"."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Literal

from memd.core.facts.aggregate_query import categories_in
from memd.core.facts.entities import entities_in
from memd.core.index_keys import index_key, message_key
from memd.core.model import Extract
from memd.core.ranking.query import Query
from memd.core.text.terms import terms
from memd.engine.request import Request
from memd.index.scope import Scope
from memd.state.viewer import Viewer
from memd.store import mentions

_By = Literal["entity", "category"]
_MOST_SUBJECTS = 4


def implied_matches(request: Request, query: Query, scope: Scope, size: int) -> dict[str, set[int]]:
    """For each term of the query, the keys of the latest messages and facts that name what it stands for."""
    implied: dict[str, set[int]] = {}
    if not (size and query.short) or scope.archived:
        return implied
    for by, value, words in islice(_subjects(query.text), _MOST_SUBJECTS):
        # Any passing mention of some database is too little for a message to be about "the database".
        said = mentions.naming(request.database, value, request.viewer.labels(), size) if by == "entity" else []
        facts = _facts_naming(request.viewer, size, by, value)
        keys = {*map(message_key, said), *map(index_key, facts)}
        for term in terms(words):
            implied.setdefault(term, set()).update(keys)
    return implied


def facts_about(viewer: Viewer, text: str, most: int) -> set[str]:
    """The ids of the facts that name a tool of `text`, or one of a kind that it speaks of."""
    subjects = islice(_subjects(text), _MOST_SUBJECTS)
    return {fact.id for by, value, _ in subjects for fact in _facts_naming(viewer, most, by, value)}


def _facts_naming(viewer: Viewer, most: int, by: _By, value: str) -> list[Extract]:
    stated = viewer.facts(most, "", **{by: value})
    return [fact for fact in stated if _names(fact.text, by, value)]


def _subjects(text: str) -> Iterator[tuple[_By, str, str]]:
    """The tools and kinds of tool in a query, each with the words for it. Other entities have only one spelling."""
    words = text.split()
    phrases = [*words, *map(" ".join, pairwise(words))]
    for category in categories_in(text):
        yield "category", category, next((phrase for phrase in phrases if category in categories_in(phrase)), "")
    for entity in entities_in(text):
        if entity.type == "tool":
            yield "entity", entity.key, next((phrase for phrase in phrases if _names(phrase, "entity", entity.key)), "")


def _names(text: str, by: _By, value: str) -> bool:
    return any(value == (entity.key if by == "entity" else entity.category) for entity in entities_in(text))
