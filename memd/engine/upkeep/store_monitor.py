"""Look after the stores between passes of upkeep: say what is wrong with the disk, take up what a bad disk
cut short, confirm damage, and close the namespaces that nobody uses."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memd import disk
from memd.core.model import Problem
from memd.engine.app import App
from memd.engine.ingest import indexing
from memd.engine.ingest.transcripts import read_known_files
from memd.state import purge_plan
from memd.state.namespace import Namespace
from memd.state.reconcile import reconcile_notes
from memd.store import choices, integrity, recovery
from memd.store.database import STORAGE_ERRORS

_ROOM_TO_RESTORE = 3  # times the file's size: a copy to salvage from, the new file, and some to spare


class StoreMonitor:
    def __init__(self, memory: App) -> None:
        self.left_work = False  # for the index, after the last look
        self._memory = memory
        self._damaged: set[Path] = set()  # data folders
        self._purge_after = 0.0
        self._were_restored = {folder.parents[1] for folder in memory.paths.data.glob("namespaces/*/damaged/*")}

    def is_needed(self) -> bool:
        return self._memory.namespaces.are_too_many() or any(
            space.database.suspect or space.database.write_fault or space.problems.get("disk")
            for space in self._memory.open_spaces()
        )

    def look(self) -> None:
        self.left_work = False
        for space in self._memory.open_spaces():
            self._confirm_damage(space)
            self._take_up_work(space)
            self._finish_purge(space)
        self.report()
        close_idle_namespaces(self._memory)

    def report(self) -> None:
        """The user's own status also tells of every namespace's database that was set aside."""
        for space in self._memory.open_spaces():
            space.problems["disk"] = [*_obstacles(space)]
            space.problems["set aside"] = [*_set_aside(data := space.database.path.parent)]
            if space.problems["set aside"] and space is not self._memory.own:
                self._were_restored.add(data)
        self._memory.own.problems["set aside in namespaces"] = [
            problem for data in sorted(self._were_restored) for problem in _set_aside(data)
        ]

    def restorable(self) -> list[Path]:
        return [data for data in self._damaged if not _obstacle_to_restoring(data)]

    def _confirm_damage(self, space: Namespace) -> None:
        path = space.database.path
        if space.database.suspect and path.parent not in self._damaged:
            space.database.suspect = False
            if integrity.find(path):
                self._damaged = self._damaged | {path.parent}
        if path.parent in self._damaged:
            hindrance = _obstacle_to_restoring(path.parent)
            cause = "is damaged, and is restored as soon as that can be done" + (f"; {hindrance}" if hindrance else "")
            space.problems["damage"] = [Problem(str(path), cause)]

    def _take_up_work(self, space: Namespace) -> None:
        memory = self._memory
        with suppress(*STORAGE_ERRORS):  # the report says why
            if space.database.write_fault:
                space.database.try_writing()
            if space.problems.get("disk") and not any(_obstacles(space)):
                reconcile_notes(space, memory.clock())
                indexing.save(space)
                self.left_work = True
            if choices.load(space.database, recovery.RESTORED):
                self.left_work = True
                _read_transcripts_again(memory, space)

    def _finish_purge(self, space: Namespace) -> None:
        memory, began = self._memory, time.monotonic()
        try:
            if not purge_plan.is_unfinished(space):
                space.problems.pop("purge", None)
            elif began >= self._purge_after:
                with space.writing:
                    began = time.monotonic()
                    reconcile_notes(space, memory.clock())
                    purge_plan.carry_out(space, memory.sessions if space is memory.own else None)
                space.problems.pop("purge", None)
                self.left_work = True
        except STORAGE_ERRORS as error:
            # Each try rewrites the database and keeps other writers out, so it gets a tenth of the time.
            self._purge_after = began + 10 * (time.monotonic() - began)
            cause = f"a purge is unfinished, and is tried again: {disk.cause(error)}"
            space.problems["purge"] = [Problem(str(space.database.path.parent), cause)]


def close_idle_namespaces(memory: App) -> None:
    def put_in_order(space: Namespace, was_used: bool) -> bool:
        try:
            if space.database.suspect or "damage" in space.problems or purge_plan.is_unfinished(space):
                return False
            if was_used and (memory.embedder.is_coming or indexing.step(memory, space)):
                return False
            space.flush()
            indexing.save(space)
        except STORAGE_ERRORS:
            return False
        return True

    memory.namespaces.close_idle(put_in_order)


def _read_transcripts_again(memory: App, space: Namespace) -> None:
    """The watcher reads only the watched folders, and these may have been ingested from anywhere."""
    read_known_files(memory, space)
    with space.database.write() as write:
        choices.save(write, recovery.RESTORED, False)


def _obstacles(space: Namespace) -> Iterator[Problem]:
    data = space.database.path.parent
    for folder, fault, cost in (
        (data, space.database.write_fault, "nothing new can be kept"),
        (space.brain.root, "", "notes can't be written"),
        (space.cache.folder, "", "the next start will be slower"),
    ):
        if fault := fault or disk.obstacle(folder):
            yield Problem(str(folder), f"{fault}, so {cost}; recall goes on")


def _obstacle_to_restoring(data: Path) -> str:
    size = 0
    with suppress(OSError):
        size = (data / "memd.db").stat().st_size
    return disk.obstacle(data, _ROOM_TO_RESTORE * size + 1_000_000)


def _set_aside(data: Path) -> Iterator[Problem]:
    for folder in recovery.set_aside(data):
        with suppress(OSError):
            kept = " The damaged files are in this folder, until a purge deletes them." * bool(
                recovery.files_in(folder)
            )
            report = (folder / recovery.REPORT).read_text(errors="replace").strip()
            yield Problem(str(folder), f"{report}{kept} Delete or move the folder to clear this message.")
