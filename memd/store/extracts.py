"""Facts, document sections and resources. A fact's project and archive flag follow its message's."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from memd.core.index_keys import index_key
from memd.core.model import Extract
from memd.store.database import AMONG, Database, Transaction, as_json
from memd.store.messages import Selection

_FIELDS = ("id", "kind", "source", "title", "type", "project", "time", "archived", "text")
_DETAILS = ("names", "tags", "links", "on_request", "opens_file")  # those that are set, as one JSON object
_COLUMNS = ", ".join((*_FIELDS, "details"))


def save(write: Transaction, extracts: Iterable[Extract]) -> None:
    rows = [
        (index_key(extract), *(getattr(extract, name) for name in _FIELDS), _details(extract)) for extract in extracts
    ]
    write.executemany(f"REPLACE INTO extracts (key, {_COLUMNS}) VALUES (?, ?{', ?' * len(_FIELDS)})", rows)


def by_ids(database: Database, ids: Sequence[str]) -> list[Extract]:
    return _among(database, "id", ids)


def by_keys(database: Database, keys: Sequence[int]) -> list[Extract]:
    return _among(database, "key", keys)


def by_sources(database: Database, sources: Sequence[str]) -> list[Extract]:
    return _among(database, "source", sources)


def in_projects(database: Database, labels: Sequence[str]) -> list[Extract]:
    return _extracts(database.scan(f"SELECT {_COLUMNS} FROM extracts WHERE project {AMONG}", as_json(labels)))


def tagged_sections(database: Database) -> list[Extract]:
    query = f"SELECT {_COLUMNS} FROM extracts WHERE kind = 'document' AND instr(details, ?)"
    return _extracts(database.scan(query, '"tags":'))


def section_outlines(database: Database) -> list[Extract]:
    """Every section without its text, or none if no section has a link."""
    if not database.scan("SELECT 1 FROM extracts WHERE kind = 'document' AND instr(details, ?) LIMIT 1", '"links":'):
        return []
    columns = _COLUMNS.replace("text", "''")
    return _extracts(database.scan(f"SELECT {columns} FROM extracts WHERE kind = 'document'"))


def states(database: Database) -> list[tuple[int, str, int]]:
    """The key, project and archive flag of each."""
    return database.scan("SELECT key, project, archived FROM extracts")


def projects(database: Database) -> list[str]:
    return [project for (project,) in database.scan("SELECT DISTINCT project FROM extracts")]


def newest(database: Database, kinds: Sequence[str], selection: Selection, limit: int) -> tuple[list[Extract], int]:
    """The newest extracts of a selection, and how many it has."""
    where = f"FROM extracts WHERE kind {AMONG} AND project {AMONG} AND time >= ? AND time < ? AND archived = ?"
    values = [as_json(kinds), as_json(selection.projects), selection.since, selection.until, selection.archived]
    if selection.session is not None:
        where += " AND source IN (SELECT id FROM messages WHERE session = ?)"
        values.append(selection.session)
    rows = database.scan(
        f"SELECT {_COLUMNS} {where} ORDER BY time DESC, key LIMIT ? OFFSET ?", *values, limit, selection.offset
    )
    return _extracts(rows), database.scan(f"SELECT count(*) {where}", *values)[0][0]


def live_facts(database: Database, projects: Sequence[str], fact_type: str, most: int, **named: str) -> list[Extract]:
    """The facts that aren't archived, or from an outdated turn.

    Newest first. `named` are columns of `mentions`: what a fact's message must name.
    """
    where = f"kind = 'fact' AND NOT archived AND project {AMONG} AND ? IN ('', type)"
    where += " AND NOT EXISTS (SELECT 1 FROM messages WHERE messages.id = source AND outdated)"
    if named:
        tests = "".join(f" AND +mentions.{column} = ?" for column in named)
        where += f" AND EXISTS (SELECT 1 FROM mentions WHERE message = source{tests})"
    return newest_where(database, where, as_json(projects), fact_type, *named.values(), most=most)


def newest_where(database: Database, condition: str, *values: object, most: int) -> list[Extract]:
    query = f"SELECT {_COLUMNS} FROM extracts WHERE {condition} ORDER BY time DESC LIMIT ?"
    return _extracts(database.read(query, *values, most))


def _among(database: Database, column: str, values: Sequence[object]) -> list[Extract]:
    if not values:
        return []
    return _extracts(database.read(f"SELECT {_COLUMNS} FROM extracts WHERE {column} {AMONG}", as_json(values)))


def _details(extract: Extract) -> str:
    details = {name: value for name in _DETAILS if (value := getattr(extract, name))}
    return msgspec.json.encode(details).decode() if details else ""


def _extracts(rows: list[Any]) -> list[Extract]:
    fields = [dict(zip(_FIELDS, row, strict=True)) | msgspec.json.decode(details or "{}") for *row, details in rows]
    return msgspec.convert(fields, list[Extract], strict=False)
