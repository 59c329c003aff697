"""Erasure of every row about a record, and the tombstones that keep it from being ingested again."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from memd.core.model import Extract, Message, digest
from memd.core.text.obsidian import links_in, tags_in
from memd.store import choices, resources
from memd.store.database import AMONG, Database, Transaction, as_json

FOR_EVER = 1e18  # a tombstone on a session or a project covers messages up to its time
SUMMARIES = ("summary", "recap")  # these may quote any message, so none is kept of a session that a purge has touched
TEXT_PLANNED = "text erasure planned"
_CLOCK_SLACK = 60.0  # seconds
# Each table that can name a record, and the column that does.
_MENTIONS = (
    *((table, "id") for table in ("messages", "notes", "versions", "usage", "links", "contests", "unhelpful")),
    ("extracts", "id"),
    ("resource_copies", "id"),
    ("mentions", "message"),
    ("links", "other"),
    ("contests", "rival"),
)


def delete_records(write: Transaction, ids: Sequence[str]) -> dict[str, int]:
    """Delete every row about these records.

    A resource's copy goes with its last mention. Returns the id and index key of each that did.
    """
    unmentioned = resources.drop_mentions(write, ids)
    for table, column in _MENTIONS:
        write.execute(f"DELETE FROM {table} WHERE {column} {AMONG}", (as_json([*ids, *unmentioned]),))
    return unmentioned


def mark(what: str, name: str) -> str:
    """The tombstone for a name. It is a hash, because a session's or project's name can itself be the secret."""
    return digest(what, name)


def tombstones(database: Database) -> dict[str, float]:
    return dict(database.read("SELECT mark, time FROM tombstones"))


def add_tombstones(write: Transaction, marks: Mapping[str, float]) -> None:
    write.executemany("REPLACE INTO tombstones VALUES (?, ?)", marks.items())


def later_than(known: Mapping[str, float], marks: Mapping[str, float]) -> dict[str, float]:
    """The `marks` that are new, or reach further."""
    return {mark: time for mark, time in marks.items() if time > known.get(mark, -1)}


def forbids(tombstones: Mapping[str, float], message: Message) -> bool:
    return bool(tombstones) and (
        mark("record", message.id) in tombstones
        or (message.part in SUMMARIES and mark("summaries", message.session) in tombstones)
        or message.time <= tombstones.get(mark("session", message.session), -1)
        or message.time <= purged_until(tombstones, message.project)
    )


def purged_until(tombstones: Mapping[str, float], project: str) -> float:
    """The time up to which a project was purged: by the clock, or if that proved wrong, by its last message."""
    return max((time for time, void in _project_times(tombstones, project) if void not in tombstones), default=-1)


def wrong_times(tombstones: Mapping[str, float], projects: Iterable[str], now: float) -> dict[str, float]:
    """The marks that void these projects' purge times which lie ahead. What was stored stays out by its ids."""
    times = (found for project in projects for found in _project_times(tombstones, project))
    return {void: 1.0 for time, void in times if time > now + _CLOCK_SLACK and void not in tombstones}


def _project_times(tombstones: Mapping[str, float], project: str) -> list[tuple[float, str]]:
    # Copies of the tombstones are merged by the later time, so a wrong one can't be lowered.
    names = (name for what in ("project", "project's last") if (name := mark(what, project)) in tombstones)
    return [(tombstones[name], mark("void", f"{name} {tombstones[name]!r}")) for name in names]


def line_marks(section: Extract) -> list[str]:
    """The tombstone for each line of a document's section; empty for a line that is only markup."""
    lines = section.text.split("\n")
    return [mark("line", f"{section.source}\n{line.strip()}") * any(map(str.isalnum, line)) for line in lines]


def without_purged_lines(tombstones: Mapping[str, float], extract: Extract) -> Extract:
    if not tombstones or extract.kind != "document":
        return extract
    lines = zip(extract.text.split("\n"), line_marks(extract), strict=True)
    text = "\n".join(line for line, its in lines if its not in tombstones)
    if text == extract.text:
        return extract
    gone = {*tags_in(extract.text), *links_in(extract.text)} - {*tags_in(text), *links_in(text)}
    tags, links = (tuple(one for one in labels if one not in gone) for labels in (extract.tags, extract.links))
    return replace(extract, text=text.strip(), tags=tags, links=links)


def file_mark(path: str, content: str) -> str:
    """The tombstone for a note's file that was missing when the note was purged. `content` is its digest."""
    return mark("file", digest(path, content))


def plan_text_erasure(write: Transaction) -> None:
    choices.save(write, TEXT_PLANNED, True)
