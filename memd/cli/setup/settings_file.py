"""Edits of JSON and TOML settings files, which keep their comments and layout."""

import copy
import os
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import tomlkit
from tomlkit.exceptions import TOMLKitError

from memd import disk
from memd.agents import AGENTS
from memd.cli.setup import jsonc
from memd.cli.setup.jsonc import Step
from memd.core.errors import MemdError

Container = TypeVar("Container", list[Any], dict[str, Any])


def write_privately(path: Path, data: bytes) -> None:
    """Write a file atomically. Settings hold keys, so neither a new file nor a draft may be open to others."""
    before = os.umask(0o077)
    try:
        disk.write_atomically(path, data)
    finally:
        os.umask(before)


class SettingsFile:
    """A JSON or TOML file, or a script, being edited in memory. The caller writes `text` when the user has agreed."""

    def __init__(self, path: Path, *, like: Path | None = None) -> None:
        """Read the file. `like` gives the format of a backup, whose own name doesn't."""
        self.path = path
        self.changes: list[str] = []  # in words
        try:
            self.original: str | None = path.read_bytes().decode()
        except FileNotFoundError:
            self.original = None
        except (OSError, ValueError) as error:
            raise self._error(error) from None
        self.text = self.original or ""
        self._suffix = (like or path).suffix
        self._trailing_commas = any((like or path) in agent.setup().trailing_commas for agent in AGENTS.values())
        self.content = self._parsed()

    @property
    def is_script(self) -> bool:
        return self._suffix == ".js"

    def get(self, *path: Step) -> Any:
        value: Any = self.content
        for step in path:
            try:
                value = value[step]
            except (LookupError, TypeError):
                return None
        return copy.deepcopy(value)

    def container(self, kind: type[Container], *path: Step) -> Container:
        """The list or table there, empty if there is none."""
        value = self.get(*path)
        if value is not None and not isinstance(value, kind):
            wanted = "a list" if kind is list else "an object"
            raise self._error(ValueError(f"`{'.'.join(map(str, path))}` is not {wanted}"))
        return kind() if value is None else value

    def put(self, path: Sequence[Step], value: object, change: str) -> None:
        """Set a member, or with None remove it. `change` describes that to the user."""
        if self.get(*path) == value:
            return
        try:
            if self._suffix == ".toml":
                text = _edited_toml(self.text, [str(step) for step in path], value)
            else:
                text = jsonc.remove(self.text, path) if value is None else jsonc.put(self.text, path, value)
        except (ValueError, TypeError, TOMLKitError) as error:
            raise self._error(error) from None
        self.replace(text, change)

    def replace(self, text: str, change: str) -> None:
        if text == self.text:
            return
        self.text = text
        self.content = self._parsed()
        if change not in self.changes:
            self.changes.append(change)

    def _parsed(self) -> dict[str, Any]:
        if self.is_script:
            return {"script": self.text} if self.text else {}
        try:
            if self._suffix == ".toml":
                return tomllib.loads(self.text.lstrip("\ufeff"))
            return jsonc.loads(self.text, trailing_commas=self._trailing_commas)
        except (ValueError, RecursionError) as error:
            raise self._error(error) from None

    def _error(self, error: Exception) -> MemdError:
        return MemdError("invalid_setting", f"{self.path} was left alone: {disk.cause(error)}")


def _edited_toml(text: str, path: list[str], value: object) -> str:
    mark = "\ufeff" * text.startswith("\ufeff")
    document = tomlkit.parse(text.removeprefix(mark))
    tables: list[Any] = [document]
    for depth, step in enumerate(path[:-1]):
        if step not in tables[-1]:
            inline = isinstance(tables[-1], tomlkit.items.InlineTable)
            tables[-1][step] = (
                {} if inline else tomlkit.table(is_super_table=isinstance(value, dict) or depth < len(path) - 2)
            )
        tables.append(tables[-1][step])
    if value is not None:
        tables[-1][path[-1]] = value
        return mark + tomlkit.dumps(document)
    for table, step in reversed(list(zip(tables, path, strict=True))):
        del table[step]
        if len(table) or "#" in tomlkit.dumps(table):
            break
    return mark + tomlkit.dumps(document)
