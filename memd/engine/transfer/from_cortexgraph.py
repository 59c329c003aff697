"""CortexGraph's memories as notes, and its relations as links and contests."""

from pathlib import Path

from memd.api import upkeep as api
from memd.core.errors import MemdError
from memd.core.lifecycle.decay import first_usage
from memd.core.model import Context, Note, Problem, Usage, digest
from memd.core.text.classify import context_of, note_type_of
from memd.core.text.formatting import title_of
from memd.core.text.sanitize import clean, clean_values
from memd.engine.notes.validation import labels, note_text
from memd.engine.request import Request
from memd.engine.serializers import problem_views
from memd.sources.brain.note_files import ARCHIVE
from memd.sources.cortexgraph import Entry, read_store
from memd.state.writer import Writer


def import_cortexgraph(request: Request, writer: Writer, file: Path) -> api.Imported:
    problems: list[Problem] = []
    entries, relations = read_store(file, problems)
    if not entries and problems:
        raise ValueError("neither an export of memd nor a known tool's memory; `memd ingest` reads transcripts")
    ids = {entry.id: f"mem_cortexgraph_{digest(entry.id)[:12]}" for entry in entries}
    relations = [relation for relation in relations if relation.source in ids and relation.target in ids]
    related: dict[str, list[str]] = {}
    for relation in relations:
        related.setdefault(relation.source, []).append(ids[relation.target])
    added, known = set(), 0
    for entry in entries:
        note_id = ids[entry.id]
        if request.viewer.find_note(note_id) or request.namespace.was_erased(note_id):
            known += 1
            continue
        try:
            note = _note(writer, note_id, entry, related.get(entry.id, []), request.now)
        except MemdError as error:
            problems.append(Problem(str(file), f"{clean(entry.id)} was skipped: {error.message}"))
            continue
        writer.create_note(note, clean_values(entry.meta))
        if entry.cross_domain_count:
            request.usage.set_usage(note.id, note.usage)
        added.add(entry.id)
    disputes = (relation for relation in relations if relation.type == "contradicts" and relation.source in added)
    writer.add_contests([(ids[dispute.source], ids[dispute.target]) for dispute in disputes])
    return api.Imported(len(added), 0, known, problem_views(problems))


def _note(writer: Writer, note_id: str, entry: Entry, related: list[str], now: float) -> Note:
    text, _ = note_text(entry.content)
    created, note_type, inferred = min(now, entry.created or now), note_type_of(text), context_of(text)
    fresh = first_usage(note_type, created)
    # Its strength runs from 1 to 2, so 1 is a new note's here, and 2 is full strength.
    strength = (
        fresh.strength * entry.strength
        if entry.strength < 1
        else fresh.strength + (1 - fresh.strength) * (entry.strength - 1)
    )
    path = writer.free_path("", title_of(text))
    return Note(
        id=note_id,
        path=f"{ARCHIVE}/{path}" if entry.archived else path,
        title=title_of(text) or "Note",
        text=text,
        time=created,
        usage=Usage(
            round(strength, 2),
            fresh.decay_rate,
            min(now, entry.last_used or created),
            entry.use_count,
            entry.cross_domain_count,
        ),
        tags=labels(entry.tags),
        context=Context(labels(entry.entities) or inferred.topics, inferred.task_type),
        type=note_type,
        origin="agent-inferred",
        related=tuple(dict.fromkeys(related)),
    )
