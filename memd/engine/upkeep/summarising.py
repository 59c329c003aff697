"""Combine old notes into one summary. The originals leave circulation only once the summary is on disk."""

from collections import Counter
from collections.abc import Iterable

from memd.api import methods
from memd.api import upkeep as api
from memd.core.lifecycle import decay
from memd.core.lifecycle.gc_policy import exempt
from memd.core.lifecycle.summaries import summarise
from memd.core.model import DAY, Context, Note, Usage
from memd.core.prompt.session import version_of
from memd.core.text.formatting import counted
from memd.engine.handlers import Request, handles
from memd.engine.recall.browse import has_tags
from memd.engine.upkeep.gc import faded_for
from memd.state.writer import Writer
from memd.store import choices, versions

_MOST_ENTRIES = 20
_OLD_ENOUGH = 7 * DAY
_LONGEST_ENTRY = 20_000  # characters; past this it is a document
_FADED, _FADED_DAYS, _FEWEST_RELATED = 0.2, 7, 5
_SUMMARY_BONUS = 0.15
_UNFINISHED = "summary unfinished"


@handles(methods.SUMMARIZE)
def summarize(request: Request, params: api.Summarize) -> api.Summarized:
    viewer = request.viewer.within(request.app.projects.resolve(params.project, record=False)).only_here()
    finish_summary(request)
    with request.namespace.write() as writer:
        notes = (note for note in viewer.live_notes() if has_tags(note, filter(None, [params.tag])))
        for group in _by_project(request, notes):
            if summary_id := _combine(request, writer, group[:_MOST_ENTRIES]):
                return api.Summarized("summarized", len(group[:_MOST_ENTRIES]), summary_id)
    return api.Summarized("nothing_to_summarize", 0)


def summarise_faded(request: Request) -> bool:
    """Combine one group of faded notes that share a tag or a topic. False if there is none."""
    with request.namespace.write() as writer:
        edits = versions.last_edits(request.database)
        faded = (note for note, days in faded_for(request, _FADED, edits) if days >= _FADED_DAYS)
        for group in _by_project(request, faded):
            for subject, count in Counter(subject for note in group for subject in _subjects(note)).most_common():
                related = [note for note in group if subject in _subjects(note)] if count >= _FEWEST_RELATED else []
                if _combine(request, writer, related[:_MOST_ENTRIES]):
                    return True
    return False


def finish_summary(request: Request) -> None:
    """Retire the sources that a crash or a full disk left beside their summary, or they would get a second."""
    if not choices.load(request.database, _UNFINISHED):
        return
    with request.namespace.write() as writer:
        summary_id, versions_then = choices.load(request.database, _UNFINISHED) or ("", dict[str, str]())
        if (summary := request.viewer.find_note(summary_id)) and not summary.archived:
            live = (note for note in request.viewer.live_notes() if note.id in summary.summarises and not exempt(note))
            untouched = [note for note in live if _state(request, note) == versions_then.get(note.id)]
            writer.retire(untouched, f"summarised in {summary_id}")
        writer.save_choice(_UNFINISHED, None)


def _state(request: Request, note: Note) -> str:
    """A value that changes when the note is edited, used or restored."""
    return f"{version_of(note)} {request.usage.of(note).last_used}"


def _subjects(note: Note) -> list[str]:
    """A note's tags or, if it has none, its inferred topics, which are mere words."""
    return sorted({subject.casefold() for subject in note.tags or note.context.topics})


def _by_project(request: Request, notes: Iterable[Note]) -> list[list[Note]]:
    """By project, the notes that may be summarised, oldest first."""
    groups: dict[str, list[Note]] = {}
    edits = versions.last_edits(request.database)
    for note in sorted(notes, key=lambda note: note.time):
        plain = note.kind == "note" and not (exempt(note) or note.low_trust or note.restricted or note.on_request)
        # A summary would outlive an end date, and present what is in dispute as settled.
        settled = not (note.expires_at or note.valid_until or request.viewer.standing(note))
        written = max(note.updated or note.time, edits.get(note.id, 0.0))
        if plain and settled and request.now - written > _OLD_ENOUGH and len(note.text) <= _LONGEST_ENTRY:
            groups.setdefault(note.project, []).append(note)
    return list(groups.values())


def _combine(request: Request, writer: Writer, notes: list[Note]) -> str | None:
    if len(notes) < 2:
        return None
    texts = [note.text for note in notes]
    text = summarise(texts)
    if not text or len(text) >= sum(map(len, texts)):
        return None
    writer.require_sound_index()
    now, first, last = request.now, request.day(notes[0].time), request.day(notes[-1].time)
    title = f"Summary of {counted(len(notes), 'note')}, {first if first == last else f'{first} to {last}'}"
    usages = [request.usage.of(note) for note in notes]
    strongest = max(decay.strength(note, usage, now) for note, usage in zip(notes, usages, strict=True))
    topics = Counter(topic for note in notes for topic in note.context.topics)
    summary = Note(
        id=writer.unused_id(request.day(now)),
        kind="summary",
        path=writer.free_path(notes[0].project_name, title),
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
    writer.save_choice(_UNFINISHED, (summary.id, {note.id: _state(request, note) for note in notes}))
    writer.create_note(summary)
    writer.retire(notes, f"summarised in {summary.id}")
    writer.save_choice(_UNFINISHED, None)
    return summary.id
