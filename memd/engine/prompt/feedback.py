"""See why auto-recall did what it did, and steer it."""

from msgspec.structs import asdict, replace

from memd.api import conversation as api
from memd.core.errors import MemdError
from memd.core.model import Note, Record
from memd.core.prompt.gate import analyse
from memd.core.text.formatting import shorten
from memd.engine.app import App
from memd.engine.prompt.selection import GIVEN, hashed
from memd.engine.recall.browse import existing
from memd.state.projects import Project
from memd.state.validity import WITHDRAWN, standing_of
from memd.store import choices, feedback, sessions

_MARKS_KEPT = 20


def configure_auto_recall(memory: App, params: api.Configure) -> api.Configured:
    database = memory.own.database
    given = {name: value for name, value in asdict(params).items() if value is not None and name != "reset"}
    with database.write() as write:
        chosen = ({} if params.reset else choices.load(database, "auto_recall") or {}) | given
        choices.save(write, "auto_recall", chosen)
    memory.auto_recall = replace(memory.settings.auto_recall, **chosen)
    shown = {
        name: value for name, value in asdict(memory.auto_recall).items() if name in api.Configured.__struct_fields__
    }
    return api.Configured(**shown, overridden=sorted(chosen))


def why(memory: App, params: api.Why) -> api.Explained:
    memory.own.flush()
    here = memory.projects.resolve(params.project, params.cwd, record=False)
    entries = [
        entry
        for entry in sessions.prompts(memory.own.database)
        if params.session in (None, entry.session)
        and (
            memory.projects.belongs(entry.project, here)
            if params.project
            else memory.projects.may_see(entry.project, here)
        )
    ]
    return api.Explained([_explanation(memory, entry, here) for entry in entries[: params.limit]])


def mark_unhelpful(memory: App, params: api.MarkUnhelpful) -> api.Marked:
    space = memory.own
    existing(space, params.id)
    space.flush()
    marks = [] if params.undo else space.use.unhelpful.get(params.id, [])
    if not params.undo and (subject := hashed(_subject(memory, params))) not in marks:
        marks = [*marks, subject][-_MARKS_KEPT:]
    with space.database.write() as write:
        feedback.save(write, params.id, marks)
    space.use.unhelpful[params.id] = marks
    return api.Marked(params.id, len(marks))


def _subject(memory: App, params: api.MarkUnhelpful) -> tuple[str, ...]:
    if params.prompt:
        return tuple(analyse(params.prompt, ()).subject)
    entries = sessions.prompts(memory.own.database)
    for wanted in (lambda outcome: outcome in GIVEN.values(), bool):
        for entry in entries:
            if any(verdict.id == params.id and wanted(verdict.outcome) for verdict in entry.verdicts):
                return entry.subject
    raise MemdError("not_found", f"{params.id} came up for no recent prompt; say which prompt you mean")


def _explanation(memory: App, entry: sessions.PromptEntry, here: Project | None) -> api.Explanation:
    found = memory.own.records(verdict.id for verdict in entry.verdicts)
    # A project may have been isolated since.
    records = {key: record for key, record in found.items() if memory.projects.may_see(record.project, here)}
    considered = [
        api.Considered(verdict.id, verdict.relevance, verdict.outcome, _label(memory, records.get(verdict.id)))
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
        project=memory.projects.name(entry.project),
        topics=entry.topics,
        entities=entry.entities,
    )


def _label(memory: App, record: Record | None) -> str:
    if record is None or standing_of(memory.own, record, memory.clock()) == WITHDRAWN:
        return ""
    return record.title if isinstance(record, Note) else shorten(record.text, 80)
