"""Auto-recall for agents that take a hook's text only with a tool's result.

The search waits for that moment, so nothing counts as delivered in a turn that runs no tool.
"""

from msgspec.structs import asdict

from memd.api import conversation as api
from memd.api import methods
from memd.engine.handlers import Request, forward, handles
from memd.engine.prompt.context import prompt_context
from memd.engine.prompt.session_events import mark_turn_as_paused

_SHARE = 0.4  # of the agent's cap, each for the briefing and the block; a fix may come in the same answer
_SMALLEST_CAP = 400


@handles(methods.HOLD_PROMPT)
def hold_prompt(request: Request, params: api.HoldPrompt) -> api.Done:
    if request.paused:
        mark_turn_as_paused(request, params.session)
    request.namespace.sessions.hold_prompt(params.session, "" if request.paused else params.prompt)
    return api.Done()


@handles(methods.RECALL_HELD)
def recall_held(request: Request, params: api.RecallHeld) -> api.HeldContext:
    sessions = request.namespace.sessions
    if not (prompt := sessions.take_prompt(params.session)) or _left_its_project(request, params.session):
        return api.HeldContext("")
    if params.dry_run:
        sessions.hold_prompt(params.session, prompt)
    given = asdict(params)
    given |= {cap: max(_SMALLEST_CAP, int(given[cap] * _SHARE)) for cap in ("max_chars", "max_bytes") if given[cap]}
    briefing = forward(request, methods.SESSION_START, api.SessionStart(**given, source="resume"))
    del given["agent"]
    block = forward(request, methods.AUTO_RECALL, api.AutoRecall(**given, prompt=prompt))
    return api.HeldContext("\n".join(filter(None, (briefing.context, block.context))))


def _left_its_project(request: Request, session: str) -> bool:
    """Whether the turn's first tool took the session out of an isolated or excluded project. Its prompt stays there."""
    state, projects = request.namespace.sessions.peek(session), request.app.projects
    if state is None or request.viewer.is_here(state.project):
        return False
    if left := projects.isolated(state.project) or projects.excluded(state.project):
        with prompt_context(request, session) as context:  # so that its next prompt counts as said here
            request.namespace.sessions.keep(session, context.state)
    return left
