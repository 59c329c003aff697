"""Which background work there is, and what wakes it."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from anyio.abc import TaskGroup

from memd.agents import TRANSCRIPT_FORMATS
from memd.daemon import malloc
from memd.daemon.jobs import Job
from memd.daemon.watcher import Watcher
from memd.engine.app import App
from memd.engine.ingest import indexing
from memd.engine.ingest.documents import catch_up_documents
from memd.engine.ingest.transcripts import catch_up_transcripts, history_files, watched_folders
from memd.engine.prompt.session_events import save_idle_sessions
from memd.engine.recall.calibration import scale_of
from memd.engine.request import Request
from memd.engine.team.following import catch_up_team_notes
from memd.engine.upkeep import schedule
from memd.sources import documents
from memd.sources.transcripts import containers
from memd.sources.transcripts.history_files import signature_of
from memd.state.namespace import Namespace

_RETRY_MODELS = 600.0  # seconds
_TIDY_EVERY = 60.0
_LOOK_AT_HISTORIES = 2.0
_LOOK_AT_CLOCK = 10.0  # timers stand still while a laptop sleeps, so upkeep goes by the wall clock
_QUIET_BEFORE_SAVING = 30.0  # saving the graph holds the interpreter's lock
_RERANKER_KEPT = 600.0


class Background:
    """The daemon's background jobs, and the watcher that wakes them."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._last_call = time.monotonic()
        self._trimmer = malloc.Trimmer()
        self._upkeep_indexed = app.last_upkeep
        self._changed_transcripts: set[Path | None] = set()  # None stands for all of them
        self._histories: dict[Path, tuple[int, ...] | None] = {}  # each one's signature when it was last looked at
        rescan = app.settings.sources.rescan_interval
        self._index = Job(app, "indexing", self._index_a_little, then=self._trimmer.after_work)
        self._notes = Job(app, "reading notes", self._read_notes, rescan, self._index.wake)
        self._transcripts = Job(app, "reading transcripts", self._read_transcripts, then=self._index.wake)
        read_documents = partial(catch_up_documents, app)
        # Without a folder, one pass clears those of old. The agents' memory lies among or beside their transcripts.
        every = rescan if app.paths.documents or app.paths.transcripts else None
        self._documents = Job(app, "reading documents", read_documents, every, self._index.wake, gather_for=0.1)
        self._team = Job(app, "reading team notes", partial(catch_up_team_notes, app), rescan, self._index.wake, 0.1)
        self._flush = Job(app, "saving state", self._flush_all, gather_for=0.1)
        self._upkeep = Job(app, "upkeep", self._keep_up, _LOOK_AT_CLOCK, self._index_after_upkeep)
        self._jobs: tuple[Job, ...] = (
            *(self._index, self._notes, self._transcripts, self._documents, self._team, self._flush, self._upkeep),
            Job(app, "rescanning", lambda: self._changed_transcripts.add(None), rescan, self._transcripts.wake),
            Job(app, "loading the model", self._load_embedder, _RETRY_MODELS, self._index.wake),
            Job(app, "fetching the reranker", lambda: app.reranker.prepare(retry=True), _RETRY_MODELS),
            Job(app, "fetching pinned models", self._fetch_pinned_models, _RETRY_MODELS),
            Job(app, "tidying", self._tidy, _TIDY_EVERY, self._trimmer.after_work),
        )
        watched = [folder for folder in app.paths.transcripts if folder in watched_folders(app)]
        if len(watched) < len(app.paths.transcripts):
            looking = Job(app, "checking histories", self._look_at_histories, _LOOK_AT_HISTORIES, self._read_if_changed)
            self._jobs = (*self._jobs, looking)
        roots = [app.paths.brain, *watched, *app.paths.documents]
        self._watcher = Watcher(roots, self._on_change, app.own.report, lambda: app.team_folders)

    def start(self, tasks: TaskGroup) -> None:
        tasks.start_soon(self._watcher.run)
        tasks.start_soon(self._trimmer.run)
        for job in self._jobs:
            tasks.start_soon(job.run)

    def stop(self) -> None:
        self._watcher.stop()

    def after_call(self, records_may_have_changed: bool) -> None:
        self._last_call = time.monotonic()
        self._trimmer.after_work()
        if any(namespace.has_deferred() for namespace in self._app.open_namespaces()):
            self._flush.wake()
        if records_may_have_changed:
            self._index.wake()

    def _on_change(self, paths: set[Path] | None) -> None:
        folders = watched_folders(self._app)
        for named in paths or [None]:
            path = named and Path(str(named).removesuffix("-wal"))  # a database changes in its log
            is_transcript = path is not None and containers.is_transcript(path, TRANSCRIPT_FORMATS.values())
            among_transcripts = path is None or any(path.is_relative_to(folder) for folder in folders)
            if among_transcripts and (is_transcript or path is None or path.is_dir()):  # a folder may have moved in
                self._changed_transcripts.add(path if is_transcript else None)
                self._transcripts.wake()
            if path is None or (
                path.is_relative_to(self._app.paths.brain) and not (is_transcript and among_transcripts)
            ):
                self._notes.wake()
            if path is None or self._may_hold_documents(path):
                self._documents.wake()
            if path is None or any(map(path.is_relative_to, self._app.team_folders)):
                self._team.wake()

    def _look_at_histories(self) -> None:
        for file in history_files(self._app):
            with suppress(OSError):
                if (signature := signature_of(file)) is None or signature != self._histories.get(file):
                    self._histories[file] = signature
                    self._changed_transcripts.add(file)

    def _read_if_changed(self) -> None:
        if self._changed_transcripts:
            self._transcripts.wake()

    def _may_hold_documents(self, path: Path) -> bool:
        among = any(path.is_relative_to(folder) for folder in self._app.paths.documents)
        among |= "memory" in path.parts and any(map(path.is_relative_to, self._app.paths.transcripts))
        return among and (path.suffix.lower() in documents.SUFFIXES or not path.is_file())

    def _read_notes(self) -> None:
        def read(namespace: Namespace) -> None:
            self._app.foreground.step_aside()
            namespace.rescan(patient=True)

        self._in_each_namespace(read)

    def _read_transcripts(self) -> None:
        changed = [self._changed_transcripts.pop() for _ in range(len(self._changed_transcripts))]
        try:
            catch_up_transcripts(self._app, None if None in changed else filter(None, changed))
        except BaseException:
            self._changed_transcripts.update(changed)
            raise

    def _index_a_little(self) -> bool:
        return self._in_each_namespace(partial(indexing.step, self._app))

    def _flush_all(self) -> None:
        self._in_each_namespace(Namespace.flush)

    def _in_each_namespace(self, work: Callable[[Namespace], object]) -> bool:
        """Run `work` until one namespace has more to do. A failure is raised once the others have had their turn."""
        failures = []
        for namespace in self._app.open_namespaces():
            try:
                if work(namespace):
                    return True
            except Exception as error:
                failures.append(error)
        if failures:
            raise failures[0]
        return False

    def _load_embedder(self) -> None:
        self._app.embedder.prepare(retry=True)
        if self._app.embedder.get():
            scale_of(self._app)  # another model is calibrated now, and not during a prompt
            malloc.give_back()  # loading leaves half the model's size free, and a backlog may allow no pause for long

    def _fetch_pinned_models(self) -> None:
        self._app.embedder.fetch_pinned()
        self._app.reranker.fetch_pinned()

    def _keep_up(self) -> None:
        if schedule.is_due(self._app):
            schedule.upkeep(self._app)

    def _index_after_upkeep(self) -> None:
        """Wake the index if a pass has run. Even an empty step passes over the whole index."""
        if self._upkeep_indexed != self._app.last_upkeep:
            self._upkeep_indexed = self._app.last_upkeep
            self._index.wake()

    def _tidy(self) -> None:
        app = self._app
        if app.clock() - app.last_reranked > _RERANKER_KEPT:
            app.reranker.unload()
        self._in_each_namespace(self._save_if_quiet)
        save_idle_sessions(Request.unrestricted(app, app.own))

    def _save_if_quiet(self, namespace: Namespace) -> None:
        if time.monotonic() - self._last_call > _QUIET_BEFORE_SAVING:
            namespace.indexer.save(unsaved_share=0.1)
