"""What comes with a block besides records: rules, the voice, traits, colleagues and topics."""

from collections.abc import Collection

from memd.core.model import Note
from memd.core.prompt.budget import Block, Form, Part
from memd.core.prompt.people import people_named
from memd.core.prompt.quoting import quoted, titled
from memd.core.prompt.session import Depth, SessionState
from memd.core.text.formatting import counted, name_key
from memd.core.text.terms import terms
from memd.engine.prompt.context import PromptContext
from memd.engine.prompt.render import KEEP_EXTRAS
from memd.engine.recall.ranking import Match

_TRAITS = "traits"
_TRAITS_EVERY = 20  # prompts
_MOST_NAMED, _MOST_TOPICS = 5, 3
_INTRODUCTION = 300  # characters
_READ = 4000  # characters of a prompt that are searched for names


def rule_parts(context: PromptContext, rules: list[Match]) -> list[Part]:
    fitting = (match.record for match in rules)
    notes = [note for note in fitting if isinstance(note, Note) and not context.state.knows_of(note)][:_MOST_NAMED]
    call = f"get_rules, or {context.command('rules', *(note.id for note in notes))}"
    return _titles(context, "rules", notes, "The user's rules that may apply", call)


def topic_parts(context: PromptContext, topics: list[Match], prompt: str) -> list[Part]:
    """The topics that are near, in meaning or by a link, to the one that the prompt names."""
    asked = set(terms(prompt[:_READ]))
    at_home = {note.id: note for note in context.viewer.notes_at_home("topic")}
    current = {note.id for note in at_home.values() if asked.issuperset(terms(note.title) or [""])}
    linked = (other for note_id in current for other in context.viewer.links(note_id))
    related = dict.fromkeys([*(match.record.id for match in topics), *linked])
    notes = [at_home[note_id] for note_id in related if note_id in at_home and note_id not in current]
    fresh = [note for note in notes if not context.state.knows_of(note)][:_MOST_TOPICS]
    return _titles(context, "topics", fresh, "Related topics", f"get_topic, or {context.command('topic', 'TITLE')}")


def voice_parts(context: PromptContext) -> list[Part]:
    voice = next(iter(context.viewer.notes_at_home("voice")), None)
    if voice is None or context.state.knows_of(voice):
        return []
    whole = Form(f"How the user wants replies written:\n{quoted(voice.text)}", context.handing(voice, Depth.WHOLE))
    call = f"get_persona, or {context.command('persona')}"
    named = Form(f"The user has a note on how to write replies: {call}.", context.handing(voice, Depth.NAMED))
    return [Part("the voice", KEEP_EXTRAS, [whole, named])]


def trait_parts(context: PromptContext) -> list[Part]:
    last = context.state.prompts_at_traits
    if last is not None and context.state.prompts - last < _TRAITS_EVERY:
        return []
    traits = [note for note in context.viewer.notes_at_home("trait") if not note.about]
    if not traits:
        return []
    hands = tuple(handed for note in traits for handed in context.handing(note, Depth.WHOLE))
    whole = Form("\n".join(["About the user:", *(quoted(note.text) for note in traits)]), hands)
    named = Form(f"{counted(len(traits), 'trait')} of the user: get_persona, or {context.command('persona')}.")
    return [Part(_TRAITS, KEEP_EXTRAS, [whole, named])]


def colleague_parts(context: PromptContext, prompt: str, told: Collection[str]) -> list[Part]:
    people: dict[str, list[Note]] = {}
    for note in (*context.viewer.notes_at_home("colleague"), *context.viewer.notes_at_home("trait")):
        if person := name_key(note.about):
            people.setdefault(person, []).append(note)
    named = (people[person] for person in people_named(prompt[:_READ], people))
    fresh = [notes for notes in named if notes[0].id not in told and not context.state.knows_of(notes[0])]
    return [_colleague(context, notes) for notes in fresh[:_MOST_NAMED]]


def _colleague(context: PromptContext, notes: list[Note]) -> Part:
    who, traits = notes[0], sum(note.kind == "trait" for note in notes)
    opening = f"{titled(who.about)} is a colleague"
    line = f"{opening}, with {counted(traits, 'trait')} on record" if traits else opening
    line += f": get_persona, or {context.command('persona', who.about)}."
    forms = [Form(line, context.handing(who, Depth.NAMED))]
    if who.kind == "colleague":
        whole = len(who.text) <= _INTRODUCTION
        heading = f"{opening}:" if whole and not traits else line  # the call would add nothing
        hands = context.handing(who, Depth.WHOLE if whole else Depth.SUMMARY)
        forms.insert(0, Form(f"{heading}\n{quoted(who.text, _INTRODUCTION)}", hands))
    return Part("colleague", KEEP_EXTRAS, forms)


def take_delivery(state: SessionState, block: Block) -> None:
    for handed in block.hands:
        state.hand(handed)
    if _TRAITS in block.kept:
        state.prompts_at_traits = state.prompts


def _titles(context: PromptContext, name: str, notes: list[Note], heading: str, call: str) -> list[Part]:
    if not notes:
        return []
    hands = tuple(handed for note in notes for handed in context.handing(note, Depth.NAMED))
    listed = Form(f"{heading}: {', '.join(titled(note.title) for note in notes)}. To read: {call}.", hands)
    return [Part(name, KEEP_EXTRAS, [listed, Form(f"{heading}: {len(notes)}. To read: {call}.", hands)])]
