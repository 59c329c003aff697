"""A note file in which a merge has left its markers. It is read as one note that says what both sides say."""

import re
from difflib import SequenceMatcher
from functools import reduce

from msgspec.structs import asdict, replace

from memd.core.text import obsidian
from memd.core.text.sanitize import clean, was_masked
from memd.sources import coerce
from memd.sources.brain import conflict_markers, front_matter
from memd.sources.brain.note_files import VERBATIM, NoteFile, with_text
from memd.sources.vaults import Layout

_FENCED = re.compile(r"^(`{3,}+|~{3,}+)(?s:.*?)(?:^\1|\Z)", re.MULTILINE)
_MOST_LINES_ALIGNED = 3000
_UNRESOLVED = "it holds a merge conflict, and says what both sides say until you edit it"


class ConflictedFile(NoteFile, frozen=True):
    """A note file that holds merge markers, with each side as a file of its own."""

    sides: tuple[NoteFile, ...]
    texts: tuple[str, ...]  # of the sides, as written

    @property
    def holds_several_notes(self) -> bool:
        """Whether each side made a new note of this name."""
        return len({side.brain_id for side in self.sides}) > 1


def sides_of(text: str) -> list[str]:
    """The text of each side of a conflict. Without one, or if the note only quotes one, just the text."""
    sides = conflict_markers.sides_of(text)
    if len(sides) > 1 and len({repr(front_matter.parse(side).fields) for side in sides}) == 1:
        quoted = coerce.flag(front_matter.parse(sides[0]).fields.get(VERBATIM))
        if quoted or len(conflict_markers.sides_of(_FENCED.sub("", text))) == 1:
            return [text]
    return sides


def quotes_markers(body: str) -> bool:
    return len(conflict_markers.sides_of(_FENCED.sub("", body))) > 1


def needs_verbatim(body: str) -> bool:
    """Whether part of a text that memd saves would be read as a conflict or a comment."""
    return quotes_markers(body) or obsidian.without_comments(body) != body


def read_conflict(file: NoteFile, text: str, layout: Layout) -> NoteFile:
    if len(texts := sides_of(text)) == 1:
        return file
    sides = tuple(with_text(file, side, layout) for side in texts)
    whole = ConflictedFile(**asdict(sides[0]), sides=sides, texts=tuple(texts))
    if whole.holds_several_notes:
        return whole
    fault = _UNRESOLVED if len({front_matter.parse(side).body for side in texts}) > 1 else ""
    united = replace(with_text(file, resolved(text), layout), fault=fault)
    return ConflictedFile(**asdict(united), sides=sides, texts=tuple(texts))


def resolved(text: str) -> str:
    """One text without markers, which has the fields and the lines of every side."""
    return reduce(_united, sides_of(text))


def _united(one: str, other: str) -> str:
    first, second = front_matter.parse(one), front_matter.parse(other)
    if coerce.text(second.fields.get("updated")) > coerce.text(first.fields.get("updated")):
        one, kept, rest = other, second.fields, first.fields
    else:
        kept, rest = first.fields, second.fields
    changes = {key: value for key, value in rest.items() if key not in kept}
    for key, items in kept.items():
        if isinstance(items, list) and isinstance(more := rest.get(key), list) and more != items:
            changes[key] = items + [item for item in more if item not in items]
    return front_matter.edit(one, changes, None if first.body == second.body else _both(first.body, second.body))


def _both(one: str, other: str) -> str:
    ours, theirs = one.rstrip("\n").split("\n"), other.rstrip("\n").split("\n")
    # Interleaving could take a line out of its private passage or its comment.
    masked = (was_masked(body, clean(obsidian.visible(body))) for body in (one, other))
    if len(ours + theirs) > _MOST_LINES_ALIGNED or any(masked):
        return "\n".join([*ours, "", *theirs])
    lines = []
    for kind, start, end, their_start, their_end in SequenceMatcher(None, ours, theirs).get_opcodes():
        lines += ours[start:end] + ([] if kind == "equal" else theirs[their_start:their_end])
    return "\n".join(lines)
