"""Feedback on auto-recall: why it did what it did, marks on unhelpful records, and its settings."""

from msgspec.structs import asdict, replace

from memd.api import conversation as api
from memd.api import methods
from memd.core.errors import MemdError
from memd.core.lifecycle.validity import is_withdrawn
from memd.core.model import Note, Record
from memd.core.prompt.gate import analyse
from memd.core.text.formatting import shorten
from memd.engine.handlers import Request, handles
from memd.engine.prompt.selection import GIVEN, hashed
from memd.store import choices, sessions

_MARKS_KEPT = 20


@handles(methods.CONFIGURE_AUTO_RECALL)
def configure_auto_recall(request: Request, params: api.Configure) -> api.Configured:
    given = {name: value for name, value in asdict(params).items() if value is not None and name != "reset"}
    with request.namespace.write(scan=False) as writer:
        chosen = ({} if params.reset else choices.load(request.database, "auto_recall") or {}) | given
        writer.save_choice("auto_recall", chosen)
    request.app.auto_recall = replace(request.settings.auto_recall, **chosen)
    shown = {
        name: value
        for name, value in asdict(request.app.auto_recall).items()
        if name in api.Configured.__struct_fields__
    }
    return api.Configured(**shown, overridden=sorted(chosen))


@handles(methods.WHY)
def why(request: Request, params: api.Why) -> api.Explained:
    request.namespace.flush()
    viewer = request.viewer.only_here() if params.project else request.viewer
    entries = [entry for entry in viewer.prompts() if params.session in (None, entry.session)]
    return api.Explained([_explanation(request, entry) for entry in entries[: params.limit]])


@handles(methods.MARK_UNHELPFUL)
def mark_unhelpful(request: Request, params: api.MarkUnhelpful) -> api.Marked:
    request.viewer.existing(params.id)
    request.namespace.flush()
    marks = [] if params.undo else request.usage.unhelpful.get(params.id, [])
    if not params.undo and (subject := hashed(_subject(request, params))) not in marks:
        marks = [*marks, subject][-_MARKS_KEPT:]
    request.usage.set_unhelpful(params.id, marks)
    request.namespace.flush()
    return api.Marked(params.id, len(marks))


def _subject(request: Request, params: api.MarkUnhelpful) -> tuple[str, ...]:
    if params.prompt:
        return tuple(analyse(params.prompt, ()).subject)
    entries = request.viewer.prompts()
    for wanted in (lambda outcome: outcome in GIVEN.values(), bool):
        for entry in entries:
            if any(verdict.id == params.id and wanted(verdict.outcome) for verdict in entry.verdicts):
                return entry.subject
    raise MemdError("not_found", f"{params.id} came up for no recent prompt; say which prompt you mean")


def _explanation(request: Request, entry: sessions.PromptEntry) -> api.Explanation:
    records = request.viewer.records(verdict.id for verdict in entry.verdicts)
    considered = [
        api.Considered(verdict.id, verdict.relevance, verdict.outcome, _label(request, records.get(verdict.id)))
        for verdict in sorted(entry.verdicts, key=lambda verdict: -verdict.relevance)
    ]
    return api.Explanation(
        session=entry.session,
        time=entry.time,
        prompt=entry.prompt,
        reason=entry.reason,
        chars=entry.chars,
        considered=considered,
        trigger=entry.trigger,
        gate=entry.gate,
        project=request.app.projects.name(entry.project),
        topics=entry.topics,
        entities=entry.entities,
    )


def _label(request: Request, record: Record | None) -> str:
    if record is None or is_withdrawn(record, request.now):
        return ""
    return record.title if isinstance(record, Note) else shorten(record.text, 80)
