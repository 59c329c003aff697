"""Read the kinds of note that are fetched by name: rules, the voice, traits, colleagues and topics."""

from collections.abc import Iterable

from memd.api import conversation as api
from memd.api import methods
from memd.api.records import Record
from memd.core.errors import MemdError
from memd.core.model import Note
from memd.core.prompt.quoting import titled
from memd.core.prompt.session import Depth
from memd.core.text.formatting import name_key
from memd.engine.handlers import Request, handles
from memd.engine.recall.browse import has_tags, linked_notes
from memd.engine.serializers import brief_view, fields_of

_MOST_TOPIC_NOTES = 20


@handles(methods.GET_RULES)
def get_rules(request: Request, params: api.GetRules) -> api.Rules:
    rules = request.viewer.notes_at_home("rule")
    chosen = [_named(rules, name, "rule") for name in params.names] if params.names else rules
    return api.Rules(_read(request, chosen))


@handles(methods.GET_PERSONA)
def get_persona(request: Request, params: api.GetPersona) -> api.Persona:
    traits, colleagues = request.viewer.notes_at_home("trait"), request.viewer.notes_at_home("colleague")
    people = {name_key(note.about): note.about for note in (*traits, *colleagues) if note.about}
    if not params.name:
        voice = _read(request, request.viewer.notes_at_home("voice")[:1])
        own = _read(request, (note for note in traits if not note.about))
        return api.Persona(traits=own, voice=next(iter(voice), None), colleagues=tuple(sorted(people.values())))
    asked = name_key(params.name)
    matching = [asked] if asked in people else [person for person in people if asked in person.split()]
    if len(matching) != 1:
        known = ", ".join(sorted(people[person] for person in matching or people)) or "nobody yet"
        raise MemdError("not_found", f"{params.name!r} names {len(matching) or 'no'} colleagues; known: {known}")
    who = _read(request, [note for note in colleagues if name_key(note.about) == matching[0]][:1])
    theirs = _read(request, (note for note in traits if name_key(note.about) == matching[0]))
    return api.Persona(traits=theirs, name=people[matching[0]], who=next(iter(who), None))


@handles(methods.GET_TOPIC)
def get_topic(request: Request, params: api.GetTopic) -> api.Topic:
    topics = request.viewer.notes_at_home("topic")
    titles = [note.title for note in topics]
    if not params.name:
        return api.Topic(titles=titles)
    topic, at_home = (
        _named(topics, params.name, "topic"),
        {note.id: note for note in request.viewer.notes_at_home("note")},
    )
    notes = {view.id: view for view in linked_notes(request, [topic], lambda note: note.id in at_home)}
    tagged = [note for note in at_home.values() if has_tags(note, [topic.title]) and note.id not in notes]
    notes |= {note.id: brief_view(request, note) for note in tagged[:_MOST_TOPIC_NOTES]}
    return api.Topic(titles=titles, topic=_read(request, [topic])[0], notes=tuple(notes.values()))


def _named(notes: list[Note], name: str, what: str) -> Note:
    for note in notes:
        # A block may have shortened the title, or changed its quotation marks.
        if name == note.id or name_key(name) in (name_key(note.title), name_key(titled(note.title)[1:-1])):
            return note
    known = ", ".join(repr(note.title) for note in notes[:20]) or "none yet"
    raise MemdError("not_found", f"no {what} here is called {name!r}; known: {known}")


def _read(request: Request, notes: Iterable[Note]) -> list[Record]:
    notes = list(notes)
    request.deliver((note, Depth.WHOLE) for note in notes)
    return [Record(**fields_of(request, note)) for note in notes]
