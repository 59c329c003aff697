"""Change detection for a Brain folder, by `stat` alone. An idle daemon runs it every minute, so it is kept lean."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from memd.disk import CLOCK_TICK_NS
from memd.sources.brain.note_files import is_note_path
from memd.sources.vaults import SETTINGS_FOLDER


@dataclass
class FileStats:
    """The state of a folder's files at one moment, to compare with another."""

    notes: dict[str, int] = field(default_factory=dict)  # by path, a hash of its inode, size and times
    others: set[str] = field(default_factory=set)  # all else, by name alone
    meta_files: list[str] = field(default_factory=list)
    vaults: list[str] = field(default_factory=list)  # the folders that hold Obsidian's settings
    newest_change: int = 0
    too_fresh: set[str] = field(default_factory=set)  # a second write could still leave these the same times

    def changed_since(self, before: "FileStats") -> set[str] | None:
        """The note files that are new or may have changed; None if something else has, or a file has gone."""
        if self.others != before.others:
            return None
        if self.notes == before.notes:
            return before.too_fresh
        if not self.notes.keys() >= before.notes.keys():
            return None
        return before.too_fresh.union(path for path, stamp in self.notes.items() if before.notes.get(path) != stamp)

    def seconds_quiet(self) -> float:
        return abs(time.time_ns() - self.newest_change) / 1e9


def stat_files(root: Path) -> FileStats:
    stats, folders = FileStats(), [""]
    while folders:
        folder = folders.pop()
        try:
            # Through a descriptor, the kernel doesn't walk the whole path again for each file.
            descriptor = os.open(f"{root}/{folder}", os.O_RDONLY | os.O_DIRECTORY)
            try:
                folders += _stat_folder(stats, folder, descriptor)
            finally:
                os.close(descriptor)
        except OSError as error:
            stats.others.add(f"{folder}/{error.errno}")
    return stats


def _stat_folder(stats: FileStats, folder: str, descriptor: int) -> list[str]:
    """Add one folder's files to `stats`, and return the folders in it."""
    status = os.fstat(descriptor)
    stats.others.add(f"{folder}/{status.st_dev} {status.st_ino}")
    below, notes, times, now = [], stats.notes, [stats.newest_change, status.st_ctime_ns], time.time_ns()
    with os.scandir(descriptor) as listing:
        for entry in listing:
            if (name := entry.name)[0] == "." or name == "node_modules":
                stats.vaults += [folder] * (name == SETTINGS_FOLDER)
                continue
            path = folder + name
            if entry.is_dir(follow_symlinks=False):
                below.append(f"{path}/")
            elif name[-3:] == ".md" or is_note_path(path):
                try:
                    status = entry.stat()
                except OSError as error:
                    stats.others.add(f"{path}/{error.errno}")
                    continue
                times.append(changed := status.st_ctime_ns)
                notes[path] = hash((status.st_ino, status.st_size, status.st_mtime_ns, changed))
                if changed > now - CLOCK_TICK_NS and changed < time.time_ns() + CLOCK_TICK_NS:
                    stats.too_fresh.add(path)
            else:
                stats.others.add(path)
                stats.meta_files += [path] * (name == "_meta.json")
                with suppress(OSError):
                    times += [entry.stat().st_ctime_ns] if name.endswith(".json") else []
    stats.newest_change = max(times)
    return below
