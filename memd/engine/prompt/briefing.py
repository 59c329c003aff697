"""What an agent is told when a session starts, or after it has compacted its context."""

from typing import NamedTuple

from memd.api import conversation as api
from memd.core.model import Note
from memd.core.prompt.budget import Form, Part, fit
from memd.core.prompt.quoting import identifier, inline, quoted, titled
from memd.core.text.formatting import counted, day
from memd.engine.app import App
from memd.engine.prompt import rules_and_personas
from memd.engine.prompt.context import PromptContext, scene_for
from memd.engine.prompt.render import KEEP_EXTRAS, KEEP_NOTICES, KEEP_POINTERS, KEEP_RECORDS, record_forms
from memd.engine.serializers import printable
from memd.store import messages

_INDEX_SIZES = (200, 170, 140, 120, 100, 85, 70, 55, 40, 30, 20, 10, 5, 0)
_MOST_PINNED = 40  # the rest are in the index
_EARLIER_SESSIONS = 3


class _PastSession(NamedTuple):
    ended: float
    agent: str
    first_request: str
    last_request: str
    last_reply: str


def session_start(memory: App, params: api.SessionStart) -> api.Briefing:
    with scene_for(memory, params) as scene:
        state, settings = scene.state, scene.settings
        if params.source == "compact":
            state.compact(scene.now)
        wanted = settings.enabled and settings.mode != "silent" and memory.settings.session_start.enabled
        due = wanted and not (params.source == "resume" and state.briefed)
        block = fit(_parts(scene, params.source) if due else [], scene.limit(params))
        delivered = bool(block.text) and not scene.too_late(params)
        if delivered:
            rules_and_personas.take_delivery(state, block)
            state.briefed = True
        if not params.dry_run:
            state.agent = params.agent or state.agent
            memory.sessions.keep(params.session, state)
            memory.own.use.count("characters", len(block.text) * delivered)
    return api.Briefing(block.text if delivered else "")


def _parts(scene: PromptContext, source: str) -> list[Part]:
    searching = f"To search earlier sessions and notes: the recall tool, or {scene.command('recall', 'QUERY')}."
    parts = [Part("how to search", KEEP_NOTICES, [Form(searching), Form("`memd recall QUERY` searches memory.")])]
    if scene.here:
        folder = f", in {inline(printable(scene.here.root), 200)}" if scene.here.root else ""
        parts.append(Part("the project", KEEP_EXTRAS, [Form(f"Project: {titled(scene.here.name)}{folder}.")]))
    if scene.memory.settings.session_start.resume and source != "compact":
        parts += _earlier_sessions(scene)
    notes = sorted(
        (note for kind in ("note", "summary", "rule") for note in scene.notes(kind)), key=lambda note: -note.time
    )
    notes = [note for note in notes if scene.at_home(note.pin_project)]
    pinned = sorted((note for note in notes if note.pinned), key=lambda note: -note.pin_priority)[:_MOST_PINNED]
    for note in pinned:
        forms = record_forms(scene, note, remarks=["pinned"], whole_up_to=scene.settings.max_chars)
        parts.append(Part("pinned note", KEEP_RECORDS, forms))
    parts += rules_and_personas.voice_parts(scene) + rules_and_personas.trait_parts(scene)
    in_full = {note.id for note in pinned}
    if listed := [note for note in notes if note.id not in in_full]:
        lines = [_index_line(note) for note in listed[: _INDEX_SIZES[0]]]
        sizes = dict.fromkeys(min(size, len(lines)) for size in _INDEX_SIZES)
        parts.append(Part("the index", KEEP_POINTERS, [_index(scene, lines[:size], len(listed)) for size in sizes]))
    return parts


def _index_line(note: Note) -> str:
    return f"> {identifier(note.id)} {'(rule) ' if note.kind == 'rule' else ''}{inline(note.title)}"


def _index(scene: PromptContext, lines: list[str], total: int) -> Form:
    rest = f"Not listed: {counted(total - len(lines), 'older note' if lines else 'note')}, which recall searches too."
    if not lines:
        return Form(rest)
    heading = f"Notes, newest first. To read one: the get tool, or {scene.command('show', 'ID')}."
    return Form("\n".join([heading, *lines, *([rest] if total > len(lines) else [])]))


def _earlier_sessions(scene: PromptContext) -> list[Part]:
    past = _past_sessions(scene)
    if not past:
        return []
    last, *before = past
    opening = f"The last session here, on {day(last.ended)}{f' with {inline(last.agent, 20)}' if last.agent else ''}"
    short = f"{opening}, began:\n{quoted(last.first_request, 200)}"
    lines = [short]
    if last.last_request and last.last_request != last.first_request:
        lines.append(f"Its last request:\n{quoted(last.last_request, 200)}")
    if last.last_reply:
        lines.append(f"Its last reply:\n{quoted(last.last_reply, 400)}")
    lines += [f"An earlier one, on {day(older.ended)}, began:\n{quoted(older.first_request, 120)}" for older in before]
    return [Part("earlier sessions", KEEP_EXTRAS, [Form("\n".join(lines)), Form(short)])]


def _past_sessions(scene: PromptContext) -> list[_PastSession]:
    """From transcripts; and from what the hooks saw, for sessions whose transcripts aren't watched."""
    if scene.here is None:
        return []
    database, projects, wanted = scene.space.database, scene.memory.projects, 2 * _EARLIER_SESSIONS
    found = {
        session: _PastSession(state.active, state.agent, state.first_request, state.last_request, state.last_reply)
        for session, state in scene.memory.sessions.latest([*scene.here.keys, scene.here.name], 4 * wanted).items()
        if not _was_forgotten(scene, session)
    }
    for session, ended in scene.space.index.latest_sessions(lambda label: projects.belongs(label, scene.here), wanted):
        first = messages.first_of(database, session, "user")
        if first and projects.belongs(first.project, scene.here):
            ending = (messages.last_of(database, session, role) for role in ("user", "assistant"))
            # The session may have ended in another project, even an isolated one.
            request, reply = (
                said.text if said and projects.belongs(said.project, scene.here) else "" for said in ending
            )
            found[session] = _PastSession(ended, first.agent, first.text, request, reply)
    past = [summary for session, summary in found.items() if session != scene.session and summary.first_request]
    return sorted(past, reverse=True)[:_EARLIER_SESSIONS]


def _was_forgotten(scene: PromptContext, session: str) -> bool:
    recorded = scene.space.index.catalog.sessions.get(session) is not None
    return recorded and messages.first_of(scene.space.database, session, "user") is None
