"""Tell an agent, once, when something that it holds can no longer be relied on."""

from memd.core.lifecycle.validity import CONTESTED, REPLACED, WITHDRAWN, is_current
from memd.core.model import Message, Note, Record
from memd.core.prompt.budget import Form, Part
from memd.core.prompt.quoting import identifier
from memd.core.prompt.session import Handed, Holding
from memd.engine.prompt.context import PromptContext
from memd.engine.prompt.render import KEEP_NOTICES, record_forms

_MOST_AT_ONCE = 20  # the rest come with the next prompt


def notice_parts(context: PromptContext) -> list[Part]:
    held = {record_id: delivery for record_id, delivery in context.state.deliveries.items() if delivery.read}
    parts: list[Part] = []
    told_turns = set[str]()
    for record_id, record in context.viewer.followed(held).items():
        standing, delivery = context.viewer.standing(record), held[record_id]
        if standing == delivery.standing:
            continue
        told = Handed(record_id, standing=standing)
        if not standing and delivery.standing != CONTESTED:
            del context.state.deliveries[record_id]  # the agent believes it gone, so it may come again as new
        elif not standing or (standing == REPLACED and _is_followed_by_a_voice(context, record)):
            context.state.hand(told)  # a settled contest needs no words, and the new voice speaks for itself
        elif isinstance(record, Message) and record.turn in told_turns:
            context.state.hand(told)  # one notice does for a turn
        elif len(parts) < _MOST_AT_ONCE:
            told_turns.update([record.turn] if isinstance(record, Message) else ())
            parts.append(_notice(context, record_id, record, told))
    return parts


def _is_followed_by_a_voice(context: PromptContext, record: Record | None) -> bool:
    return record is not None and record.kind == "voice" and bool(context.viewer.notes_at_home("voice"))


def _notice(context: PromptContext, record_id: str, record: Record | None, told: Handed) -> Part:
    name, other = identifier(record_id), None
    if told.standing == WITHDRAWN:
        text = f"Notice: {name}, given earlier, was withdrawn."
    elif not isinstance(record, Note):
        text = f"Notice: {name}, given earlier, is no longer current."
    elif told.standing == CONTESTED:
        other = _current(context, context.viewer.rivals(record_id)[-1])
        text = f"Notice: {name}, given earlier, is contested{f' by {identifier(other.id)}' if other else ''}."
        text += " The user can say which is right. To save its id: the resolve tool, or `memd resolve ID`."
    else:
        other = _successor(context, record)
        text = f"Notice: {name}, given earlier, is no longer current."
        text += f" {identifier(other.id)} replaces it." if other else ""
    forms = []
    if other and context.settings.mode == "subtle" and context.state.holding(other) is not Holding.HELD:
        forms = [Form(f"{text}\n{form.text}", (told, *form.hands)) for form in record_forms(context, other)]
    return Part("notice", KEEP_NOTICES, [*forms, Form(text, (told,))])


def _successor(context: PromptContext, note: Note) -> Note | None:
    seen = {note.id}
    while (successor := context.viewer.find_note(note.superseded_by)) and successor.id not in seen:
        note = successor
        seen.add(note.id)
    return _current(context, note.id)


def _current(context: PromptContext, note_id: str) -> Note | None:
    note = context.viewer.find_note(note_id)
    return note if note and is_current(note, context.now) and not note.on_request else None
