"""The store monitor, which runs between passes of upkeep.

It says what is wrong with the disk, takes up what a bad disk cut short, confirms damage, and closes idle namespaces.
"""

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
from memd.store import choices, integrity, recovery
from memd.store.database import STORAGE_ERRORS

_ROOM_TO_RESTORE = 3  # times the file's size: a copy to salvage from, the new file, and some to spare


class StoreMonitor:
    """Watches over the open stores, and remembers which are damaged."""

    def __init__(self, app: App) -> None:
        self.left_work = False  # for the index, after the last look
        self._app = app
        self._damaged: set[Path] = set()  # data folders
        self._purge_after = 0.0
        self._were_restored = {folder.parents[1] for folder in app.paths.data.glob("namespaces/*/damaged/*")}

    def is_needed(self) -> bool:
        return self._app.registry.are_too_many() or any(
            namespace.database.suspect or namespace.database.write_fault or namespace.problems.get("disk")
            for namespace in self._app.open_namespaces()
        )

    def look(self) -> None:
        self.left_work = False
        for namespace in self._app.open_namespaces():
            self._confirm_damage(namespace)
            self._take_up_work(namespace)
            self._finish_purge(namespace)
        self.report()
        close_idle_namespaces(self._app)

    def report(self) -> None:
        """Say what is wrong. The user's own status also tells of every namespace's database that was set aside."""
        for namespace in self._app.open_namespaces():
            namespace.report("disk", [*_obstacles(namespace)])
            namespace.report("set aside", [*_set_aside(namespace.folder)])
            if "set aside" in namespace.problems and namespace is not self._app.own:
                self._were_restored.add(namespace.folder)
        self._app.own.report(
            "set aside in namespaces", [problem for data in sorted(self._were_restored) for problem in _set_aside(data)]
        )

    def restorable(self) -> list[Path]:
        return [data for data in self._damaged if not _obstacle_to_restoring(data)]

    def _confirm_damage(self, namespace: Namespace) -> None:
        path = namespace.database.path
        if path.parent not in self._damaged and namespace.database.take_suspicion() and integrity.find(path):
            self._damaged = self._damaged | {path.parent}
        if path.parent in self._damaged:
            hindrance = _obstacle_to_restoring(path.parent)
            cause = "is damaged, and is restored as soon as that can be done" + (f"; {hindrance}" if hindrance else "")
            namespace.report("damage", [Problem(str(path), cause)])

    def _take_up_work(self, namespace: Namespace) -> None:
        app = self._app
        with suppress(*STORAGE_ERRORS):  # the report says why
            if namespace.database.write_fault:
                namespace.database.try_writing()
            if namespace.problems.get("disk") and not any(_obstacles(namespace)):
                namespace.rescan()
                namespace.indexer.save()
                self.left_work = True
            if choices.load(namespace.database, recovery.RESTORED):
                self.left_work = True
                _read_transcripts_again(app, namespace)

    def _finish_purge(self, namespace: Namespace) -> None:
        began = time.monotonic()
        try:
            if not purge_plan.is_unfinished(namespace):
                namespace.report("purge", [])
            elif began >= self._purge_after:
                with namespace.write() as writer:
                    began = time.monotonic()
                    writer.finish_purges()
                namespace.report("purge", [])
                self.left_work = True
        except STORAGE_ERRORS as error:
            # Each try rewrites the database and keeps other writers out, so it gets a tenth of the time.
            self._purge_after = began + 10 * (time.monotonic() - began)
            cause = f"a purge is unfinished, and is tried again: {disk.cause(error)}"
            namespace.report("purge", [Problem(str(namespace.folder), cause)])


def close_idle_namespaces(app: App) -> None:
    def put_in_order(namespace: Namespace, was_used: bool) -> bool:
        try:
            if namespace.database.suspect or "damage" in namespace.problems or purge_plan.is_unfinished(namespace):
                return False
            if was_used and (app.embedder.is_coming or indexing.step(app, namespace)):
                return False
            namespace.flush()
            namespace.indexer.save()
        except STORAGE_ERRORS:
            return False
        return True

    app.registry.close_idle(put_in_order)


def _read_transcripts_again(app: App, namespace: Namespace) -> None:
    """Read every known transcript after a restore. The watcher would miss those ingested from other folders."""
    read_known_files(app, namespace)
    with namespace.write(scan=False) as writer:
        writer.save_choice(recovery.RESTORED, False)


def _obstacles(namespace: Namespace) -> Iterator[Problem]:
    data = namespace.folder
    for folder, fault, cost in (
        (data, namespace.database.write_fault, "nothing new can be kept"),
        (namespace.brain.root, "", "notes can't be written"),
        (namespace.cache.folder, "", "the next start will be slower"),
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
