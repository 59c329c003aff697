"""CortexGraph's memories as notes, and its relations as links and contests."""

from collections.abc import Iterator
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
from memd.engine.transfer.batches import Draft, create_notes, is_known
from memd.sources.cortexgraph import Entry, read_store


def import_cortexgraph(request: Request, file: Path) -> api.Imported:
    problems: list[Problem] = []
    entries, relations = read_store(file, problems)
    if not entries and problems:
        raise ValueError("neither an export of memd nor a known tool's memory; `memd ingest` reads transcripts")
    ids = {entry.id: f"mem_cortexgraph_{digest(entry.id)[:12]}" for entry in entries}
    relations = [relation for relation in relations if relation.source in ids and relation.target in ids]
    related: dict[str, list[str]] = {}
    for relation in relations:
        related.setdefault(relation.source, []).append(ids[relation.target])
    new = [entry for entry in entries if not is_known(request, ids[entry.id])]

    def drafts() -> Iterator[Draft]:
        for entry in new:
            try:
                note = _note(ids[entry.id], entry, related.get(entry.id, []), request.now)
            except MemdError as error:
                problems.append(Problem(str(file), f"{clean(entry.id)} was skipped: {error.message}"))
                continue
            yield Draft(note, clean_values(entry.meta), entry.archived)

    added = create_notes(request, drafts())
    with request.namespace.write(scan=False) as writer:
        kept = {note_id: note for note_id, note in added.items() if not request.namespace.was_erased(note_id)}
        for note_id in kept.keys() & {ids[entry.id] for entry in new if entry.cross_domain_count}:
            request.usage.set_usage(note_id, kept[note_id].usage)
        disputes = ((ids[one.source], ids[one.target]) for one in relations if one.type == "contradicts")
        writer.add_contests([pair for pair in disputes if pair[0] in kept])
    return api.Imported(len(added), 0, len(entries) - len(new), problem_views(problems))


def _note(note_id: str, entry: Entry, related: list[str], now: float) -> Note:
    text, _ = note_text(entry.content)
    created, note_type, inferred = min(now, entry.created or now), note_type_of(text), context_of(text)
    fresh = first_usage(note_type, created)
    # Its strength runs from 1 to 2, so 1 is a new note's here, and 2 is full strength.
    strength = (
        fresh.strength * entry.strength
        if entry.strength < 1
        else fresh.strength + (1 - fresh.strength) * (entry.strength - 1)
    )
    return Note(
        id=note_id,
        path="",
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
