"""The rest of a session's life: a turn ends, its context is compacted, it ends or falls idle."""

from memd.api import conversation as api
from memd.core.prompt.session import SessionState
from memd.core.text.sanitize import clean
from memd.engine.app import App
from memd.sources.brain import writer
from memd.sources.brain.contexts import SessionContext, read_contexts, save_context
from memd.store import sessions

IDLE_AFTER = 1800.0  # seconds
_REPLY_START, _REPLY_END = 400, 400  # characters; a reply's proposal tends to come last


def turn_end(memory: App, params: api.TurnEnd) -> api.Done:
    reply = clean(params.reply[:100_000])
    if len(reply) > _REPLY_START + _REPLY_END:
        reply = f"{reply[:_REPLY_START]} … {reply[-_REPLY_END:]}"
    with memory.sessions.draft(params.session, memory.clock()) as state:
        state.last_reply, state.active = reply, memory.clock()
        # Until a prompt has said which project this is, it could be an excluded one.
        state.unrecorded |= not state.prompts
        memory.sessions.keep(params.session, state)
    return api.Done()


def session_compact(memory: App, params: api.OfSession) -> api.Done:
    with memory.sessions.draft(params.session, memory.clock()) as state:
        # Agents report one compaction up to three times, and a briefing may have come in between.
        if state.prompts != state.prompts_at_compaction:
            state.compact(memory.clock())
            memory.sessions.keep(params.session, state)
    return api.Done()


def session_end(memory: App, params: api.OfSession) -> api.Done:
    _save_context(memory, params.session)
    return api.Done()


def save_idle_sessions(memory: App) -> None:
    memory.own.flush()
    for session in sessions.with_unsaved_context(memory.own.database, memory.clock() - IDLE_AFTER):
        if not memory.own.brain.contexts.fault:  # status reports that, and the session waits
            _save_context(memory, session)
    memory.sessions.release()


def _may_be_shared(memory: App, state: SessionState) -> bool:
    """People sync the Brain folder, so an isolated project's prompts stay out of it."""
    return bool(state.first_request) and not state.unrecorded and not memory.projects.isolated(state.project)


def _save_context(memory: App, session: str) -> None:
    space, state = memory.own, memory.sessions.peek(session)
    if state is None or state.context_saved == state.active:
        return
    if _may_be_shared(memory, state):
        with space.writing:
            state = memory.sessions.peek(session) or state  # a purge may have taken its text meanwhile
            if _may_be_shared(memory, state):
                project = memory.projects.name(state.project)
                context = SessionContext(session, state.active, project, state.context, state.first_request)
                writer.ensure_index(space.brain, memory.clock())
                save_context(space.brain.contexts, context, state.started)
                space.contexts, _ = read_contexts(space.brain.contexts.read())
    with memory.sessions.draft(session, memory.clock()) as latest:
        latest.context_saved = state.active
        memory.sessions.keep(session, latest)
