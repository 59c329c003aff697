"""Take the facts and entities from each stored message, once, in short steps."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress

import msgspec
from msgspec import Struct

from memd.core.facts import RECIPE
from memd.core.facts.entities import Entity, each_once, entities_in
from memd.core.facts.statements import Statement, statements_in
from memd.core.index_keys import extract_id
from memd.core.model import Extract, Message
from memd.engine.app import App
from memd.index.transformer import Embedder
from memd.state.extracts import replace_extracts
from memd.state.namespace import Namespace
from memd.store import choices, mentions, messages
from memd.store.database import Transaction

_STEP = 200  # messages
_PATIENCE = 2.0  # seconds for other writers; a purge or an export can take minutes


class _Progress(Struct, frozen=True):
    recipe: int = RECIPE
    model: str = ""
    seq: int = 0


def step(memory: App, space: Namespace) -> bool:
    """False means that nothing was waiting."""
    with space.reading:
        return _read(memory, space, memory.foreground.step_aside)


def catch_up(memory: App, space: Namespace) -> None:
    """Read a small backlog at once, so that what was just said counts. It never waits for a large one."""
    backlog = messages.count_after(space.database, _progress(space, memory.embedder.get()).seq, _STEP)
    # Without `space.reading`, whose holder pauses for this very call. Reading twice changes nothing.
    if 0 < backlog < _STEP and space.writing.acquire(timeout=_PATIENCE):
        try:
            with suppress(sqlite3.OperationalError):  # a full disk must not stop a recall
                _read(memory, space, lambda: None)
        finally:
            space.writing.release()


def _progress(space: Namespace, embedder: Embedder | None) -> _Progress:
    """New rules or another model start afresh. A missing model doesn't undo what was done with one."""
    saved = msgspec.convert(choices.load(space.database, mentions.PROGRESS) or {}, _Progress)
    model = embedder.identity if embedder else ""
    still_holds = saved.recipe == RECIPE and model in ("", saved.model)
    return _Progress(RECIPE, model, saved.seq if still_holds else 0)


def _read(memory: App, space: Namespace, pause: Callable[[], None]) -> bool:
    if memory.embedder.is_coming:
        return False
    embedder = memory.embedder.loaded
    progress = _progress(space, embedder)
    if not (batch := messages.after(space.database, progress.seq, _STEP)):
        return False
    stated, named = {}, {}
    for message in batch:
        pause()
        stated[message.id] = statements_in(message, embedder.embed if embedder else None)
        named[message.id] = _entities(message, stated[message.id])
    with space.writing:
        current = messages.by_ids(space.database, list(stated))  # some may have been moved or erased meanwhile

        def also(write: Transaction) -> None:
            mentions.replace(write, {message: named[message.id] for message in current})
            choices.save(write, mentions.PROGRESS, _Progress(RECIPE, progress.model, batch[-1].seq))

        facts = [_fact(message, statement) for message in current for statement in stated[message.id]]
        replace_extracts(space, list(stated), facts, also)
    return True


def _entities(message: Message, statements: list[Statement]) -> list[Entity]:
    """Facts are read from more of a message than entities are, and a listing finds them by its entities."""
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
