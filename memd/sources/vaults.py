"""How each file of a folder is used, by memd's settings and those of the Obsidian vault that it lies in."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from memd import disk
from memd.core.model import Problem
from memd.core.text.decoding import decode_text
from memd.sources import coerce, files

Use = Literal["injected", "on-request", "excluded"]
SETTINGS_FOLDER = ".obsidian"
_LARGEST_SETTINGS = 1_000_000  # bytes
_USUAL_TEMPLATES = ("templates", "_templates")

_YEAR, _MONTH, _DAY = r"(?:19|20)\d\d", r"(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th)?"
_MONTH_NAME = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_WEEKDAY = r"\(?(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?\)?"
_GAP = "[-_., ]{1,3}"
_DATES = (
    f"{_YEAR}{_GAP}(?:{_MONTH}|{_MONTH_NAME}){_GAP}{_DAY}",
    f"{_DAY}{_GAP}(?:{_DAY}|{_MONTH_NAME}){_GAP}{_YEAR}",
    f"{_MONTH_NAME}{_GAP}{_DAY}{_GAP}{_YEAR}",
    rf"{_YEAR}(?:0[1-9]|1[0-2])[0-3]\d",
    rf"{_YEAR}-(?:0[1-9]|1[0-2]|w[0-5]?\d|q[1-4])",
    rf"{_YEAR}年{_MONTH}月{_DAY}日",
)
_DATE_NAME = re.compile(f"(?:{_WEEKDAY}{_GAP})?(?:{'|'.join(_DATES)})(?:{_GAP}{_WEEKDAY})?", re.IGNORECASE)
_MOMENT_TOKEN = re.compile(r"\[([^\[\]]*)\]|(M{3,4}|d{2,4})|([YMDQWwGgdEe]+o?)|(.)")
_MOST_TOKENS = 12  # that stand for a number or a word


class Rules(NamedTuple):
    """What memd's settings say of folders. The paths are absolute."""

    excluded: tuple[Path, ...] = ()
    on_request: tuple[Path, ...] = ()
    daily_notes: Use = "on-request"


class Vault(NamedTuple):
    """What a vault's settings say. Places are case-folded, relative to its root, and without `.md`."""

    root: str
    templates: tuple[str, ...]
    daily_folders: tuple[str, ...]
    daily_names: tuple[re.Pattern[str], ...]  # of those that have no folder of their own


class Layout(NamedTuple):
    """The rules and vaults that bear on the files below one folder. Its paths have their links resolved."""

    root: str = ""
    excluded: tuple[str, ...] = ()
    on_request: tuple[str, ...] = ()
    daily_notes: Use = "on-request"
    vaults: tuple[Vault, ...] = ()  # the innermost first

    def vault_of(self, path: str) -> Vault | None:
        return next((vault for vault in self.vaults if _within(f"{self.root}/{path}", [vault.root])), None)

    def use_of(self, path: str, *, handwritten: bool = True) -> Use:
        """The use of a file, by its path below the folder. What a program wrote is no daily note or template."""
        whole = f"{self.root}/{path}"
        if _within(whole, self.excluded):
            return "excluded"
        daily = handwritten and bool(_DATE_NAME.fullmatch(stem_of(path)))
        if handwritten and (vault := self.vault_of(path)):
            place = _place(whole.removeprefix(vault.root))
            if _within(place, vault.templates):
                return "excluded"
            daily |= _within(place, vault.daily_folders) or any(name.fullmatch(place) for name in vault.daily_names)
        if daily and self.daily_notes != "injected":
            return self.daily_notes
        return "on-request" if _within(whole, self.on_request) else "injected"


def stem_of(path: str) -> str:
    return os.path.splitext(path.rpartition("/")[2])[0]


def read_layout(root: Path, rules: Rules, folders: Iterable[str], problems: list[Problem]) -> Layout:
    """The layout of `root`. It may lie in a vault, and any of the `folders` below it may be one."""
    real = Path(os.path.realpath(root))
    places = sorted({real, *real.parents, *(real / folder for folder in folders)}, reverse=True)
    vaults = tuple(_read_vault(place, problems) for place in places if os.path.isdir(place / SETTINGS_FOLDER))
    # Excluding a project or a home folder is about sessions, and must not empty a Brain folder that lies in it.
    excluded = tuple(path for path in map(os.path.realpath, rules.excluded) if path.startswith(f"{real}/"))
    return Layout(str(real), excluded, tuple(map(os.path.realpath, rules.on_request)), rules.daily_notes, vaults)


def _read_vault(root: Path, problems: list[Problem]) -> Vault:
    def settings(name: str) -> dict[str, object]:
        file = root / SETTINGS_FOLDER / name
        try:
            return coerce.mapping(json.loads(decode_text(files.read_at_most(file, _LARGEST_SETTINGS))))
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, RecursionError) as error:
            problems.append(Problem(str(file), f"not read, so its folders count as any other: {disk.cause(error)}"))
            return {}

    periodic = settings("plugins/periodic-notes/data.json")
    sets = periodic.get("calendar_sets")  # from version 1 of the plugin
    groups = [periodic, *map(coerce.mapping, sets if isinstance(sets, list) else ())]
    periods = [coerce.mapping(period) for group in groups for period in group.values()]
    periods = [settings("daily-notes.json"), *(period for period in periods if coerce.flag(period.get("enabled")))]
    folders = _places(
        [
            settings("templates.json").get("folder"),
            settings("plugins/templater-obsidian/data.json").get("templates_folder"),
        ]
    )
    single = _places(period.get(key) for period in periods for key in ("template", "template_path"))
    at_root = (period for period in periods if not _places([period.get("folder")]))
    names = (_pattern_of(coerce.text(period["format"])) for period in at_root if "format" in period)
    return Vault(
        str(root),
        (*(folders or _USUAL_TEMPLATES), *single),
        _places(period.get("folder") for period in periods),
        tuple(filter(None, names)),
    )


def _pattern_of(date_format: str) -> re.Pattern[str] | None:
    """The names that a Moment.js format gives."""
    tokens = _MOMENT_TOKEN.findall(_composed(date_format).strip("/"))
    if sum(bool(word or number) for _, word, number, _ in tokens) > _MOST_TOKENS:
        return None
    parts = (
        r"[^\W\d]{1,12}\.?" if word else r"\d{1,4}(?:st|nd|rd|th|\.)?" if number else re.escape(quoted or other)
        for quoted, word, number, other in tokens
    )
    return re.compile("".join(parts), re.IGNORECASE)


def _place(path: str) -> str:
    return _composed(path).strip("/").casefold().removesuffix(".md")


def _places(values: Iterable[object]) -> tuple[str, ...]:
    return tuple(filter(None, (_place(coerce.text(value)) for value in values)))


def _within(path: str, places: Iterable[str]) -> bool:
    return any(_composed(f"{path}/").startswith(_composed(f"{place.rstrip('/')}/")) for place in places)


def _composed(name: str) -> str:
    """macOS may list an accented letter as two characters, where a setting has one."""
    return unicodedata.normalize("NFC", name)
