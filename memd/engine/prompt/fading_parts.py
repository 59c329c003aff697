"""The briefing's word on notes that are about to leave recall, or just have."""

from memd.core.model import Note
from memd.core.prompt.budget import Form, Part
from memd.core.prompt.quoting import identifier, inline
from memd.engine.prompt.context import PromptContext, command_line
from memd.engine.prompt.render import KEEP_POINTERS
from memd.engine.upkeep.fading import lately_archived
from memd.engine.upkeep.gc import soon_archived

_MOST_NAMED = 3


def fading_parts(context: PromptContext) -> list[Part]:
    request, parts = context.request, []
    keeping = f"Reading one keeps it: the get tool, or {context.command('show', 'ID')}."
    for name, notes, heading in (
        ("fading notes", soon_archived(request), f"Long unused, and about to fade from recall. {keeping}"),
        (
            "faded notes",
            lately_archived(request),
            f"Faded and archived lately. To undo: {command_line('restore', 'ID')}.",
        ),
    ):
        shown = (note for note in notes if not (note.low_trust or note.on_request))
        if here := [note for note in shown if context.viewer.at_home(note.project)]:
            parts.append(Part(name, KEEP_POINTERS, [Form(_listing(heading, here))]))
    return parts


def _listing(heading: str, notes: list[Note]) -> str:
    lines = [f"> {identifier(note.id)} {inline(note.title)}" for note in notes[:_MOST_NAMED]]
    rest = len(notes) - len(lines)
    return "\n".join([heading, *lines, *[f"And {rest} more; `memd status` counts them."] * bool(rest)])
