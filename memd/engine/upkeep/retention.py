"""Digests of finished sessions, and the bound on the message store."""

from collections.abc import Iterator

from memd.api import upkeep as api
from memd.core.index_keys import is_message_id, message_id
from memd.core.lifecycle.gc_policy import days_of_use
from memd.core.lifecycle.summaries import session_digest
from memd.core.model import Message
from memd.engine.app import App
from memd.engine.prompt.session_events import IDLE_AFTER
from memd.state.erase import delete_rows
from memd.state.namespace import Namespace
from memd.store import erasure, messages, session_digests
from memd.store.database import Transaction
from memd.store.session_digests import DIGEST, Recorded

_DIGEST_SHARE = 0.1  # of `max_messages`


def list_sessions(memory: App, params: api.Sessions) -> api.SessionList:
    space, visible = memory.space(params.namespace), memory.projects.listing(params.project)
    recorded = session_digests.recorded_sessions(space.database)
    shown = [past for past in reversed(recorded) if visible(past.project) and past.archived < past.messages]
    return api.SessionList(
        [
            api.SessionSummary(
                session=past.session,
                started=past.started,
                ended=past.ended,
                messages=past.messages - past.archived,
                project=memory.projects.name(past.project),
                agent=past.agent,
                digest=past.digest or "",
            )
            for past in shown[params.offset : params.offset + params.limit]
        ],
        len(shown),
    )


def digest_sessions(memory: App, space: Namespace) -> Iterator[None]:
    for past in session_digests.recorded_sessions(space.database):
        if past.digested_seq != past.last_seq and memory.clock() - past.ended > IDLE_AFTER:
            with space.writing:  # so that a purge can't come between reading and writing
                if said := messages.in_session(space.database, past.session):
                    with space.database.write() as write:
                        session_digests.save_digest(write, past.session, said[-1].seq, _digest(said, past.project))
            yield


def enforce_retention(memory: App, space: Namespace) -> Iterator[None]:
    """Whole sessions go, the least recently active or used first. Each leaves its digest as a message."""
    settings, now, days = memory.settings.upkeep, memory.clock(), sorted(space.use.days)
    recorded = session_digests.recorded_sessions(space.database)
    over = sum(past.messages for past in recorded) - settings.max_messages if settings.max_messages else 0
    if over <= 0 and not settings.message_days:
        return
    last_active = {past.session: past.ended for past in recorded}
    for used in space.records(filter(is_message_id, list(space.use.usage))).values():
        if isinstance(used, Message):
            last_active[used.session] = max(last_active.get(used.session, 0.0), space.usage_of(used).last_used)
    by_age = sorted(recorded, key=lambda past: last_active[past.session])[:-1]  # never the one that is going on
    digests = [past for past in by_age if past.messages == past.digests]
    for past in by_age:
        stale = settings.message_days and days_of_use(days, last_active[past.session], now) >= settings.message_days
        if (over > 0 or stale) and past.messages != past.digests:
            removed = _remove(space, past, now, leave_digest=True)
            over -= removed
            if removed < past.messages:
                digests.append(past)
            yield
    surplus = len(digests) - int(_DIGEST_SHARE * settings.max_messages) if settings.max_messages else 0
    for past in sorted(digests, key=lambda past: last_active[past.session])[: max(0, surplus)]:
        _remove(space, past, now, leave_digest=False)
        yield


def _digest(said: list[Message], project: str) -> str:
    """It is shown as `project`'s, so what the session said in any other project stays out."""
    live = [message for message in said if not message.archived and message.project in (project, "")]
    return live[0].text if [message.role for message in live] == [DIGEST] else session_digest(live)


def _remove(space: Namespace, past: Recorded, now: float, *, leave_digest: bool) -> int:
    """Returns by how many messages the store shrank."""
    added: list[Message] = []
    with space.writing:
        said = messages.in_session(space.database, past.session)
        text = _digest(said, past.project) if leave_digest else ""
        ended = max((message.time for message in said), default=past.ended)
        mark = erasure.mark("session", past.session)

        def also(write: Transaction) -> None:
            # Or the next scan of its transcript would bring it all back.
            erasure.add_tombstones(write, {mark: max(ended, space.tombstones.get(mark, 0.0))})
            session_digests.drop_digests(write, {past.session})
            if text:
                record_id = message_id(DIGEST, past.session, text)
                digest = Message(record_id, past.session, "", DIGEST, "", past.agent, past.project, past.ended, text)
                added.extend(messages.insert(write, [digest], now))

        delete_rows(space, [message.id for message in said], also)
        space.index.add(added)
    return len(said) - len(added)
