"""Take the facts, lessons and entities from each stored message, in short steps.

A person's message is read again while the agent answers it, since the answer tells whether it was a correction.
"""

import sqlite3
from collections.abc import Callable
from contextlib import suppress

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from memd.core.facts import RECIPE, lesson_weights
from memd.core.facts.entities import Entity, each_once, entities_in
from memd.core.facts.lessons import Lesson, Read, beyond_the_task, lessons_in
from memd.core.facts.statements import Statement, may_state_facts, statements_in
from memd.core.index_keys import extract_id
from memd.core.model import PEOPLE, Extract, Message
from memd.engine.app import App
from memd.engine.ingest.exchanges import answered_by, exchanges_of
from memd.engine.request import Request
from memd.index.transformer import Embedder
from memd.state.namespace import Namespace
from memd.store import choices, mentions
from memd.store.database import Transaction

_STEP = 200  # messages
_PATIENCE = 2.0  # seconds for other writers; a purge or an export can take minutes


class _Progress(Struct, frozen=True):
    recipe: int = RECIPE
    model: str = ""
    seq: int = 0


def step(app: App, namespace: Namespace) -> bool:
    """Read the next few messages. False means that none was waiting."""
    with app.facts_lock:
        return _read(Request.unrestricted(app, namespace), app.foreground.step_aside)


def catch_up(app: App, namespace: Namespace) -> None:
    """Read a small backlog at once, so that what was just said counts. It never waits for a large one."""
    request = Request.unrestricted(app, namespace)  # every message is read once, whoever asks
    if 0 < request.viewer.count_after(_progress(request, app.embedder.get()).seq, _STEP) < _STEP:
        # Without the job's lock, whose holder pauses for this very call. Reading twice changes nothing.
        # A full disk must not stop a recall.
        with suppress(TimeoutError, sqlite3.OperationalError), namespace.write(scan=False, patience=_PATIENCE):
            _read(request, lambda: None)


def _progress(request: Request, embedder: Embedder | None) -> _Progress:
    """How far reading has come. New rules or another model start afresh; a missing model undoes nothing."""
    saved = msgspec.convert(choices.load(request.database, mentions.PROGRESS) or {}, _Progress)
    model = embedder.identity if embedder else ""
    still_holds = saved.recipe == RECIPE and model in ("", saved.model)
    return _Progress(RECIPE, model, saved.seq if still_holds else 0)


def _read(request: Request, pause: Callable[[], None]) -> bool:
    if request.app.embedder.is_coming:
        return False
    embedder = request.app.embedder.loaded
    progress = _progress(request, embedder)
    if not (batch := request.viewer.messages_after(progress.seq, _STEP)):
        return False
    stated, named = {}, {}
    said = [*answered_by(request.viewer, batch), *batch]
    for message in said:
        pause()
        stated[message.id] = statements_in(message, embedder.embed if embedder else None)
        named[message.id] = _entities(message, stated[message.id])
    taught, read = {}, _reader(request.app)
    for exchange in exchanges_of(request.viewer, (one for one in said if one.role in PEOPLE and not one.rewound)):
        pause()
        source = exchange.message.id
        taught[source] = lessons_in(exchange, stated[source], lesson_weights.LESSON_JUDGES, read)
        stated[source] = beyond_the_task(exchange, stated[source])
    with request.namespace.write(scan=False) as writer:
        # Some may have been moved or erased meanwhile.
        current = [one for one in request.viewer.records(stated).values() if isinstance(one, Message)]

        def also(write: Transaction) -> None:
            mentions.replace(write, {message: named[message.id] for message in current})
            choices.save(write, mentions.PROGRESS, _Progress(RECIPE, progress.model, batch[-1].seq))

        facts = [
            fact
            for message in filter(may_state_facts, current)
            for fact in _facts(message, stated[message.id], taught.get(message.id, []))
        ]
        writer.replace_extracts(list(stated), facts, also)
    return True


def _entities(message: Message, statements: list[Statement]) -> list[Entity]:
    """What a message or its facts name. Facts are read from more of it, and a listing finds them by these."""
    texts = (message.text, *(statement.text for statement in statements))
    return each_once(entity for text in texts for entity in entities_in(text))


def _reader(app: App) -> Read:
    """The weights for meaning hold only in the space of the model that they were fitted with."""
    fitted = app.embedder.name == lesson_weights.LESSON_JUDGES.model and not app.embedder.is_other_revision
    embedder = app.embedder.loaded if fitted else None
    return lambda text: embedder.embed(text) if embedder and embedder.can_read(text) else None


def _facts(message: Message, statements: list[Statement], lessons: list[Lesson]) -> list[Extract]:
    """A lesson takes the place, and the id, of the statement that it is."""
    facts = {statement.text: _fact(message, statement) for statement in statements}
    for lesson in lessons:
        fact = _fact(message, Statement(lesson.sentence, lesson.type))
        facts[lesson.sentence] = replace(fact, text=lesson.text, title=lesson.occasion)
    return list(facts.values())


def _fact(message: Message, statement: Statement) -> Extract:
    return Extract(
        id=extract_id("fact", message.id, statement.text),
        kind="fact",
        source=message.id,
        type=statement.type,
        text=statement.text,
        project=message.project,
        time=message.time,
        archived=message.archived,
    )
