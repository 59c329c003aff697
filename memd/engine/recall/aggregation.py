"""Questions that count or list get every fact of the kind, where a search would give the best few."""

import re
from collections.abc import Callable
from typing import NamedTuple

from memd.api import records as api
from memd.core.facts.aggregate_query import Listing, listing_of
from memd.core.facts.entities import Entity, entities_in
from memd.core.model import Extract
from memd.core.ranking.query import Query
from memd.core.text.terms import terms
from memd.engine.entities.listing import entity_id
from memd.engine.recall.query_expansion import facts_about
from memd.engine.request import Request
from memd.engine.serializers import brief_view
from memd.index.scope import Scope
from memd.state.viewer import Viewer

_MOST_READ, _MOST_SHOWN = 5000, 200
_PROJECT_NOUN = re.compile(r"^(?:project|repo) | (?:project|repo|repository|codebase)$")


class Listed(NamedTuple):
    """Every fact of the kind that a question counts or lists."""

    subject: str
    facts: list[Extract]  # newest first
    entities: dict[str, tuple[Entity, list[Extract]]]  # those of the kind asked for, by key


def listed_for(request: Request, query: Query, scope: Scope) -> Listed | None:
    if (listing := listing_of(query.text)) is None:
        return None
    by_entity = _entity_filter(listing)
    viewer = request.viewer.narrowed(scope.confined_from)
    subject, is_wanted = _narrowed(request, listing, query, viewer)
    listed, said = Listed(subject, [], {}), set()
    for fact in viewer.facts(_MOST_READ, listing.fact_type, **by_entity):
        statement = (fact.project, fact.text.casefold())
        if statement in said or not (scope.since <= fact.time < scope.until and is_wanted(fact)):
            continue
        said.add(statement)
        named = [entity for entity in entities_in(fact.text) if _is_asked_for(entity, listing)] if by_entity else []
        for entity in named:
            listed.entities.setdefault(entity.key, (entity, []))[1].append(fact)
        if named or not by_entity:
            listed.facts.append(fact)
    return listed if listed.facts else None


def _entity_filter(listing: Listing) -> dict[str, str]:
    if listing.category:
        return {"category": listing.category}
    return {"type": listing.entity_type} if listing.entity_type else {}


def _narrowed(
    request: Request, listing: Listing, query: Query, viewer: Viewer
) -> tuple[str, Callable[[Extract], bool]]:
    """What is counted, in words and as a test."""
    if words := set(terms(listing.topic)):
        name = _PROJECT_NOUN.sub("", listing.topic)
        named = {label for label in viewer.labels() if request.app.projects.name(label).casefold() == name}
        if named and name != listing.topic:
            return f"{listing.subject} in {name}", lambda fact: fact.project in named
        by_tool = facts_about(viewer, listing.topic, _MOST_READ)
        return (
            f"{listing.subject} about {listing.topic}",
            lambda fact: fact.project in named or fact.id in by_tool or not words.isdisjoint(terms(fact.text)),
        )
    # Only without a topic, of which a time can be part: "deploying on Friday".
    if period := query.period:
        start, end = period
        return (
            f"{listing.subject} from {request.day(start)} to {request.day(end - 1)}",
            lambda fact: start <= fact.time < end,
        )
    return listing.subject, lambda _: True


def listing_view(request: Request, listed: Listed) -> api.Listing:
    return api.Listing(
        subject=listed.subject,
        total=len(listed.facts),
        facts=[brief_view(request, fact) for fact in listed.facts[:_MOST_SHOWN]],
        entities=[
            api.Entity(entity_id(key), entity.name, entity.type, len(facts), facts[0].time, entity.category)
            for key, (entity, facts) in listed.entities.items()
        ],
    )


def _is_asked_for(entity: Entity, listing: Listing) -> bool:
    return listing.entity_type in ("", entity.type) and listing.category in ("", entity.category)
