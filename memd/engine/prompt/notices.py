"""Tell an agent, once, when something that it holds can no longer be relied on."""

from memd.core.model import Note, Record
from memd.core.prompt.budget import Form, Part
from memd.core.prompt.quoting import identifier
from memd.core.prompt.session import Handed, Holding
from memd.engine.prompt.context import PromptContext
from memd.engine.prompt.render import KEEP_NOTICES, record_forms
from memd.state.validity import CONTESTED, REPLACED, WITHDRAWN, is_current, rivals_of, standing_of

_MOST_AT_ONCE = 20  # the rest come with the next prompt


def notice_parts(scene: PromptContext) -> list[Part]:
    held = {record_id: delivery for record_id, delivery in scene.state.deliveries.items() if delivery.read}
    records = scene.space.records(held)
    parts: list[Part] = []
    for record_id, delivery in held.items():
        record = records.get(record_id)
        standing = standing_of(scene.space, record, scene.now)
        if standing == delivery.standing:
            continue
        told = Handed(record_id, standing=standing)
        if not standing and delivery.standing != CONTESTED:
            del scene.state.deliveries[record_id]  # the agent believes it gone, so it may come again as new
        elif not standing or (standing == REPLACED and _is_followed_by_a_voice(scene, record)):
            scene.state.hand(told)  # a settled contest needs no words, and the new voice speaks for itself
        elif len(parts) < _MOST_AT_ONCE:
            parts.append(_notice(scene, record_id, record, told))
    return parts


def _is_followed_by_a_voice(scene: PromptContext, record: Record | None) -> bool:
    return record is not None and record.kind == "voice" and bool(scene.notes("voice"))


def _notice(scene: PromptContext, record_id: str, record: Record | None, told: Handed) -> Part:
    name, other = identifier(record_id), None
    if told.standing == WITHDRAWN or not isinstance(record, Note):
        text = f"Notice: {name}, given earlier, was withdrawn."
    elif told.standing == CONTESTED:
        other = _visible(scene, rivals_of(scene.space, record_id, scene.now)[-1])
        text = f"Notice: {name}, given earlier, is contested{f' by {identifier(other.id)}' if other else ''}."
        text += " The user can say which is right. To save its id: the resolve tool, or `memd resolve ID`."
    else:
        other = _successor(scene, record)
        text = f"Notice: {name}, given earlier, is no longer current."
        text += f" {identifier(other.id)} replaces it." if other else ""
    forms = []
    if other and scene.settings.mode == "subtle" and scene.state.holding(other) is not Holding.HELD:
        forms = [Form(f"{text}\n{form.text}", (told, *form.hands)) for form in record_forms(scene, other)]
    return Part("notice", KEEP_NOTICES, [*forms, Form(text, (told,))])


def _successor(scene: PromptContext, note: Note) -> Note | None:
    seen = {note.id}
    while note.superseded_by in scene.space.notes and note.superseded_by not in seen:
        note = scene.space.notes[note.superseded_by]
        seen.add(note.id)
    return _visible(scene, note.id)


def _visible(scene: PromptContext, note_id: str) -> Note | None:
    note = scene.space.notes.get(note_id)
    return note if note and is_current(note, scene.now) and scene.may_see(note.project) else None
