"""Brain's JSON files. Brain takes no locks, so a read may be torn and a write may race."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from memd import disk
from memd.core.encodings import decode_text
from memd.core.errors import MemdError

_TRIES = 8


class _ChangedMeanwhile(Exception):
    pass


class JsonFile:
    """One file, parsed again only when it changes. While it is unreadable, its last content stands."""

    def __init__(self, path: Path, shapes: tuple[type, ...] = (dict,)) -> None:
        self.path = path
        self.fault = ""
        self._shapes = shapes
        self._signature: disk.Signature | None = None
        self._data: bytes | None = None
        self._content: Any = None

    def read(self) -> Any:
        """The content, or None without a file. It is the same object until the file changes."""
        try:
            signature = disk.signature(self.path.stat())
            if signature is None or signature != self._signature:
                data = self.path.read_bytes()
                if data != self._data:
                    self._content, self._data = self._parse(data), data
                self._signature, self.fault = signature, ""
        except (FileNotFoundError, NotADirectoryError):
            self._content, self._data, self._signature, self.fault = None, None, None, ""
        except (OSError, ValueError) as error:
            self._signature, self.fault = None, disk.cause(error)
        return self._content

    def update(self, change: Callable[[Any], object], empty: object = None) -> None:
        """Let `change` edit the content in place, starting from `empty` if there is no file.

        A file that doesn't parse is left alone. With no file and no `empty`, nothing happens.
        """
        for _ in range(_TRIES):
            before = self._bytes()
            if before is None and empty is None:
                return
            try:
                content = self._parse(_encode(empty) if before is None else before)
            except ValueError as error:
                raise MemdError("storage", f"{self.path} was left alone: {error}") from None
            change(content)
            if (after := _encode(content)) == before:
                return
            disk.make_folder(self.path.parent)
            try:
                with disk.replacing(self.path) as draft:
                    draft.write_bytes(after)
                    disk.sync(draft)  # first, to keep the gap between check and rename short
                    if self._bytes() != before:
                        raise _ChangedMeanwhile
            except _ChangedMeanwhile:
                continue
            return
        raise MemdError("conflict", f"another program keeps rewriting {self.path}")

    def _bytes(self) -> bytes | None:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return None

    def _parse(self, data: bytes) -> Any:
        try:
            content = msgspec.json.decode(data)
        except (ValueError, RecursionError, msgspec.DecodeError):
            try:
                content = json.loads(decode_text(data), strict=False)
            except (ValueError, RecursionError) as error:
                raise ValueError(f"not valid JSON ({error})") from None
        if not isinstance(content, self._shapes):
            raise ValueError("not the JSON object that Brain writes there")
        return content


def members(content: object, key: str) -> dict[str, Any]:
    """The map under `key`, or an empty one."""
    found = content.get(key) if isinstance(content, dict) else None
    return found if isinstance(found, dict) else {}


def items(content: object, key: str) -> list[dict[str, Any]]:
    """The maps in the list under `key`."""
    found = content.get(key) if isinstance(content, dict) else None
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def _encode(content: object) -> bytes:
    try:
        return msgspec.json.format(msgspec.json.encode(content), indent=2) + b"\n"
    except UnicodeEncodeError:  # a lone surrogate, which JavaScript writes escaped
        return json.dumps(content, indent=2).encode() + b"\n"
