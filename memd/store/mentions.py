"""The table of the entities that each message names."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memd.core.facts.entities import Entity
from memd.core.model import Message
from memd.store.database import AMONG, Database, Transaction, as_json

PROGRESS = "messages read"  # the choice that says how far they have been read for entities and facts
_LIVE = f"FROM mentions JOIN messages USING (seq) WHERE NOT archived AND +project {AMONG}"


class EntityCount(NamedTuple):
    """An entity, with how many messages name it and when the last did."""

    key: str
    name: str
    type: str
    category: str
    messages: int
    last_named: float


def replace(write: Transaction, named: Mapping[Message, Sequence[Entity]]) -> None:
    write.execute(f"DELETE FROM mentions WHERE message {AMONG}", (as_json([message.id for message in named]),))
    rows = [
        (message.id, entity.key, message.seq, entity.name, entity.type, entity.category)
        for message, entities in named.items()
        for entity in entities
    ]
    write.executemany("INSERT OR IGNORE INTO mentions VALUES (?, ?, ?, ?, ?, ?)", rows)


def naming(database: Database, key: str, projects: Sequence[str], most: int) -> list[str]:
    """The ids of the latest messages that name an entity."""
    query = f"SELECT message {_LIVE} AND entity = ? ORDER BY mentions.seq DESC LIMIT ?"
    return [message for (message,) in database.read(query, as_json(projects), key, most)]


def tally(
    database: Database, projects: Sequence[str], entity_type: str, category: str, limit: int
) -> tuple[list[EntityCount], int]:
    """The most named, and how many there are."""
    # Counted from the index alone. Joining each mention to its message takes ten times as long.
    rows = database.scan(
        "SELECT key, mentions.name, mentions.type, named_as, count, time, total FROM ("
        "  SELECT entity AS key, max(category) AS named_as, count(*) AS count, max(seq) AS last,"
        "  count(*) OVER () AS total"
        f" FROM mentions WHERE seq NOT IN (SELECT seq FROM messages WHERE archived OR project NOT {AMONG})"
        "  AND ? IN ('', type) GROUP BY entity HAVING ? IN ('', named_as) ORDER BY count DESC, entity LIMIT ?"
        ") JOIN mentions ON entity = key AND seq = last JOIN messages USING (seq) ORDER BY count DESC, key",
        *(as_json(projects), entity_type, category, limit),
    )
    return [EntityCount(*row[:-1]) for row in rows], rows[0][-1] if rows else 0


def entity_of(database: Database, key: str, projects: Sequence[str]) -> Entity | None:
    query = f"SELECT mentions.name, type, category {_LIVE} AND entity = ? LIMIT 1"
    rows = database.read(query, as_json(projects), key)
    return Entity(*rows[0]) if rows else None
