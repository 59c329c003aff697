"""The graph around a record or an entity, two steps out."""

from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import NamedTuple

from memd.api import knowledge as api
from memd.api import methods
from memd.core.errors import MemdError
from memd.core.facts.entities import Entity, entities_in
from memd.core.lifecycle.validity import is_withdrawn
from memd.core.model import Extract, Message, Note, Record
from memd.core.text.formatting import shorten
from memd.engine.entities.listing import ENTITY_PREFIX, entity_id
from memd.engine.handlers import Request, handles
from memd.engine.ingest import fact_extraction
from memd.store import mentions

_FURTHER_OUT = 4  # neighbours of each neighbour
_MOST_KNOWN = 50_000
_known_keys: dict[int, tuple[str, ...]] = {}
_Thing = Record | Entity


class _Step(NamedTuple):
    to: _Thing
    relation: str
    weight: float = 1.0
    inward: bool = False  # the relation reads from `to`


@handles(methods.GRAPH)
def graph(request: Request, params: api.Graph) -> api.Neighbourhood:
    fact_extraction.catch_up(request.app, request.namespace)
    record = None if params.id.startswith(ENTITY_PREFIX) else request.viewer.record(params.id, archived=True)
    here = request.app.projects.resolve(record.project if record else params.project, record=False)
    around = _Neighbours(request.within(here))
    centre = record or around.entity(params.id.removeprefix(ENTITY_PREFIX))
    nodes, edges = {params.id: _node(centre)}, dict[frozenset[str], api.Edge]()

    def take(start: _Thing, step: _Step) -> None:
        ends = [_node(start), _node(step.to)]
        if ends[1].id in nodes or len(nodes) < params.limit:
            nodes.setdefault(ends[1].id, ends[1])
            source, target = reversed(ends) if step.inward else ends
            edges.setdefault(frozenset((source.id, target.id)), api.Edge(source.id, target.id, *step[1:3]))

    near = around.steps(centre, params.limit - 1)
    for step in near:
        take(centre, step)
    further = [[(step.to, on) for on in around.steps(step.to, _FURTHER_OUT + 1)] for step in near]
    for turn in zip_longest(*further):  # in turns, so that no one neighbour takes all the room
        for start, step in filter(None, turn):
            take(start, step)
    return api.Neighbourhood(list(nodes.values()), list(edges.values()))


def _node(thing: _Thing) -> api.Node:
    if isinstance(thing, Entity):
        return api.Node(entity_id(thing.key), "entity", thing.name, thing.category or thing.type)
    title = "" if thing.kind == "fact" else getattr(thing, "title", "")  # a lesson's is only its occasion
    return api.Node(thing.id, thing.kind, shorten(title or thing.text, 80))


class _Neighbours:
    def __init__(self, request: Request) -> None:
        self._viewer, self._database = request.viewer, request.database
        self._projects = request.viewer.labels()
        self._notes = sorted(request.viewer.live_notes(), key=lambda note: -note.time)

    def entity(self, key: str) -> Entity:
        naming = (note for note in self._notes if key in _keys_in(note))
        in_notes = (entity for note in naming for entity in entities_in(note.text) if entity.key == key)
        if found := mentions.entity_of(self._database, key, self._projects) or next(in_notes, None):
            return found
        raise MemdError("not_found", f"no record names {entity_id(key)!r}")

    def steps(self, start: _Thing, most: int) -> list[_Step]:
        found = self._from_entity(start, most) if isinstance(start, Entity) else self._from_record(start)
        return list(islice((step for step in found if self._shows(step.to)), most))

    def _shows(self, thing: _Thing) -> bool:
        return isinstance(thing, Entity) or not is_withdrawn(thing, self._viewer.now)

    def _from_record(self, record: Record) -> Iterator[_Step]:
        related: list[tuple[str, str, float, bool]] = []
        if isinstance(record, Note):
            related += [(old, "replaces", 1.0, False) for old in record.supersedes]
            related += [(record.superseded_by, "replaces", 1.0, True)]
            related += [(rival, "contests", 1.0, False) for rival in self._viewer.rivals(record.id)]
        elif isinstance(record, Extract) and record.kind == "fact":
            related += [(record.source, "states", 1.0, True)]
        elif isinstance(record, Message):
            yield from (_Step(fact, "states") for fact in self._viewer.extracts_of([record.id]))
        links = sorted(self._viewer.links(record.id).items(), key=lambda link: -link[1])
        related += [(other, "linked", weight, False) for other, weight in links]
        others = self._viewer.records(other for other, *_ in related)
        yield from (_Step(others[one[0]], *one[1:]) for one in related if one[0] in others and one[0] != record.id)
        yield from (_Step(entity, "names") for entity in entities_in(record.text))

    def _from_entity(self, entity: Entity, most: int) -> Iterator[_Step]:
        """What names an entity: notes, then facts, then the latest messages."""
        yield from (_Step(note, "names", inward=True) for note in self._notes if entity.key in _keys_in(note))
        stated = self._viewer.facts(most, entity=entity.key)
        facts = [fact for fact in stated if entity.key in _keys_in(fact)]
        said = set(mentions.naming(self._database, entity.key, self._projects, most))
        others = self._viewer.records(said.difference(fact.source for fact in facts)).values()
        yield from (_Step(one, "names", inward=True) for one in (*facts, *sorted(others, key=lambda one: -one.time)))


def _keys_in(record: Record) -> tuple[str, ...]:
    """The keys of the entities in a record, cached by its hash: reading 10,000 notes again would take a second."""
    if (keys := _known_keys.get(hash(record.text))) is None:
        if len(_known_keys) > _MOST_KNOWN:
            _known_keys.clear()
        keys = _known_keys[hash(record.text)] = tuple(entity.key for entity in entities_in(record.text))
    return keys
