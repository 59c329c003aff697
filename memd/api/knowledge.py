"""Entities, facts, and how records hang together."""

from typing import Annotated, Literal

from msgspec import Meta

from memd.api.base import Id, Label, Namespace, Params, PathText, ProjectName, Result, means
from memd.api.records import Entity

EntityType = Literal["person", "project", "tool", "file", "symbol"]


class Entities(Params, frozen=True, kw_only=True):
    """The parameters of `entities`."""

    type: EntityType | None = None
    category: Annotated[Label | None, means("A kind of tool, such as `database`")] = None
    project: ProjectName = None
    limit: Annotated[int, Meta(ge=1, le=10_000)] = 50
    namespace: Namespace = None


class EntityList(Result):
    """The result of `entities`."""

    entities: Annotated[list[Entity], means("The most named first")]
    total: int


class Graph(Params, frozen=True, kw_only=True):
    """The parameters of `graph`."""

    id: Annotated[str, Meta(min_length=1, max_length=400), means("A record's or an entity's id")]
    limit: Annotated[int, Meta(ge=1, le=200), means("The most nodes")] = 40
    project: Annotated[PathText | None, means("For an entity, the project that it is seen from")] = None
    namespace: Namespace = None


class Node(Result):
    """A record or an entity in a graph."""

    id: str
    kind: Annotated[str, means("A record's kind, or `entity`")]
    label: str
    type: Annotated[str, means("An entity's category or type")] = ""


class Edge(Result):
    """A relation between two nodes."""

    source: str
    target: str
    relation: Annotated[str, means("`names`, `states`, `linked`, `replaces` or `contests`")]
    weight: float


class Neighbourhood(Result):
    """The result of `graph`."""

    nodes: Annotated[list[Node], means("The centre first")]
    edges: list[Edge]


class Promote(Params, frozen=True, kw_only=True):
    """The parameters of `promote`."""

    id: Id
    namespace: Namespace = None
