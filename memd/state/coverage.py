"""What one entry of `projects.isolated` or `projects.excluded` covers.

It covers the projects that it names, whatever is or was below one of their folders, and every other checkout of those.
Only facts about folders are stored, and this is worked out from them at each start, so removing an entry lifts it.
"""

import os

from memd.config import absolute
from memd.sources.workspace import folder_name, key_for, remote_of
from memd.state.folder_index import FolderIndex, all_above, is_within
from memd.store.folders import Folder


class Coverage:
    """One entry, and the keys and names that it covers so far. They only ever grow."""

    def __init__(self, setting: str, entry: str) -> None:
        self.setting, self.entry = setting, entry
        is_path = entry == "~" or entry.startswith(("/", "~/"))
        self.paths: tuple[str, ...] = (str(absolute(entry)), os.path.realpath(absolute(entry))) if is_path else ()
        self._paths = {path.casefold() for path in self.paths}
        self._name = "" if is_path else entry.rstrip("/").casefold()
        self._key = self._name and key_for(remote_of(self._name) or self._name)
        self.keys: set[str] = set()
        self.own_keys: set[str] = set()  # of the projects that the entry itself names
        self.names = {folder_name(path).casefold() for path in self.paths} if is_path else {self._name, self._key}
        self._places: set[str] = set()

    def names_place(self, place: str) -> bool:
        return place.casefold() in self._paths or os.path.basename(place).casefold() == self._name != ""

    def names_folder(self, root: str, folder: Folder) -> bool:
        labels = {label.casefold() for label in (*folder.keys, *folder.names) if label}
        return self._name in labels or self._key in labels or any(map(self.names_place, (root, *folder.places)))

    def includes(self, root: str, folder: Folder) -> bool:
        if not self.keys.isdisjoint(folder.keys) or self.names_folder(root, folder):
            return True
        places = (root, *folder.places)
        return any(outer in self._places or self.names_place(outer) for outer in all_above(places)) or any(
            is_within(place.casefold(), path) for place in places for path in self._paths
        )

    def notice(self, root: str, folder: Folder, index: FolderIndex) -> None:
        """Take in a new or changed folder if it is covered, and all that this brings with it."""
        waiting = [(root, folder)] if self.includes(root, folder) else []
        while waiting:
            root, folder = waiting.pop()
            keys, places = set(folder.keys) - self.keys, {root, *folder.places} - self._places
            self.keys |= keys
            self._places |= places
            self.names.update(name.casefold() for name in folder.names)
            if self.names_folder(root, folder):
                self.own_keys.update(folder.keys)
            for found in (*map(index.with_key, keys), *map(index.below, places)):
                waiting += found.items()
