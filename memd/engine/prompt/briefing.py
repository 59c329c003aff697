"""The briefing: what an agent is told when a session starts, or after it has compacted its context."""

from memd.api import conversation as api
from memd.api import methods
from memd.core.model import Note, Record
from memd.core.prompt.budget import Form, Part, fit
from memd.core.prompt.quoting import identifier, inline, titled
from memd.core.text.formatting import counted
from memd.engine.handlers import Request, handles
from memd.engine.prompt import lesson_parts, rules_and_personas
from memd.engine.prompt.context import PromptContext, prompt_context
from memd.engine.prompt.daily_counts import count_block
from memd.engine.prompt.fading_parts import fading_parts
from memd.engine.prompt.handover import handover
from memd.engine.prompt.render import KEEP_EXTRAS, KEEP_NOTICES, KEEP_POINTERS, KEEP_RECORDS, record_forms
from memd.engine.recall.ranking import hit_view, unasked
from memd.engine.serializers import printable

_INDEX_SIZES = (200, 170, 140, 120, 100, 85, 70, 55, 40, 30, 20, 10, 5, 0)
_MOST_PINNED = 40  # the rest are in the index
_WHEN_TO_REMEMBER = "Call the remember tool after a correction, a decision with its reason, or a hard-won fix."


@handles(methods.SESSION_START)
def session_start(request: Request, params: api.SessionStart) -> api.Briefing:
    with prompt_context(request, params.session) as context:
        state, settings = context.state, context.settings
        if params.source == "compact":
            state.compact(context.now)
        wanted = settings.enabled and settings.mode != "silent" and request.settings.session_start.enabled
        due = wanted and not request.paused and not (params.source == "resume" and state.briefed)
        parts, records = _parts(context, params.source) if due else ([], [])
        block = fit(parts, context.limit(params))
        context.situation()  # so that git has answered by the first prompt
        delivered = bool(block.text) and not context.too_late(params)
        if delivered:
            rules_and_personas.take_delivery(state, block)
            state.briefed = True
        if not params.dry_run:
            state.agent = params.agent or state.agent
            request.namespace.sessions.keep(params.session, state)
            request.usage.count("characters", len(block.text) * delivered)
            count_block(context, block.text * delivered, for_prompt=False)
    given = {handed.id for handed in block.hands if delivered}
    shown = unasked(request, [record for record in records if record.id in given])
    return api.Briefing(block.text if delivered else "", tuple(hit_view(request, match) for match in shown))


def _parts(context: PromptContext, source: str) -> tuple[list[Part], list[Record]]:
    """The briefing's parts, and the records whose text they hold."""
    searching = f"To search earlier sessions and notes: the recall tool, or {context.command('recall', 'QUERY')}."
    parts = [Part("how to search", KEEP_NOTICES, [Form(searching), Form("`memd recall QUERY` searches memory.")])]
    parts.append(Part("when to remember", KEEP_POINTERS, [Form(_WHEN_TO_REMEMBER)]))
    if context.viewer.here:
        folder = f", in {inline(printable(context.viewer.here.root), 200)}" if context.viewer.here.root else ""
        parts.append(Part("the project", KEEP_EXTRAS, [Form(f"Project: {titled(context.viewer.here.name)}{folder}.")]))
    work = handover(context) if context.request.settings.session_start.resume and source != "compact" else None
    if work:
        parts.append(work.part)
    taught, lessons = lesson_parts.briefing_parts(context)
    parts += taught + fading_parts(context)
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
    return parts, [*(work.shown if work else []), *lessons, *pinned]


def _index_line(note: Note) -> str:
    return f"> {identifier(note.id)} {'(rule) ' if note.kind == 'rule' else ''}{inline(note.title)}"


def _index(context: PromptContext, lines: list[str], total: int) -> Form:
    rest = f"Not listed: {counted(total - len(lines), 'older note' if lines else 'note')}, which recall searches too."
    if not lines:
        return Form(rest)
    heading = f"Notes, newest first. To read one: the get tool, or {context.command('show', 'ID')}."
    return Form("\n".join([heading, *lines, *([rest] if total > len(lines) else [])]))
