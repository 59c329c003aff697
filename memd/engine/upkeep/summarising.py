"""Combine old notes into one summary. The originals leave circulation only once the summary is on disk."""

from collections import Counter
from collections.abc import Iterable

from memd.api import upkeep as api
from memd.core.lifecycle import decay
from memd.core.lifecycle.gc_policy import exempt
from memd.core.lifecycle.summaries import summarise
from memd.core.model import DAY, Context, Note, Usage
from memd.core.prompt.session import version_of
from memd.core.text.formatting import counted, day
from memd.engine.app import App
from memd.engine.forget.archive import retire
from memd.engine.recall.browse import has_tags, live_notes
from memd.engine.upkeep.gc import faded_for
from memd.sources.brain import writer
from memd.state.namespace import Namespace
from memd.state.reconcile import reconcile_notes
from memd.state.validity import standing_of
from memd.state.writer import free_path, unused_id, write_note
from memd.store import choices, versions

_MOST_ENTRIES = 20
_OLD_ENOUGH = 7 * DAY
_LONGEST_ENTRY = 20_000  # characters; past this it is a document
_FADED, _FADED_DAYS, _FEWEST_RELATED = 0.2, 7, 5
_SUMMARY_BONUS = 0.15
_UNFINISHED = "summary unfinished"


def summarize(memory: App, params: api.Summarize) -> api.Summarized:
    space, now = memory.space(params.namespace), memory.clock()
    visible = memory.projects.listing(params.project)
    with space.writing:
        finish_summary(memory, space)
        reconcile_notes(space, now)
        notes = (
            note
            for note in live_notes(space, now)
            if visible(note.project) and has_tags(note, filter(None, [params.tag]))
        )
        for group in _by_project(space, notes, now):
            if summary_id := _combine(space, group[:_MOST_ENTRIES], now):
                return api.Summarized("summarized", len(group[:_MOST_ENTRIES]), summary_id)
    return api.Summarized("nothing_to_summarize", 0)


def summarise_faded(memory: App, space: Namespace) -> bool:
    """Combine one group of faded notes that share a tag or a topic. False if there is none."""
    now = memory.clock()
    with space.writing:
        reconcile_notes(space, now)
        edits = versions.last_edits(space.database)
        faded = (note for note, days in faded_for(space, _FADED, now, edits) if days >= _FADED_DAYS)
        for group in _by_project(space, faded, now):
            for subject, count in Counter(subject for note in group for subject in _subjects(note)).most_common():
                related = [note for note in group if subject in _subjects(note)] if count >= _FEWEST_RELATED else []
                if _combine(space, related[:_MOST_ENTRIES], now):
                    return True
    return False


def finish_summary(memory: App, space: Namespace) -> None:
    """Retire the sources that a crash or a full disk left beside their summary, or they would get a second."""
    with space.writing:
        if not (unfinished := choices.load(space.database, _UNFINISHED)):
            return
        now, (summary_id, versions_then) = memory.clock(), unfinished
        reconcile_notes(space, now)
        if (summary := space.notes.get(summary_id)) and not summary.archived:
            live = (note for note in live_notes(space, now) if note.id in summary.summarises and not exempt(note))
            untouched = [note for note in live if _state(space, note) == versions_then.get(note.id)]
            retire(space, untouched, f"summarised in {summary_id}", now)
            reconcile_notes(space, now)
        _set_unfinished(space, None)


def _state(space: Namespace, note: Note) -> str:
    """It changes when the note is edited, used or restored."""
    return f"{version_of(note)} {space.usage_of(note).last_used}"


def _set_unfinished(space: Namespace, value: object) -> None:
    with space.database.write() as write:
        choices.save(write, _UNFINISHED, value)


def _subjects(note: Note) -> list[str]:
    """Inferred topics are mere words, so they count only for a note without tags."""
    return sorted({subject.casefold() for subject in note.tags or note.context.topics})


def _by_project(space: Namespace, notes: Iterable[Note], now: float) -> list[list[Note]]:
    """Those that may be summarised, oldest first."""
    groups: dict[str, list[Note]] = {}
    edits = versions.last_edits(space.database)
    for note in sorted(notes, key=lambda note: note.time):
        plain = note.kind == "note" and not (exempt(note) or note.low_trust or note.restricted)
        # A summary would outlive an end date, and present what is in dispute as settled.
        settled = not (note.expires_at or note.valid_until or standing_of(space, note, now))
        written = max(note.updated or note.time, edits.get(note.id, 0.0))
        if plain and settled and now - written > _OLD_ENOUGH and len(note.text) <= _LONGEST_ENTRY:
            groups.setdefault(note.project, []).append(note)
    return list(groups.values())


def _combine(space: Namespace, notes: list[Note], now: float) -> str | None:
    if len(notes) < 2:
        return None
    texts = [note.text for note in notes]
    text = summarise(texts)
    if not text or len(text) >= sum(map(len, texts)):
        return None
    writer.refuse_damaged_index(space.brain)
    first, last = day(notes[0].time), day(notes[-1].time)
    title = f"Summary of {counted(len(notes), 'note')}, {first if first == last else f'{first} to {last}'}"
    usages = [space.usage_of(note) for note in notes]
    strongest = max(decay.strength(note, usage, now) for note, usage in zip(notes, usages, strict=True))
    topics = Counter(topic for note in notes for topic in note.context.topics)
    summary = Note(
        id=unused_id(space, now),
        kind="summary",
        path=free_path(space, notes[0].project_name, title),
        title=title,
        text=text,
        time=notes[-1].time,  # or it would pass for newer than notes that came after its sources
        usage=Usage(round(min(1.0, strongest + _SUMMARY_BONUS), 2), max(usage.decay_rate for usage in usages), now),
        project=notes[0].project,
        project_name=notes[0].project_name,
        tags=tuple(dict.fromkeys(tag for note in notes for tag in note.tags)),
        context=Context(tuple(topic for topic, _ in topics.most_common(6))),
        type=decay.DEFAULT_TYPE,
        origin="agent-inferred",
        summarises=tuple(note.id for note in notes),
    )
    _set_unfinished(space, (summary.id, {note.id: _state(space, note) for note in notes}))
    write_note(space, summary, now)
    retire(space, notes, f"summarised in {summary.id}", now)
    reconcile_notes(space, now)
    _set_unfinished(space, None)
    return summary.id
