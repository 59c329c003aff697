"""The background work that follows a write: take facts from new messages, embed, and link into the graph."""

from concurrent.futures import ThreadPoolExecutor

from memd.engine.app import App
from memd.engine.ingest import fact_extraction
from memd.engine.priority import lower_priority
from memd.state.indexer import Map
from memd.state.namespace import Namespace

# One text alone leaves a core idle between the model's layers.
_TWO_AT_ONCE = ThreadPoolExecutor(2, "embedding", lower_priority)


def step(app: App, namespace: Namespace) -> bool:
    """Do a little of what is waiting. False means that nothing was."""
    if namespace.indexer.holds_erased_text:
        namespace.indexer.rebuild()
        return True
    read = fact_extraction.step(app, namespace)
    if (embedder := app.embedder.loaded) is None:
        return read
    pooled = app.settings.model.threads > 1

    def is_active(label: str) -> bool:
        return any(app.projects.belongs(label, project) for project in app.active_projects.latest)

    pool_map: Map = _TWO_AT_ONCE.map if pooled else map
    return namespace.indexer.step(embedder, app.foreground.step_aside, pool_map, is_active) or read
