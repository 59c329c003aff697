"""A note as Obsidian shows it: with its file's name, its aliases, inline tags, properties and wikilinks."""

from msgspec.structs import replace

from memd.core.model import Note
from memd.core.text import obsidian
from memd.core.text.formatting import title_of
from memd.sources.brain import properties
from memd.sources.brain.note_files import NoteFile


def as_in_obsidian(note: Note, file: NoteFile, *, in_vault: bool) -> Note:
    """`note` with what its file says beyond Brain's fields. Outside a vault, an agent's `#channel` is no tag."""
    if file.brain_id and not in_vault:
        return note
    # A program names a file after its first title, whose words may have been edited out since.
    names = properties.aliases_of(file.fields) if file.brain_id else properties.names_of(file.path, file.fields)
    text = note.text
    if not file.brain_id and properties.says_nothing(file.body):
        rest = {key: value for key, value in file.fields.items() if value != text}
        if stated := properties.text_of(rest):
            text = "\n".join(filter(None, [text or "".join(names[:1]), stated]))
    more = obsidian.distinct_labels([*properties.tags_of(file.fields), *obsidian.tags_in(file.body)])
    known = {tag.casefold() for tag in note.tags}
    untitled = in_vault and file.handwritten and not (file.body.startswith("# ") or file.fields.get("title"))
    return replace(
        note,
        title=names[0] if untitled and names else note.title or title_of(text),
        text=text,
        names=names,
        tags=(*note.tags, *(tag for tag in more if tag.casefold() not in known)),
        links=(*obsidian.links_in(file.body), *properties.links_of(file.fields)),
    )
