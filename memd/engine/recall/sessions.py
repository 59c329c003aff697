"""`sessions`: the recorded sessions, with their titles, branches and open to-dos."""

from memd.api import methods
from memd.api import upkeep as api
from memd.engine.handlers import Request, handles


@handles(methods.SESSIONS)
def list_sessions(request: Request, params: api.Sessions) -> api.SessionList:
    viewer = request.viewer.only_here()
    shown = [past for past in reversed(viewer.recorded_sessions()) if past.archived < past.messages]
    sessions = []
    for past in shown[params.offset : params.offset + params.limit]:
        details, last = viewer.session_details(past.session), viewer.turns_of(past.session, 1)
        summary = api.SessionSummary(
            session=past.session,
            started=past.started,
            ended=past.ended,
            messages=past.messages - past.archived,
            project=request.app.projects.name(past.project),
            agent=past.agent,
            digest=past.digest or "",
            title=details.title,
            branch=last[0].branch if last else "",
            todos=tuple(details.todos.values()),
            summaries=tuple(message.id for message in viewer.messages(past.session, "summary", 100)),
        )
        sessions.append(summary)
    return api.SessionList(sessions, len(shown))
