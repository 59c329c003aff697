"""The resolving of wikilinks to the records that they name."""

import posixpath
import unicodedata
from collections.abc import Collection, Iterator
from typing import NamedTuple


class Linkable(NamedTuple):
    """A note, or a section of a document, as links see it."""

    id: str
    path: str
    heading: str
    names: tuple[str, ...]
    links: tuple[str, ...]


def linked_pairs(records: Collection[Linkable]) -> Iterator[tuple[str, str]]:
    """The ids at the two ends of each link that leads somewhere. A file's sections must come in order.

    A name means the file beside the linking one, else the least deep whose path ends so, else one with that alias.
    """
    files: dict[str, dict[str, str]] = {}  # by path and heading, the id
    by_ending: dict[str, str] = {}
    by_alias: dict[str, str] = {}
    for record in sorted(records, key=lambda record: (record.path.count("/"), record.path)):
        if (path := _file_key(record.path)) not in files:
            files[path], steps = {"": record.id}, path.split("/")
            for start in range(len(steps)):
                by_ending.setdefault("/".join(steps[start:]), path)
            for name in record.names:
                by_alias.setdefault(_key(name), path)
        files[path].setdefault(_key(record.heading), record.id)
    for record in records:
        for link in record.links:
            name, *headings = link.split("#")
            name, own = _file_key(name).lstrip("/"), _file_key(record.path)
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(own), name)) if name else own
            if sections := files.get(beside) or files.get(by_ending.get(name) or by_alias.get(name, "")):
                target = sections.get(_key(headings[-1]) if headings else "", sections[""])
                if target != record.id:
                    yield record.id, target


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def _file_key(path: str) -> str:
    return _key(path).removesuffix(".md").removesuffix(".markdown")
