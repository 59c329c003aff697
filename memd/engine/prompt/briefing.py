"""The briefing: what an agent is told when a session starts, or after it has compacted its context."""

from typing import NamedTuple

from memd.api import conversation as api
from memd.api import methods
from memd.core.model import Note
from memd.core.prompt.budget import Form, Part, fit
from memd.core.prompt.quoting import identifier, inline, quoted, titled
from memd.core.text.formatting import counted
from memd.engine.handlers import Request, handles
from memd.engine.prompt import rules_and_personas
from memd.engine.prompt.context import PromptContext, prompt_context
from memd.engine.prompt.render import KEEP_EXTRAS, KEEP_NOTICES, KEEP_POINTERS, KEEP_RECORDS, record_forms
from memd.engine.serializers import printable

_INDEX_SIZES = (200, 170, 140, 120, 100, 85, 70, 55, 40, 30, 20, 10, 5, 0)
_MOST_PINNED = 40  # the rest are in the index
_EARLIER_SESSIONS = 3


class _PastSession(NamedTuple):
    ended: float
    agent: str
    first_request: str
    last_request: str
    last_reply: str


@handles(methods.SESSION_START)
def session_start(request: Request, params: api.SessionStart) -> api.Briefing:
    with prompt_context(request, params.session) as context:
        state, settings = context.state, context.settings
        if params.source == "compact":
            state.compact(context.now)
        wanted = settings.enabled and settings.mode != "silent" and request.settings.session_start.enabled
        due = wanted and not (params.source == "resume" and state.briefed)
        block = fit(_parts(context, params.source) if due else [], context.limit(params))
        delivered = bool(block.text) and not context.too_late(params)
        if delivered:
            rules_and_personas.take_delivery(state, block)
            state.briefed = True
        if not params.dry_run:
            state.agent = params.agent or state.agent
            request.namespace.sessions.keep(params.session, state)
            request.usage.count("characters", len(block.text) * delivered)
    return api.Briefing(block.text if delivered else "")


def _parts(context: PromptContext, source: str) -> list[Part]:
    searching = f"To search earlier sessions and notes: the recall tool, or {context.command('recall', 'QUERY')}."
    parts = [Part("how to search", KEEP_NOTICES, [Form(searching), Form("`memd recall QUERY` searches memory.")])]
    if context.viewer.here:
        folder = f", in {inline(printable(context.viewer.here.root), 200)}" if context.viewer.here.root else ""
        parts.append(Part("the project", KEEP_EXTRAS, [Form(f"Project: {titled(context.viewer.here.name)}{folder}.")]))
    if context.request.settings.session_start.resume and source != "compact":
        parts += _earlier_sessions(context)
    notes = sorted(
        (note for kind in ("note", "summary", "rule") for note in context.viewer.notes_at_home(kind)),
        key=lambda note: -note.time,
    )
    notes = [note for note in notes if context.viewer.at_home(note.pin_project)]
    pinned = sorted((note for note in notes if note.pinned), key=lambda note: -note.pin_priority)[:_MOST_PINNED]
    for note in pinned:
        forms = record_forms(context, note, remarks=["pinned"], whole_up_to=context.settings.max_chars)
        parts.append(Part("pinned note", KEEP_RECORDS, forms))
    parts += rules_and_personas.voice_parts(context) + rules_and_personas.trait_parts(context)
    in_full = {note.id for note in pinned}
    if listed := [note for note in notes if note.id not in in_full]:
        lines = [_index_line(note) for note in listed[: _INDEX_SIZES[0]]]
        sizes = dict.fromkeys(min(size, len(lines)) for size in _INDEX_SIZES)
        parts.append(Part("the index", KEEP_POINTERS, [_index(context, lines[:size], len(listed)) for size in sizes]))
    return parts


def _index_line(note: Note) -> str:
    return f"> {identifier(note.id)} {'(rule) ' if note.kind == 'rule' else ''}{inline(note.title)}"


def _index(context: PromptContext, lines: list[str], total: int) -> Form:
    rest = f"Not listed: {counted(total - len(lines), 'older note' if lines else 'note')}, which recall searches too."
    if not lines:
        return Form(rest)
    heading = f"Notes, newest first. To read one: the get tool, or {context.command('show', 'ID')}."
    return Form("\n".join([heading, *lines, *([rest] if total > len(lines) else [])]))


def _earlier_sessions(context: PromptContext) -> list[Part]:
    past = _past_sessions(context)
    if not past:
        return []
    last, *before = past
    day = context.request.day
    opening = f"The last session here, on {day(last.ended)}{f' with {inline(last.agent, 20)}' if last.agent else ''}"
    short = f"{opening}, began:\n{quoted(last.first_request, 200)}"
    lines = [short]
    if last.last_request and last.last_request != last.first_request:
        lines.append(f"Its last request:\n{quoted(last.last_request, 200)}")
    if last.last_reply:
        lines.append(f"Its last reply:\n{quoted(last.last_reply, 400)}")
    lines += [f"An earlier one, on {day(older.ended)}, began:\n{quoted(older.first_request, 120)}" for older in before]
    return [Part("earlier sessions", KEEP_EXTRAS, [Form("\n".join(lines)), Form(short)])]


def _past_sessions(context: PromptContext) -> list[_PastSession]:
    """The latest sessions here, from transcripts or, where those aren't watched, from what the hooks saw."""
    if context.viewer.here is None:
        return []
    viewer, wanted = context.viewer.only_here(), 2 * _EARLIER_SESSIONS
    found = {
        session: _PastSession(state.active, state.agent, state.first_request, state.last_request, state.last_reply)
        for session, state in context.namespace.sessions.latest(
            [*context.viewer.here.keys, context.viewer.here.name], 4 * wanted
        ).items()
        if not _was_forgotten(context, session)
    }
    for session, ended in context.namespace.index.latest_sessions(viewer.sees, wanted):
        for first in viewer.messages(session, "request"):
            ending = (viewer.messages(session, "request", last=True), viewer.messages(session, "reply", last=True))
            request, reply = (said[0].text if said else "" for said in ending)
            found[session] = _PastSession(ended, first.agent, first.text, request, reply)
    past = [summary for session, summary in found.items() if session != context.session and summary.first_request]
    return sorted(past, reverse=True)[:_EARLIER_SESSIONS]


def _was_forgotten(context: PromptContext, session: str) -> bool:
    recorded = context.namespace.index.catalog.sessions.get(session) is not None
    return recorded and not context.viewer.has_live_request(session)
