"""What a Markdown file's name and front matter mean to Obsidian, for notes and documents alike."""

from collections.abc import Mapping

from memd.core.text import obsidian
from memd.core.text.formatting import shorten
from memd.core.text.sanitize import clean
from memd.sources import coerce
from memd.sources.vaults import stem_of

_LONGEST_LABEL = 200
_NOT_CONTENT = ("cssclass", "cssclasses", "publish", "permalink", "title")


def aliases_of(fields: Mapping[str, object]) -> tuple[str, ...]:
    return _labels(fields, "aliases", "alias")


def names_of(path: str, fields: Mapping[str, object]) -> tuple[str, ...]:
    """The file's name, then its aliases."""
    return obsidian.distinct_labels([clean(stem_of(path)), *aliases_of(fields)])


def tags_of(fields: Mapping[str, object]) -> tuple[str, ...]:
    return _labels(fields, "tags", "tag")


def links_of(fields: Mapping[str, object]) -> tuple[str, ...]:
    return obsidian.links_in(text_of(fields)) if "[[" in repr(fields) else ()


def text_of(fields: Mapping[str, object]) -> str:
    """The properties that have a value, cleaned, one on a line."""
    values = ((key, _written(value)) for key, value in fields.items() if key not in _NOT_CONTENT)
    return clean("\n".join(f"{key}: {value}" for key, value in values if value))


def says_nothing(body: str) -> bool:
    """Whether a body is empty, or just a title."""
    return not body or (body.startswith("# ") and "\n" not in body)


def _labels(fields: Mapping[str, object], *keys: str) -> tuple[str, ...]:
    labels = (label for key in keys if key in fields for label in coerce.texts(fields[key]))
    return obsidian.distinct_labels(shorten(clean(obsidian.visible(label)), _LONGEST_LABEL) for label in labels)


def _written(value: object) -> str:
    match value:
        case [[str(name)]]:  # to YAML, a wikilink without quotes is a list in a list
            return f"[[{_written(name)}]]"
        case list():
            return ", ".join(filter(None, map(_written, value)))
        case dict():
            return ", ".join(f"{key}: {_written(item)}" for key, item in value.items())
    return obsidian.visible(coerce.text(value)).strip()
