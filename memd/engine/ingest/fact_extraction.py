"""Take the facts and entities from each stored message, once, in short steps."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress

import msgspec
from msgspec import Struct

from memd.core.facts import RECIPE
from memd.core.facts.entities import Entity, each_once, entities_in
from memd.core.facts.statements import Statement, may_state_facts, statements_in
from memd.core.index_keys import extract_id
from memd.core.model import Extract, Message
from memd.engine.app import App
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
    for message in batch:
        pause()
        stated[message.id] = statements_in(message, embedder.embed if embedder else None)
        named[message.id] = _entities(message, stated[message.id])
    with request.namespace.write(scan=False) as writer:
        # Some may have been moved or erased meanwhile.
        current = [one for one in request.viewer.records(stated).values() if isinstance(one, Message)]

        def also(write: Transaction) -> None:
            mentions.replace(write, {message: named[message.id] for message in current})
            choices.save(write, mentions.PROGRESS, _Progress(RECIPE, progress.model, batch[-1].seq))

        facts = [
            _fact(message, statement)
            for message in filter(may_state_facts, current)
            for statement in stated[message.id]
        ]
        writer.replace_extracts(list(stated), facts, also)
    return True


def _entities(message: Message, statements: list[Statement]) -> list[Entity]:
    """What a message or its facts name. Facts are read from more of it, and a listing finds them by these."""
    texts = (message.text, *(statement.text for statement in statements))
    return each_once(entity for text in texts for entity in entities_in(text))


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
