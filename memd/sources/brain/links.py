"""Brain's weighted links between notes, in `associations.json`."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

from memd.sources import coerce
from memd.sources.brain.front_matter import timestamp
from memd.sources.brain.json_files import JsonFile, members

STATED_LINK_WEIGHT = 0.2


def read_links(content: object) -> dict[str, dict[str, float]]:
    links: dict[str, dict[str, float]] = {}
    edges = members(content, "edges")
    for source in edges:
        for target, edge in members(edges, source).items():
            weight = coerce.number(edge.get("weight") if isinstance(edge, dict) else edge, 0.0)
            if weight and source != target:
                links.setdefault(source, {})[target] = weight
                links.setdefault(target, {}).setdefault(source, weight)
    return links


def add_stated(links: dict[str, dict[str, float]], pairs: Iterable[tuple[str, str]]) -> None:
    """Add the links that records state themselves, in both directions."""
    for one, other in pairs:
        if one != other:
            links.setdefault(one, {}).setdefault(other, STATED_LINK_WEIGHT)
            links.setdefault(other, {}).setdefault(one, STATED_LINK_WEIGHT)


def add_links(file: JsonFile, note_id: str, others: Iterable[str], now: float) -> None:
    edge = {"weight": STATED_LINK_WEIGHT, "co_retrievals": 0, "last_activated": timestamp(now), "origin": "manual"}

    merge_edges(file, {note_id: dict.fromkeys(others, edge)})


def merge_edges(file: JsonFile, new: Mapping[str, Mapping[str, object]]) -> None:
    """Add edges in both directions. One that is there already stays as it is."""

    def add(content: dict[str, Any]) -> None:
        edges = content["edges"] = members(content, "edges")
        for one, others in new.items():
            for other, edge in others.items():
                for source, target in ((one, other), (other, one)):
                    edges[source] = {target: edge, **members(edges, source)}

    if new and not file.fault:
        file.update(add, {"version": 1, "edges": {}})


def drop_links(file: JsonFile, ids: Set[str]) -> None:
    def drop(content: dict[str, Any]) -> None:
        edges = members(content, "edges")
        for by_id in (edges, *(members(edges, source) for source in edges)):
            for note_id in [note_id for note_id in by_id if note_id in ids]:
                del by_id[note_id]

    file.update(drop)
