"""What comes with a block besides records: rules, the voice, traits, colleagues and topics."""

import re

from memd.core.budget import Block, Form, Part
from memd.core.model import Note
from memd.core.quoting import quoted, titled
from memd.core.session import Depth, Handed, Holding, SessionState
from memd.core.terms import fold, terms
from memd.core.wording import counted, name_key
from memd.engine.ordering import Match
from memd.engine.prompt.records import KEEP_EXTRAS
from memd.engine.prompt.scene import Scene

_TRAITS = "traits"
_TRAITS_EVERY = 20  # prompts
_MOST_NAMED, _MOST_TOPICS = 5, 3
_READ = 4000  # characters of a prompt that are searched for names


def rule_parts(scene: Scene, rules: list[Match], *, alone: bool) -> list[Part]:
    """With nothing else to say, only a rule that clearly fits is worth a block."""
    least = scene.settings.relevance_threshold if alone else 0.0
    fitting = (match.record for match in rules if match.factors.relevance >= least)
    notes = [note for note in fitting if isinstance(note, Note) and not scene.state.knows_of(note)]
    return _titles(
        scene, "rules", notes, "Rules of the user's that may apply", f"get_rules, or {scene.command('rules')}"
    )


def topic_parts(scene: Scene, topics: list[Match], prompt: str) -> list[Part]:
    """The current topic is the one that the prompt names. Those near it in meaning or by a link are related."""
    asked = set(terms(prompt[:_READ]))
    at_home = {note.id: note for note in scene.notes("topic")}
    current = {note.id for note in at_home.values() if asked.issuperset(terms(note.title) or [""])}
    linked = (other for note_id in current for other in scene.space.linked_with(note_id, scene.now))
    related = dict.fromkeys([*(match.record.id for match in topics), *linked])
    notes = [at_home[note_id] for note_id in related if note_id in at_home and note_id not in current]
    fresh = [note for note in notes if not scene.state.knows_of(note)][:_MOST_TOPICS]
    return _titles(scene, "topics", fresh, "Related topics", f"get_topic, or {scene.command('topic', 'TITLE')}")


def voice_parts(scene: Scene) -> list[Part]:
    voice = next(iter(scene.notes("voice")), None)
    if voice is None or scene.state.knows_of(voice):
        return []
    whole = Form(f"How the user wants replies written:\n{quoted(voice.text)}", scene.handing(voice, Depth.WHOLE))
    named = Form(f"The user has a note on how to write: {scene.command('persona')}.", scene.handing(voice, Depth.NAMED))
    return [Part("the voice", KEEP_EXTRAS, [whole, named])]


def trait_parts(scene: Scene) -> list[Part]:
    last = scene.state.prompts_at_traits
    if last is not None and scene.state.prompts - last < _TRAITS_EVERY:
        return []
    traits = [note for note in scene.notes("trait") if not note.about]
    if not traits:
        return []
    hands = tuple(handed for note in traits for handed in scene.handing(note, Depth.WHOLE))
    whole = Form("\n".join(["About the user:", *(quoted(note.text) for note in traits)]), hands)
    named = Form(f"{counted(len(traits), 'trait')} of the user: get_persona, or {scene.command('persona')}.")
    return [Part(_TRAITS, KEEP_EXTRAS, [whole, named])]


def colleague_parts(scene: Scene, prompt: str) -> list[Part]:
    people: dict[str, list[Note]] = {}
    for note in (*scene.notes("colleague"), *scene.notes("trait")):
        if note.about:
            people.setdefault(name_key(note.about), []).append(note)
    text = fold(prompt[:_READ]) if people else ""
    parts = []
    for notes in people.values():
        who = notes[0]
        if scene.state.knows_of(who) or not _names(text, fold(who.about)):
            continue
        count = counted(sum(note.kind == "trait" for note in notes), "trait")
        call = f"get_persona, or {scene.command('persona', who.about)}"
        line = f"{titled(who.about)} is a colleague, with {count} on record: {call}."
        forms = [Form(line, scene.handing(who, Depth.NAMED))]
        if who.kind == "colleague" and scene.state.holding(who) is not Holding.HELD:
            depth = Depth.WHOLE if len(who.text) <= 300 else Depth.SUMMARY
            forms.insert(0, Form(f"{line}\n{quoted(who.text, 300)}", scene.handing(who, depth)))
        parts.append(Part("colleague", KEEP_EXTRAS, forms))
    return parts[:_MOST_NAMED]


def take_delivery(state: SessionState, block: Block) -> None:
    for handed in block.hands:
        state.hand(handed)
    if _TRAITS in block.kept:
        state.prompts_at_traits = state.prompts


def _names(text: str, name: str) -> bool:
    """The whole name in any case, or a first name with its capital: "mark the test" names nobody."""
    first = name.split()[0]
    spellings = [re.escape(first[0].upper() + first[1:]), f"@(?i:{re.escape(first)})"]
    if first != name:
        spellings.append(f"(?i:{re.escape(name)})")
    return bool(re.search(f"(?<![A-Za-z0-9])(?:{'|'.join(spellings)})(?![A-Za-z0-9])", text))


def _titles(scene: Scene, name: str, notes: list[Note], heading: str, call: str) -> list[Part]:
    notes = notes[:_MOST_NAMED]
    if not notes:
        return []
    hands: tuple[Handed, ...] = tuple(handed for note in notes for handed in scene.handing(note, Depth.NAMED))
    listed = Form(f"{heading}: {', '.join(titled(note.title) for note in notes)}. To read: {call}.", hands)
    return [Part(name, KEEP_EXTRAS, [listed, Form(f"{heading}: {len(notes)}. To read: {call}.", hands)])]
