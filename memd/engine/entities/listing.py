"""The people, projects, tools, files and symbols that messages name."""

from memd.api import knowledge as api
from memd.api import methods
from memd.api.records import Entity
from memd.core.facts.gazetteer import CATEGORIES
from memd.engine.handlers import Request, handles
from memd.engine.ingest import fact_extraction
from memd.store import mentions

ENTITY_PREFIX = "entity:"


def entity_id(key: str) -> str:
    return ENTITY_PREFIX + key


@handles(methods.ENTITIES)
def list_entities(request: Request, params: api.Entities) -> api.EntityList:
    fact_extraction.catch_up(request.app, request.namespace)
    projects = request.viewer.only_here().labels()
    category = (params.category or "").strip().lower()
    category = CATEGORIES.get(category, category)  # "databases", "db"
    found, total = mentions.tally(request.database, projects, params.type or "", category, params.limit)
    shown = [
        Entity(entity_id(one.key), one.name, one.type, one.messages, one.last_named, one.category) for one in found
    ]
    return api.EntityList(shown, total)
