"""Digests of finished sessions, and the bound on the message store."""

from collections.abc import Iterator

from msgspec.structs import replace

from memd.core.index_keys import is_message_id, message_id
from memd.core.lifecycle.gc_policy import days_of_use
from memd.core.lifecycle.summaries import session_digest
from memd.core.model import Extract, Message
from memd.engine.handlers import Request
from memd.engine.prompt.session_events import IDLE_AFTER
from memd.engine.upkeep.fading import record_departure
from memd.store import session_digests
from memd.store.session_digests import DIGEST, EXCERPT, Recorded

_DIGEST_SHARE = 0.1  # of `max_messages`


def digest_sessions(request: Request) -> Iterator[None]:
    for past in request.viewer.recorded_sessions():
        if past.digested_seq != past.last_seq and request.now - past.ended > IDLE_AFTER:
            with request.namespace.write(
                scan=False
            ) as writer:  # so that a purge can't come between reading and writing
                if said := request.viewer.session(past.session):
                    with writer.transaction() as write:
                        session_digests.save_digest(write, past.session, said[-1].seq, _digest(said, past.project))
            yield


def enforce_retention(request: Request) -> Iterator[None]:
    """Remove whole sessions, the least recently active or used first. Each leaves its digest, lessons and rules."""
    settings, now, days = request.settings.upkeep, request.now, sorted(request.usage.days)
    recorded = request.viewer.recorded_sessions()
    over = sum(past.messages for past in recorded) - settings.max_messages if settings.max_messages else 0
    if over <= 0 and not settings.message_days:
        return
    last_active = {past.session: past.ended for past in recorded}
    for used in request.viewer.records(filter(is_message_id, list(request.usage.by_id))).values():
        if isinstance(used, Message):
            last_active[used.session] = max(last_active.get(used.session, 0.0), request.usage.of(used).last_used)
    by_age = sorted(recorded, key=lambda past: last_active[past.session])[:-1]  # never the one that is going on
    digests = [past for past in by_age if past.digests and _is_removed(past)]
    for past in by_age:
        stale = settings.message_days and days_of_use(days, last_active[past.session], now) >= settings.message_days
        if (over > 0 or stale) and not _is_removed(past):
            over -= _remove(request, past, leave_digest=True)
            digests.append(past)
            yield
    surplus = len(digests) - int(_DIGEST_SHARE * settings.max_messages) if settings.max_messages else 0
    for past in sorted(digests, key=lambda past: last_active[past.session])[: max(0, surplus)]:
        _remove(request, past, leave_digest=False)
        yield


def _is_removed(past: Recorded) -> bool:
    return past.messages == past.digests + past.excerpts


def _excerpts(request: Request, said: list[Message]) -> list[Message]:
    """The messages that hold lessons or rules, each cut down to its facts, which need it as their source."""
    facts: dict[str, list[Extract]] = {}
    for fact in request.viewer.extracts_of([one.id for one in said if not (one.archived or one.outdated)]):
        facts.setdefault(fact.source, []).append(fact)
    return [
        replace(one, text="\n".join(fact.text for fact in facts[one.id]), turn=one.id, detail=EXCERPT)
        for one in said
        if any(fact.title or fact.type != "decision" for fact in facts.get(one.id, ()))
    ]


def _digest(said: list[Message], project: str) -> str:
    """A session's digest. It is shown as `project`'s, so what was said in any other stays out."""
    live = [message for message in said if not message.archived and message.project in (project, "")]
    live = [message for message in live if message.detail != EXCERPT]
    return live[0].text if [message.role for message in live] == [DIGEST] else session_digest(live)


def _remove(request: Request, past: Recorded, *, leave_digest: bool) -> int:
    """Remove a session, and return by how many messages the store shrank."""
    with request.namespace.write(scan=False) as writer:
        if not (said := request.viewer.session(past.session)):
            return 0
        text = _digest(said, past.project) if leave_digest else ""
        record_id = message_id(DIGEST, past.session, text)
        digest = Message(record_id, past.session, "", DIGEST, "", past.agent, past.project, past.ended, text)
        digest = replace(digest, part="recap", turn=record_id)
        if leave_digest:
            record_departure(request, writer, [], sessions=1)
        return writer.replace_session(said, digest if text else None, _excerpts(request, said))
