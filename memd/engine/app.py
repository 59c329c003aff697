"""The parts that use cases are given. Nothing here knows what is done with them."""

import re
import threading
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from memd.config import Paths, Settings
from memd.core.errors import MemdError
from memd.core.model import Clock, digest
from memd.engine.model_loader import ModelSlot
from memd.engine.priority import Foreground
from memd.index.transformer import Embedder, Reranker
from memd.state import startup
from memd.state.namespace import Namespace
from memd.state.projects import Projects
from memd.state.registry import Registry
from memd.state.sessions import Sessions
from memd.store import choices

_DEFAULT_NAMESPACE = "default"
_VACANT = "vacant"  # stands in for every namespace that nobody has written to


class App:
    def __init__(self, settings: Settings, paths: Paths, clock: Clock) -> None:
        self.settings = settings
        self.paths = paths
        self.clock = clock
        self.started = clock()
        self.stopping = threading.Event()
        self.foreground = Foreground()
        self.socket = Path()  # once there is one
        self.files_seen: dict[tuple[str | None, str], str] = {}  # by caller and memory file, the text's digest
        self.last_reranked = 0.0
        self.keeping_up = threading.Lock()
        self.reading_documents = threading.Lock()
        models = settings.model
        self.embedder = ModelSlot(models.embedding, partial(Embedder, threads=models.threads), self.stopping)
        self.reranker = ModelSlot(models.reranker, partial(Reranker, threads=models.threads), self.stopping)
        startup.restoring(paths.data, clock(), self._open_own)
        self.namespaces = Registry(paths, clock)

    def _open_own(self) -> None:
        own = startup.open_space(self.paths.data, self.paths.cache, self.paths.brain, self.clock())
        self.projects = Projects(own.database, self.settings)
        # What `configure_auto_recall` has set, over the file and the environment.
        chosen = choices.load(own.database, "auto_recall") or {}
        self.auto_recall = replace(self.settings.auto_recall, **chosen)
        self.last_upkeep: float = choices.load(own.database, "last upkeep") or self.started
        own.defer(partial(choices.save, name="last upkeep", value=self.last_upkeep))
        self.own, self.sessions = own, Sessions(own)

    def space(self, namespace: str | None, *, create: bool = False) -> Namespace:
        if namespace is None or namespace == _DEFAULT_NAMESPACE:
            return self.own
        if not namespace.strip():
            raise MemdError("invalid_params", "`namespace` is empty; leave it out for the user's own store")
        # The hash keeps names apart that differ only in case or punctuation.
        folder = f"{re.sub('[^a-z0-9]+', '-', namespace.lower())[:40].strip('-')}-{digest(namespace)}"
        exists = create or (self.paths.data / "namespaces" / folder).exists()
        return self.namespaces.use(folder if exists else _VACANT)

    def open_spaces(self) -> Iterator[Namespace]:
        return chain([self.own], self.namespaces.open_now())

    def every_space(self) -> Iterator[Namespace]:
        return chain([self.own], map(self.namespaces.use, self.namespaces.on_disk()))

    def check_running(self) -> None:
        """Long work calls this between steps, so that a shutdown doesn't wait for it."""
        if self.stopping.is_set():
            raise MemdError("unavailable", "the daemon is stopping")
