"""The rest of a session's life: a turn ends, its context is compacted, it ends or falls idle."""

from memd.api import conversation as api
from memd.api import methods
from memd.core.prompt.session import SessionState
from memd.core.text.sanitize import clean
from memd.engine.handlers import Request, handles
from memd.sources.brain.contexts import SessionContext
from memd.store import sessions

IDLE_AFTER = 1800.0  # seconds
_REPLY_START, _REPLY_END = 400, 400  # characters; a reply's proposal tends to come last
_SMALL_TALK = 100


@handles(methods.TURN_END)
def turn_end(request: Request, params: api.TurnEnd) -> api.Done:
    request.namespace.sessions.take_prompt(params.session)  # its turn ran no tool
    reply = clean(params.reply[:100_000])
    if len(reply) > _REPLY_START + _REPLY_END:
        reply = f"{reply[:_REPLY_START]} … {reply[-_REPLY_END:]}"
    with request.namespace.sessions.draft(params.session, request.now) as state:
        if request.paused or state.began_paused:
            return api.Done()
        state.last_reply, state.active = reply, request.now
        if not state.last_outcome or len(reply) > _SMALL_TALK:
            state.last_outcome = reply
        # Until a prompt has said which project this is, it could be an excluded one.
        state.unrecorded |= not state.prompts
        request.namespace.sessions.keep(params.session, state)
    return api.Done()


@handles(methods.SESSION_COMPACT)
def session_compact(request: Request, params: api.OfSession) -> api.Done:
    with request.namespace.sessions.draft(params.session, request.now) as state:
        # Agents report one compaction up to three times, and a briefing may have come in between.
        if state.prompts != state.prompts_at_compaction:
            state.compact(request.now)
            request.namespace.sessions.keep(params.session, state)
    return api.Done()


@handles(methods.SESSION_END)
def session_end(request: Request, params: api.OfSession) -> api.Done:
    _save_context(request, params.session)
    return api.Done()


def mark_turn_as_paused(request: Request, session: str) -> None:
    with request.namespace.sessions.draft(session, request.now) as state:
        state.began_paused = True
        request.namespace.sessions.keep(session, state)


def save_idle_sessions(request: Request) -> None:
    request.namespace.flush()
    for session in sessions.with_unsaved_context(request.database, request.now - IDLE_AFTER):
        if not request.namespace.brain.contexts.fault:  # status reports that, and the session waits
            _save_context(request, session)
    request.namespace.sessions.release()


def _may_be_shared(request: Request, state: SessionState) -> bool:
    """Whether it may go to the Brain folder. People sync that, so an isolated project's prompts stay out."""
    return bool(state.first_request) and not state.unrecorded and not request.app.projects.isolated(state.project)


def _save_context(request: Request, session: str) -> None:
    state = request.namespace.sessions.peek(session)
    if state is None or state.context_saved == state.active:
        return
    if _may_be_shared(request, state):
        with request.namespace.write(scan=False) as writer:
            state = request.namespace.sessions.peek(session) or state  # a purge may have taken its text meanwhile
            if _may_be_shared(request, state):
                project = request.app.projects.name(state.project)
                context = SessionContext(session, state.active, project, state.context, state.first_request)
                writer.save_context(context, state.started)
    with request.namespace.sessions.draft(session, request.now) as latest:
        latest.context_saved = state.active
        request.namespace.sessions.keep(session, latest)
