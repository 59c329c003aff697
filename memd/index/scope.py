"""The scope of a search: which records it may see."""

import math
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

import numpy as np

from memd.core.kinds import KINDS
from memd.core.ranking.turn_evidence import Situation
from memd.index.arrays import Array
from memd.index.catalog import Catalog

_ALL = slice(None)


class Scope(NamedTuple):
    """The filters of one search: by project, kind, state and time."""

    now: float
    crossing_from: Callable[[str], bool]  # by project label, for the kinds that cross projects
    confined_from: Callable[[str], bool]  # for the kinds that don't
    kinds: Collection[str] = tuple(KINDS)
    archived: bool = False
    since: float = 0.0
    until: float = math.inf
    only_keys: Collection[int] | None = None
    situation: Situation | None = None  # of a prompt, which gets turns in place of messages
    # Notes of these projects compete only with each other, because the rest must pass a higher threshold.
    home: Callable[[str], bool] | None = None
    summarised: Collection[int] = ()  # keys of archived notes that are searched on their summary's behalf
    brought: Collection[int] = ()  # keys of messages that are candidates, however they match
    implied: Mapping[str, Collection[int]] | None = None  # keys of records that count as holding a term of the query
    requested: bool = True  # someone asked for this search, so it also sees what is never injected


def allowed_records(catalog: Catalog, scope: Scope, rows: Array | slice = _ALL) -> Array:
    """A mask of these rows of the catalog."""
    # Each project's kinds as the bits of one small number, which makes the passes over all records cheap.
    wanted = [kind for kind in KINDS.values() if kind.name in scope.kinds]
    shared = sum(1 << kind.code for kind in wanted if kind.crosses_projects)
    local = sum(1 << kind.code for kind in wanted if not kind.crosses_projects)
    kinds_by_label = np.array(
        [
            (shared if scope.crossing_from(label) else 0) | (local if scope.confined_from(label) else 0)
            for label in catalog.projects.by_number
        ],
        np.uint16,
    )
    allowed: Array = (kinds_by_label.take(catalog.project.values[rows]) >> catalog.kind.values[rows] & 1).astype(bool)
    allowed &= catalog.alive.values[rows]
    in_state = catalog.archived.values[rows] == scope.archived
    if scope.summarised:
        archived = np.flatnonzero(catalog.archived.values[rows])
        in_state[archived] = np.isin(catalog.key.values[rows][archived], list(scope.summarised))
    allowed &= in_state
    allowed &= catalog.expires.values[rows] > scope.now
    if not scope.requested:
        allowed &= ~catalog.on_request.values[rows]
    if scope.since or scope.until < math.inf:
        allowed &= (catalog.time.values[rows] >= scope.since) & (catalog.time.values[rows] < scope.until)
    if scope.only_keys is not None:
        allowed &= np.isin(catalog.key.values[rows], list(scope.only_keys))
    return allowed
