"""`pause` and `resume`. While memd is paused, no session is recorded and no hook adds anything."""

from memd.api import methods
from memd.api import pausing as api
from memd.api.base import Nothing
from memd.core.pauses import UNTIL_RESUMED, Pauses
from memd.core.text.durations import seconds
from memd.engine.handlers import Request, handles
from memd.engine.ingest.transcripts import catch_up_transcripts
from memd.state.writer import Writer


@handles(methods.PAUSE)
def pause(request: Request, params: api.Pause) -> api.PauseState:
    length = None if params.duration is None else seconds(params.duration)
    with request.namespace.write(scan=False) as writer:
        _save(request, writer, request.app.pauses.begun(request.now, length))
    catch_up_transcripts(request.app)  # before the files grow, which would put their unread lines in doubt
    return pause_state(request)


@handles(methods.RESUME)
def resume(request: Request, _: Nothing) -> api.PauseState:
    if request.paused:
        catch_up_transcripts(request.app)  # lines without a time can be placed only while the pause lasts
        with request.namespace.write(scan=False) as writer:
            _save(request, writer, request.app.pauses.ended(request.app.clock()))
    return api.PauseState(False)


def pause_state(request: Request) -> api.PauseState:
    present = request.app.pauses.in_force(request.now)
    return api.PauseState(bool(present), present.end if present and present.end != UNTIL_RESUMED else None)


def _save(request: Request, writer: Writer, pauses: Pauses) -> None:
    writer.save_choice("pauses", list(pauses))
    request.app.pauses = pauses
