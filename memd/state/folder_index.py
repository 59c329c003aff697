"""The known folders in memory, by key, name, mark and place. Adding one costs the same however many there are."""

import os
from collections.abc import Iterable
from functools import lru_cache

from memd.sources.workspace import with_parents
from memd.store.folders import Folder

_Roots = dict[str, dict[str, None]]


class FolderIndex:
    """One thread at a time may add, while any number read."""

    def __init__(self) -> None:
        self.by_root: dict[str, Folder] = {}
        self._by_key: _Roots = {}
        self._by_name: _Roots = {}
        self._by_mark: _Roots = {}
        self._by_place: _Roots = {}
        self._below: _Roots = {}

    def add(self, root: str, folder: Folder) -> None:
        old, self.by_root[root] = self.by_root.get(root), folder
        tables = (self._by_key, self._by_name, self._by_mark, self._by_place, self._below)
        before = _entries(root, old) if old else [set[str]()] * len(tables)
        for table, had, has in zip(tables, before, _entries(root, folder), strict=True):
            for entry in has - had:
                table.setdefault(entry, {})[root] = None
            for entry in had - has:
                del table[entry][root]

    def has_key(self, key: str) -> bool:
        return bool(self._by_key.get(key))

    def with_key(self, key: str) -> dict[str, Folder]:
        return self._found(self._by_key, key)

    def with_name(self, name: str) -> dict[str, Folder]:
        return self._found(self._by_name, name.casefold())

    def with_mark(self, mark: str) -> dict[str, Folder]:
        return self._found(self._by_mark, mark)

    def at(self, place: str) -> dict[str, Folder]:
        return self._found(self._by_place, place)

    def below(self, place: str) -> dict[str, Folder]:
        return self._found(self._below, place)

    def _found(self, table: _Roots, entry: str) -> dict[str, Folder]:
        """By root; first the folder that best stands for its project."""
        found = [(root, self.by_root[root]) for root in list(table.get(entry, ()))]
        return dict(sorted(found, key=lambda pair: (pair[1].moved_away, not pair[1].has_remote)))


@lru_cache(maxsize=4096)
def above(place: str) -> tuple[str, ...]:
    """The folders that hold this one, the nearest first."""
    return tuple(with_parents(place)[1:])


def all_above(places: Iterable[str]) -> set[str]:
    return {outer for place in places for outer in above(place)}


def is_within(place: str, folder: str) -> bool:
    return os.path.join(place, "").startswith(os.path.join(folder, ""))


def _entries(root: str, folder: Folder) -> list[set[str]]:
    places, names = {root, *folder.places}, {name.casefold() for name in folder.names}
    return [set(folder.keys), names, set(folder.fingerprints), places, all_above(places)]
