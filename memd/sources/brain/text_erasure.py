"""Erasing a string from the files of a Brain folder: their names, their text and the values in its JSON files."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from memd import disk
from memd.core.errors import MemdError
from memd.core.text.decoding import decode_text
from memd.core.text.erased import Spellings
from memd.sources import files
from memd.sources.brain import archive
from memd.sources.brain.folder import BrainFolder
from memd.sources.brain.json_files import LARGEST_JSON, JsonFile
from memd.sources.brain.note_files import ARCHIVE, is_note_path

_PATHS = ("path", "archived_path")
_TOPICS = re.compile(r"^( +topics:)( *\[[^\]\n]*\]|(?:\r?\n +- .*)+)", re.MULTILINE)  # in front matter
_TOPIC = re.compile(r"\w[\w.-]*")


def contents(brain: BrainFolder) -> Iterator[tuple[str, str]]:
    """The path and text of each note and JSON file, copies too. Transcripts are their agents' to edit."""
    for path, entry in files.walk(brain.root, [], lambda name: name.startswith(".") or name == "node_modules"):
        if is_note_path(path) or (path.endswith(".json") and not path.startswith("sessions/")):
            with suppress(OSError, ValueError):  # the check afterwards names it
                yield path, decode_text(files.read_at_most(entry.path, LARGEST_JSON))


def affected(brain: BrainFolder, spellings: Spellings, once_held: Collection[str]) -> dict[str, str]:
    """The files that hold a string, in their text or name, each with the path that it is to have.

    `once_held` are the paths of notes with the string in an earlier version. A name or title may keep its start.
    """
    found = {}
    for path, text in contents(brain):
        holds = path in once_held or spellings.are_in(text)
        new = spellings.path_without(path, starts=holds) if is_note_path(path) else path
        if holds or new != path:
            found[path] = new
    return found


def rename(brain: BrainFolder, wanted: Mapping[str, str]) -> dict[str, str]:
    """Move the files that get another path. Returns the present path of each file."""
    moved, numbers = dict(wanted), dict[str, int]()
    for path, new in wanted.items():
        if new != path:
            number = numbers[new] = numbers.get(new, 0) + 1
            stem, suffix = os.path.splitext(new)
            moved[path] = archive.unused_path(brain, f"{stem}-{number}{suffix}" if number > 1 else new)
            disk.move(brain.root / path, brain.root / moved[path])
            for folder in Path(path).parents[:-1]:
                if not Path(moved[path]).is_relative_to(folder):
                    with suppress(OSError):
                        (brain.root / folder).rmdir()
    return moved


def rewrite(brain: BrainFolder, path: str, spellings: Spellings) -> None:
    """Take the strings out of a file's text. Every other byte stays, and so does its date, which may be the note's."""
    file = brain.root / path
    with suppress(FileNotFoundError):
        before, data = file.stat(), file.read_bytes()
        text = decode_text(data)
        new = _without(data.decode(errors="surrogateescape"), spellings).encode(errors="surrogateescape")
        if spellings.are_in(decode_text(new)):  # it is in another encoding, and becomes UTF-8
            new = _without(text, spellings).encode()
        if new == data:
            return
        with disk.replacing(file) as draft:
            draft.write_bytes(new)
            os.utime(draft, ns=(before.st_atime_ns, before.st_mtime_ns + 10**9))  # later, for sync tools' sake


def rewrite_json(brain: BrainFolder, spellings: Spellings, moved: Mapping[str, str]) -> None:
    """Take the strings out of every JSON file, and follow the files that moved. A damaged one is edited as text.

    `moved` has the present path of every affected file, by its old one.
    """
    moved = {**{_live(old): _live(new) for old, new in moved.items()}, **moved}
    holders = {*moved, *moved.values()}

    def changed(value: Any, key: str = "", starts: bool = True) -> Any:
        if isinstance(value, dict):
            starts &= "path" not in value or str(value["path"]) in holders
            return {spellings.without(name): changed(item, name, starts) for name, item in value.items()}
        if isinstance(value, list):
            return [changed(item, key, starts) for item in value]
        if not isinstance(value, str):
            return value
        if key in _PATHS:
            return moved.get(value) or spellings.path_without(value)
        if not starts:
            return spellings.without(value)
        return spellings.topic_without(value) if key == "topics" else spellings.without_starts(value)

    def change(content: Any) -> None:
        new = changed(content)
        content.clear()
        (content.update if isinstance(content, dict) else content.extend)(new)

    known = {file.path: file for file in brain.mergeable_files()}
    for path in [path for path, _ in contents(brain) if not is_note_path(path)]:
        file = known.get(brain.root / path) or JsonFile(brain.root / path, (dict, list))
        try:
            file.update(change)
        except MemdError:
            if not file.fault:
                raise
            rewrite(brain, path, spellings)


def _without(text: str, spellings: Spellings) -> str:
    def in_topics(found: re.Match[str]) -> str:
        return found[1] + _TOPIC.sub(lambda topic: spellings.topic_without(topic[0]), found[2])

    return _TOPICS.sub(in_topics, spellings.without_starts(text), count=1)


def _live(path: str) -> str:
    return path.removeprefix(f"{ARCHIVE}/")
