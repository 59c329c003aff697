"""Feedback on auto-recall: why it did what it did, marks on unhelpful records, and its settings."""

import os
from collections.abc import Mapping

from msgspec.structs import asdict, replace

from memd.api import conversation as api
from memd.api import methods
from memd.core.errors import MemdError
from memd.core.lifecycle.validity import is_withdrawn
from memd.core.model import Note, Record
from memd.core.prompt.gate import analyse
from memd.core.text.formatting import shorten
from memd.core.text.sanitize import clean
from memd.engine.handlers import Request, handles
from memd.engine.prompt.delivery_log import KEPT_OF_PROMPT
from memd.engine.prompt.selection import GIVEN, hashed
from memd.engine.serializers import project_name
from memd.store import choices, sessions

_MARKS_KEPT = 20
_EXCERPT, _LEAD_IN = 160, 30  # characters


@handles(methods.CONFIGURE_AUTO_RECALL)
def configure_auto_recall(request: Request, params: api.Configure) -> api.Configured:
    given = {name: value for name, value in asdict(params).items() if value is not None and name != "reset"}
    with request.namespace.write(scan=False) as writer:
        chosen = ({} if params.reset else choices.load(request.database, "auto_recall") or {}) | given
        if given or params.reset:  # only looking must not count as a change, which open pages would follow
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
    marks = request.usage.unhelpful.get(params.id, [])
    if params.undo and not (params.prompt or params.number):
        marks = []
    else:
        subject = hashed(_subject(request, params))
        marks = [*(mark for mark in marks if mark != subject), *([] if params.undo else [subject])][-_MARKS_KEPT:]
    request.usage.set_unhelpful(params.id, marks)
    request.namespace.flush()
    return api.Marked(params.id, len(marks))


def _subject(request: Request, params: api.MarkUnhelpful) -> tuple[str, ...]:
    """What the prompt was searched for. Only the log knows, since that depends on its project and the last reply."""
    entries = request.viewer.prompts()
    if params.number:
        if logged := next((entry for entry in entries if entry.number == params.number), None):
            return logged.subject
        raise MemdError("not_found", f"the log no longer has prompt {params.number}")
    if params.prompt:
        opening = shorten(clean(params.prompt), KEPT_OF_PROMPT)
        entries = [entry for entry in entries if entry.prompt == opening]
    for wanted in (lambda outcome: outcome in GIVEN.values(), bool):
        for entry in entries:
            if any(verdict.id == params.id and wanted(verdict.outcome) for verdict in entry.verdicts):
                return entry.subject
    if params.prompt:
        return tuple(analyse(params.prompt, ()).subject)
    raise MemdError("not_found", f"{params.id} came up for no recent prompt; say which prompt you mean")


def _explanation(request: Request, entry: sessions.PromptEntry) -> api.Explanation:
    found = request.viewer.records({*(verdict.id for verdict in entry.verdicts), *entry.quoted})
    records = {key: record for key, record in found.items() if not is_withdrawn(record, request.now)}
    verdicts = sorted(entry.verdicts, key=lambda verdict: -verdict.relevance)
    considered = [_considered(request, entry, verdict, records) for verdict in verdicts]
    return api.Explanation(
        number=entry.number,
        session=entry.session,
        time=entry.time,
        prompt=entry.prompt,
        reason=entry.reason,
        chars=entry.chars,
        considered=considered,
        block=entry.block if records.keys() >= set(entry.quoted) else "",
        trigger=entry.trigger,
        gate=entry.gate,
        project=request.app.projects.name(entry.project),
        topics=entry.topics,
        entities=entry.entities,
    )


def _considered(
    request: Request, entry: sessions.PromptEntry, verdict: sessions.Verdict, records: Mapping[str, Record]
) -> api.Considered:
    if (record := records.get(verdict.id)) is None:
        return api.Considered(verdict.id, verdict.relevance, verdict.outcome)
    label = _label(record)
    alike = [other.text for other in records.values() if _label(other) == label]
    shared = os.path.commonprefix(alike) if len(alike) > 1 else ""  # noqa: RUF071 (these are texts, not paths)
    start = max(0, len(shared) - _LEAD_IN)
    text = f"…{record.text[start:].partition(' ')[2] or record.text[start:]}" if start else record.text
    return api.Considered(
        verdict.id,
        verdict.relevance,
        verdict.outcome,
        label,
        excerpt=shorten(text, _EXCERPT),
        time=record.time,
        project=project_name(request, record),
        marked=hashed(entry.subject) in request.usage.unhelpful.get(record.id, []),
    )


def _label(record: Record) -> str:
    return record.title if isinstance(record, Note) else shorten(record.text, 80)
