"""The copies that sync tools and people have made of notes which are about to be purged."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from memd.core.text.decoding import decode_text
from memd.sources import copy_names, files
from memd.sources.brain import front_matter
from memd.sources.brain.folder import BrainFolder
from memd.sources.brain.note_files import ARCHIVE, LARGEST_NOTE, NoteFile, has_no_other_fields, is_close


class Original(NamedTuple):
    """A note that is about to be purged, with its earlier texts."""

    id: str
    path: str
    file: NoteFile | None  # unless it is gone
    versions: Sequence[str]


class Copies(NamedTuple):
    """The copies of purged notes: those that can go too, and those that stay."""

    redundant: list[NoteFile]
    kept: list[NoteFile]  # they have words of their own, or are notes in their own right


def copies_of(brain: BrainFolder, originals: Sequence[Original], other_notes: Collection[str]) -> Copies:
    """Find the copies of `originals`.

    By their ids and names, as of the last look. `other_notes` are the paths of the notes that stay.
    """
    by_id = {original.id: original for original in originals}
    by_name = {_unarchived(one.path): one for one in originals if one.file or one.path not in other_notes}
    own_files = {original.path for original in originals if original.file}
    found = Copies([], [])
    for file in sorted(brain.files.with_copies(), key=lambda file: len(_unarchived(file.path))):
        if file.path in own_files or not (original := by_id.get(file.brain_id) or next(_named(file, by_name), None)):
            continue
        by_name.setdefault(_unarchived(file.path), original)  # a copy has copies too, with longer names
        lines, known = _lines(brain, file), _known_lines(brain, original)
        if lines <= known and file.path not in other_notes and _fields_add_nothing(file, original):
            found.redundant.append(file)
        elif lines & known or _is_surely_a_copy(file, original):
            found.kept.append(file)
    return found


def _named(file: NoteFile, by_name: Mapping[str, Original]) -> Iterator[Original]:
    return (by_name[name] for name in copy_names.originals(_unarchived(file.path)) if name in by_name)


def _fields_add_nothing(file: NoteFile, original: Original) -> bool:
    """Whether a copy's fields say nothing that the original's don't.

    Programs keep changing the fields of a note that has an id, so there only those that people write count.
    """
    if file.brain_id:
        stated = original.file.fields if original.file else {}
        same_words = all(file.fields.get(key) in (None, stated.get(key)) for key in ("title", "description"))
        return file.brain_id == original.id and same_words
    return has_no_other_fields(file, original.file) if original.file else not file.fields


def _is_surely_a_copy(file: NoteFile, original: Original) -> bool:
    by_words = original.file and is_close(file, original.file)
    return bool(by_words or file.brain_id == original.id or copy_names.conflicts_with(file.path))


def _known_lines(brain: BrainFolder, original: Original) -> set[str]:
    present = _lines(brain, original.file) if original.file else set()
    return present.union(*map(_split, original.versions))


def _lines(brain: BrainFolder, file: NoteFile) -> set[str]:
    """A file's lines as written, since cleaning makes two different secrets look alike."""
    if not file.masked:
        return _split(file.body)
    with suppress(FileNotFoundError):
        return _split(front_matter.parse(decode_text(files.read_at_most(brain.root / file.path, LARGEST_NOTE))).body)
    return set()


def _split(text: str) -> set[str]:
    return set(map(str.strip, text.split("\n"))) - {""}


def _unarchived(path: str) -> str:
    return path.removeprefix(f"{ARCHIVE}/")
