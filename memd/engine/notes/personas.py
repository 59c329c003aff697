"""Read the kinds of note that are fetched by name: rules, the voice, traits, colleagues and topics."""

from collections.abc import Iterable

from memd.api import conversation as api
from memd.api.records import Record
from memd.core.errors import MemdError
from memd.core.model import Note
from memd.core.prompt.quoting import titled
from memd.core.prompt.session import Depth
from memd.core.text.formatting import name_key
from memd.engine.app import App
from memd.engine.prompt.context import notes_at_home
from memd.engine.recall.browse import has_tags, linked_notes
from memd.engine.serializers import brief_view, fields_of
from memd.state.validity import record_reading

_MOST_TOPIC_NOTES = 20


def get_rules(memory: App, params: api.GetRules) -> api.Rules:
    rules = _notes(memory, params, "rule")
    chosen = [_named(rules, name, "rule") for name in params.names] if params.names else rules
    return api.Rules(_read(memory, params.session, chosen))


def get_persona(memory: App, params: api.GetPersona) -> api.Persona:
    traits, colleagues = _notes(memory, params, "trait"), _notes(memory, params, "colleague")
    people = {name_key(note.about): note.about for note in (*traits, *colleagues) if note.about}
    if not params.name:
        voice = _read(memory, params.session, _notes(memory, params, "voice")[:1])
        own = _read(memory, params.session, (note for note in traits if not note.about))
        return api.Persona(traits=own, voice=next(iter(voice), None), colleagues=tuple(sorted(people.values())))
    asked = name_key(params.name)
    matching = [asked] if asked in people else [person for person in people if asked in person.split()]
    if len(matching) != 1:
        known = ", ".join(sorted(people[person] for person in matching or people)) or "nobody yet"
        raise MemdError("not_found", f"{params.name!r} names {len(matching) or 'no'} colleagues; known: {known}")
    who = _read(memory, params.session, [note for note in colleagues if name_key(note.about) == matching[0]][:1])
    theirs = _read(memory, params.session, (note for note in traits if name_key(note.about) == matching[0]))
    return api.Persona(traits=theirs, name=people[matching[0]], who=next(iter(who), None))


def get_topic(memory: App, params: api.GetTopic) -> api.Topic:
    space, topics = memory.own, _notes(memory, params, "topic")
    titles = [note.title for note in topics]
    if not params.name:
        return api.Topic(titles=titles)
    topic, at_home = _named(topics, params.name, "topic"), {note.id: note for note in _notes(memory, params, "note")}
    notes = {view.id: view for view in linked_notes(memory, space, [topic], lambda note: note.id in at_home)}
    tagged = [note for note in at_home.values() if has_tags(note, [topic.title]) and note.id not in notes]
    notes |= {note.id: brief_view(memory, space, note) for note in tagged[:_MOST_TOPIC_NOTES]}
    return api.Topic(titles=titles, topic=_read(memory, params.session, [topic])[0], notes=tuple(notes.values()))


def _notes(memory: App, params: api.InProject, kind: str) -> list[Note]:
    return notes_at_home(memory, memory.own, kind, memory.projects.resolve(params.project, params.cwd, record=False))


def _named(notes: list[Note], name: str, what: str) -> Note:
    for note in notes:
        # A block may have shortened the title, or changed its quotation marks.
        if name == note.id or name_key(name) in (name_key(note.title), name_key(titled(note.title)[1:-1])):
            return note
    known = ", ".join(repr(note.title) for note in notes[:20]) or "none yet"
    raise MemdError("not_found", f"no {what} here is called {name!r}; known: {known}")


def _read(memory: App, session: str | None, notes: Iterable[Note]) -> list[Record]:
    notes = list(notes)
    record_reading(memory, memory.own, session, ((note, Depth.WHOLE) for note in notes))
    return [Record(**fields_of(memory, memory.own, note)) for note in notes]
