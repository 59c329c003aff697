"""The application: the settings, models and namespaces that every use case shares."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from uuid import uuid4

from dateutil.tz import tzlocal
from msgspec.structs import replace

from memd.config import Paths, Settings, absolute
from memd.core.errors import MemdError
from memd.core.model import Clock
from memd.core.pauses import Pause, Pauses
from memd.engine.active_projects import ActiveProjects
from memd.engine.model_loader import ModelSlot
from memd.engine.priority import Foreground
from memd.index.transformer import Embedder, Reranker
from memd.sources.vaults import Rules
from memd.sources.working_tree import WorkingTrees
from memd.state import startup
from memd.state.namespace import Namespace
from memd.state.projects import Projects
from memd.state.registry import Registry
from memd.store import choices


class App:
    """The long-lived parts of one daemon. Nothing here knows what is done with them."""

    def __init__(self, settings: Settings, paths: Paths, clock: Clock) -> None:
        self.settings = settings
        self.paths = paths
        self.clock = clock
        self.zone = tzlocal()
        self.started = clock()
        self.identity = uuid4().hex  # another after each start, and each restore
        self.stopping = threading.Event()
        self.foreground = Foreground()
        self.socket = Path()  # once there is one
        self.files_seen: dict[tuple[str | None, str], str] = {}  # by caller and memory file, the text's digest
        self.transcripts_seen: dict[Path, tuple[int, ...] | None] = {}
        self.active_projects = ActiveProjects()
        self.last_reranked = 0.0
        self.working_trees = WorkingTrees()
        # So that the background and a call don't do the same job at once.
        self.upkeep_lock, self.documents_lock, self.facts_lock = (threading.Lock() for _ in range(3))
        self.team_lock = threading.Lock()
        self.team_folders: list[Path] = []  # those that are followed, for the watcher
        sources, models = settings.sources, settings.model
        self.folder_rules = Rules(
            tuple(map(absolute, sources.excluded_paths)),
            tuple(map(absolute, sources.on_request_paths)),
            sources.daily_notes,
        )
        self.embedder = ModelSlot(models.embedding, partial(Embedder, threads=models.threads), self.stopping)
        self.reranker = ModelSlot(models.reranker, partial(Reranker, threads=models.threads), self.stopping)
        startup.restoring(paths.data, clock(), self._open_own)
        self.registry = Registry(paths, clock)

    def _open_own(self) -> None:
        self.own = own = startup.open_namespace(
            self.paths.data, self.paths.cache, self.paths.brain, self.clock, self.folder_rules
        )
        self.projects = Projects(own.database, self.settings)
        # What `configure_auto_recall` has set, over the file and the environment.
        self.auto_recall = replace(self.settings.auto_recall, **choices.load(own.database, "auto_recall") or {})
        self.pauses = Pauses(Pause(*saved) for saved in choices.load(own.database, "pauses") or ())
        self.last_upkeep: float = choices.load(own.database, "last upkeep") or self.started
        own.defer(partial(choices.save, name="last upkeep", value=self.last_upkeep))

    def lease(
        self, name: str | None, create: bool = False, required: bool = False
    ) -> AbstractContextManager[Namespace]:
        if name is None or name == "default":
            return nullcontext(self.own)
        return self.registry.lease(self.registry.folder_of(name, create, required))

    def open_namespaces(self) -> Iterator[Namespace]:
        return chain([self.own], self.registry.open_now())

    def check_running(self) -> None:
        """Raise if the daemon is stopping. Long work calls this between steps, so that a shutdown doesn't wait."""
        if self.stopping.is_set():
            raise MemdError("unavailable", "the daemon is stopping")

    def pause(self) -> None:
        """Between two steps of long work: let urgent calls go first, or stop for a shutdown."""
        self.check_running()
        self.foreground.step_aside()
