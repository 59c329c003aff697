"""The people, projects, tools, files and symbols that messages name."""

from memd.api import knowledge as api
from memd.api.records import Entity
from memd.core.facts.gazetteer import CATEGORIES
from memd.engine.app import App
from memd.engine.ingest import fact_extraction
from memd.store import mentions

ENTITY_PREFIX = "entity:"


def entity_id(key: str) -> str:
    return ENTITY_PREFIX + key


def list_entities(memory: App, params: api.Entities) -> api.EntityList:
    space = memory.space(params.namespace)
    fact_extraction.catch_up(memory, space)
    projects = space.labels(memory.projects.listing(params.project))
    category = (params.category or "").strip().lower()
    category = CATEGORIES.get(category, category)  # "databases", "db"
    found, total = mentions.tally(space.database, projects, params.type or "", category, params.limit)
    shown = [
        Entity(entity_id(one.key), one.name, one.type, one.messages, one.last_named, one.category) for one in found
    ]
    return api.EntityList(shown, total)
