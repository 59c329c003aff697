"""Combine old notes into one summary. The originals leave circulation only once the summary is on disk."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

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
from memd.engine.upkeep.gc import faded_for, notes_per_step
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
            if summary := _summary_of(request, writer, sources := group[:_MOST_ENTRIES]):
                _replace_sources(request, writer, [(summary, sources)])
                return api.Summarized("summarized", len(sources), summary.id)
    return api.Summarized("nothing_to_summarize", 0)


def summarise_faded(request: Request) -> bool:
    """Combine some groups of faded notes that share a tag or a topic. False if there is none."""
    with request.namespace.write() as writer:
        edits = versions.last_edits(request.database)
        faded = (note for note, days in faded_for(request, _FADED, edits) if days >= _FADED_DAYS)
        found = (one for group in _by_project(request, faded) for one in _by_subject(request, writer, group))
        step, room = [], notes_per_step(request)
        for summary, sources in found:
            step.append((summary, sources))
            if (room := room - len(sources)) <= 0:
                break
        if step:
            _replace_sources(request, writer, step)
    return bool(step)


def finish_summary(request: Request) -> None:
    """Retire the sources that a crash or a full disk left beside their summary, or they would get a second."""
    if not choices.load(request.database, _UNFINISHED):
        return
    with request.namespace.write() as writer:
        summary_ids, versions_then = choices.load(request.database, _UNFINISHED) or ("", dict[str, str]())
        summaries = filter(None, map(request.viewer.find_note, summary_ids.split()))
        summary_of = {source: one.id for one in summaries if not one.archived for source in one.summarises}
        live = (note for note in request.viewer.live_notes() if note.id in summary_of and not exempt(note))
        untouched = [note for note in live if _state(request, note) == versions_then.get(note.id)]
        writer.retire_each((note, f"summarised in {summary_of[note.id]}") for note in untouched)
        writer.save_choice(_UNFINISHED, None)


def _by_subject(request: Request, writer: Writer, notes: list[Note]) -> Iterator[tuple[Note, list[Note]]]:
    """Summaries with their sources, of the commonest subject first. No note is in two."""
    about: dict[str, list[Note]] = {}
    for note in notes:
        for subject in _subjects(note):
            about.setdefault(subject, []).append(note)
    taken: set[str] = set()
    for related in sorted(about.values(), key=len, reverse=True):
        left = [note for note in related if note.id not in taken]
        for at in range(0, len(left) - _FEWEST_RELATED + 1, _MOST_ENTRIES):
            if not (summary := _summary_of(request, writer, sources := left[at : at + _MOST_ENTRIES])):
                break
            taken.update(summary.summarises)
            yield summary, sources


def _replace_sources(request: Request, writer: Writer, step: Sequence[tuple[Note, list[Note]]]) -> None:
    writer.require_sound_index()
    states = {note.id: _state(request, note) for _, sources in step for note in sources}
    writer.save_choice(_UNFINISHED, (" ".join(summary.id for summary, _ in step), states))
    writer.create_notes((summary, {}) for summary, _ in step)
    writer.retire_each((note, f"summarised in {summary.id}") for summary, sources in step for note in sources)
    writer.save_choice(_UNFINISHED, None)


def _state(request: Request, note: Note) -> str:
    """A value that changes when the note is edited, used, read or restored."""
    return f"{version_of(note)} {request.usage.since_read(note).last_used}"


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


def _summary_of(request: Request, writer: Writer, notes: list[Note]) -> Note | None:
    if len(notes) < 2:
        return None
    texts = [note.text for note in notes]
    text = summarise(texts)
    if not text or len(text) >= sum(map(len, texts)):
        return None
    now, first, last = request.now, request.day(notes[0].time), request.day(notes[-1].time)
    title = f"Summary of {counted(len(notes), 'note')}, {first if first == last else f'{first} to {last}'}"
    usages = [request.usage.of(note) for note in notes]
    strongest = max(decay.strength(note, usage, now) for note, usage in zip(notes, usages, strict=True))
    topics = Counter(topic for note in notes for topic in note.context.topics)
    return Note(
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
