"""Searching every table of `memd.db` for a string, and rewriting the columns that hold people's words."""

import os
from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from memd.core.model import Extract, Message
from memd.core.text.erased import Spellings, map_strings
from memd.store import extracts, messages, sessions
from memd.store.database import AMONG, Database, Transaction, as_json

MESSAGE_FIELDS = ("text", "detail", "name", "branch", "source_id")
EXTRACT_FIELDS = ("title", "text", "names", "tags", "links")
_WORDS = {
    "messages": MESSAGE_FIELDS,
    "extracts": ("title", "text", "details"),
    "versions": ("text", "title", "tags"),
    "digests": ("text",),
    "session_details": ("details",),
    "sessions": ("state",),
    "prompts": ("entry",),
    "resource_attempts": ("fault",),
}
_ROWS_AT_ONCE = 2000


def texts(database: Database, table: str) -> Iterator[tuple[int, str]]:
    """The number of each row of a table, and its words."""
    joined, last = " || char(10) || ".join(_WORDS[table]), -1
    query = f"SELECT rowid, {joined} FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT {_ROWS_AT_ONCE}"
    while rows := database.scan(query, last):
        yield from rows
        last = rows[-1][0]


def all_texts(database: Database) -> Iterator[str]:
    return (text for table in _WORDS for _, text in texts(database, table))


def holding(database: Database, spellings: Spellings) -> dict[str, list[int]]:
    """For each table of words, the rows that hold one of the strings."""
    return {table: [row for row, text in texts(database, table) if spellings.are_in(text)] for table in _WORDS}


def ids_of(database: Database, table: str, rows: Sequence[int]) -> list[str]:
    return [found for (found,) in database.scan(f"SELECT DISTINCT id FROM {table} WHERE rowid {AMONG}", as_json(rows))]


def record_count(database: Database) -> int:
    counts = " + ".join(f"(SELECT count(*) FROM {table})" for table in ("messages", "extracts", "notes"))
    return int(database.scan(f"SELECT {counts}")[0][0])


def projects(database: Database) -> list[str]:
    query = " UNION ".join(f"SELECT project FROM {table}" for table in ("messages", "extracts", "notes"))
    return [project for (project,) in database.scan(query)]


def rewrite(
    write: Transaction, spellings: Spellings, rows: dict[str, list[int]], records: Sequence[Message | Extract]
) -> list[Message | Extract]:
    """Take the strings out of `rows`, of which `records` are the messages and extracts. Returns those, changed."""
    without = spellings.without_starts
    changed = [
        replace(one, **{name: map_strings(getattr(one, name), without) for name in fields})
        for one in records
        for fields in [MESSAGE_FIELDS if isinstance(one, Message) else EXTRACT_FIELDS]
    ]
    said = [one for one in changed if isinstance(one, Message)]
    write.executemany(
        f"UPDATE messages SET {' = ?, '.join(MESSAGE_FIELDS)} = ? WHERE id = ?",
        [(*(getattr(one, name) for name in MESSAGE_FIELDS), one.id) for one in said],
    )
    extracts.save(write, [one for one in changed if isinstance(one, Extract)])
    plain = ("versions", "digests", "resource_attempts")
    for table, column in [(name, column) for name in plain for column in _WORDS[name]]:
        held = write.execute(f"SELECT rowid, {column} FROM {table} WHERE rowid {AMONG}", (as_json(rows[table]),))
        write.executemany(
            f"UPDATE {table} SET {column} = ? WHERE rowid = ?", [(without(text), row) for row, text in held.fetchall()]
        )
    # A later version may have kept a title that ends in the string's start.
    titled = f"SELECT rowid, title FROM versions WHERE id IN (SELECT id FROM versions WHERE rowid {AMONG})"
    titles = [(without(title), row) for row, title in write.execute(titled, (as_json(rows["versions"]),)).fetchall()]
    write.executemany("UPDATE versions SET title = ? WHERE rowid = ?", titles)
    _rewrite_derived(write, spellings, said)
    return changed


def _rewrite_derived(write: Transaction, spellings: Spellings, said: Sequence[Message]) -> None:
    """Rewrite or drop what holds a string cut off, stemmed or split into words, where no search would find it."""
    their_sessions = {message.session for message in said}
    write.execute(f"DELETE FROM digests WHERE session {AMONG}", (as_json(their_sessions),))  # upkeep makes them anew
    for session, encoded in write.execute("SELECT session, details FROM session_details").fetchall():
        without = spellings.without_starts if session in their_sessions else spellings.without
        if (details := as_json(map_strings(msgspec.json.decode(encoded), without))) != encoded:
            write.execute("UPDATE session_details SET details = ? WHERE session = ?", (details, session))
    now_said = {message.id: message.text.casefold() for message in said}
    named = write.execute(f"SELECT message, entity, name FROM mentions WHERE message {AMONG}", (as_json([*now_said]),))
    write.executemany(
        "DELETE FROM mentions WHERE message = ? AND entity = ?",
        [
            (message, entity)
            for message, entity, name in named.fetchall()
            if any(name.casefold() in text.casefold() for text in spellings.texts) or spellings.are_in(name)
            if name.casefold() not in now_said[message]
        ],
    )
    for record_id, subjects in write.execute("SELECT id, subjects FROM unhelpful").fetchall():
        if spellings.are_in(subjects):
            kept = as_json(map_strings(msgspec.json.decode(subjects), spellings.without))
            write.execute("UPDATE unhelpful SET subjects = ? WHERE id = ?", (kept, record_id))
    for note_id, path in write.execute("SELECT id, path FROM notes WHERE gone_at IS NOT NULL").fetchall():
        if (new := os.fsencode(spellings.path_without(os.fsdecode(path)))) != path:
            write.execute("UPDATE notes SET path = ? WHERE id = ?", (new, note_id))
    sessions.drop_all_text(write)


def stored(database: Database, rows: dict[str, list[int]]) -> list[Message | Extract]:
    said = messages.by_ids(database, ids_of(database, "messages", rows["messages"]))
    return [*said, *extracts.by_keys(database, rows["extracts"])]


def tables_holding(database: Database, probes: Sequence[str]) -> dict[str, int]:
    """How many rows of each table have one of `probes` in any column."""
    found, tests = {}, " OR ".join(f"instr(words, lower(?{number}))" for number in range(1, len(probes) + 1))
    for (table,) in database.scan("SELECT name FROM sqlite_master WHERE type = 'table'") if probes else ():
        columns = database.scan("SELECT name FROM pragma_table_info(?) WHERE type IN ('TEXT', 'BLOB')", table)
        if joined := " || char(10) || ".join(f'"{column}"' for (column,) in columns):
            # The limit keeps SQLite from lowering a row once for each probe.
            query = (
                f"SELECT count(*) FROM (SELECT lower({joined}) AS words FROM {table} LIMIT -1 OFFSET 0) WHERE {tests}"
            )
            found[table] = database.scan(query, *probes)[0][0]
    return {table: count for table, count in found.items() if count}
