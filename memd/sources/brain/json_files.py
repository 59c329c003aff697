"""Brain's JSON files. Brain takes no locks, so a read may be torn and a write may race; a merge may leave markers."""

import json
import operator
import time
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from memd import disk
from memd.core.errors import MemdError
from memd.core.text.decoding import decode_text
from memd.sources import files
from memd.sources.brain import conflict_markers
from memd.sources.brain.atomic_swap import ChangedMeanwhile, holds, swapping
from memd.sources.brain.json_merge import disputed, members, merge_sides, merged
from memd.sources.brain.json_salvage import salvage

__all__ = ["JsonFile", "items", "members"]

LARGEST_JSON = 200_000_000  # bytes; an index of 10,000 notes has about 5 MB
_TRIES = 20
_PAUSE, _LONGEST_WRITE = 0.01, 0.5  # seconds, for another program's write in place
_SECOND_THOUGHTS = 600.0  # seconds after a conflict in which one side may still be put in its place


class JsonFile:
    """One file, parsed again only when it changes. While it is unreadable, its last content stands."""

    def __init__(self, path: Path, shapes: tuple[type, ...] = (dict,), *, keeps_both: bool = False) -> None:
        """With `keeps_both`, a conflict that was seen stays merged even if the user then takes one side."""
        self.path = path
        self.fault = ""
        self.conflicted = False  # the content is a merge that the file doesn't hold yet
        self.disputed: dict[str, dict[str, Any]] = {}  # the index entries that a merge or a race could have lost
        self.outside_changes = 0
        self._shapes = shapes
        self._keeps_both = keeps_both
        self._both: tuple[float, int, Any] | None = None  # when, in which folder, and the merge
        self._signature: disk.Signature | None = None
        self._data: bytes | None = None
        self._content: Any = None
        self._encoded_here = False  # so `_data` is `_encode(_content)`

    @property
    def state(self) -> tuple[Any, str, bool]:
        """What the last read or write left, without a look at the disk."""
        return self._content, self.fault, self.conflicted

    def read(self) -> Any:
        """The content, or None without a file. It is the same object until the file changes."""
        try:
            signature = disk.signature(self.path.stat())
            if signature is None or signature != self._signature:
                if not self._is_unchanged():
                    data = files.read_at_most(self.path, LARGEST_JSON)
                    self._content, self.conflicted = self._parse(data)
                    self._data, self._encoded_here = data, False
                    self.outside_changes += 1
                self._signature, self.fault = signature, ""
        except (FileNotFoundError, NotADirectoryError):
            self.outside_changes += self._data is not None
            self._content = self._data = self._signature = self._both = None
            self.fault, self.conflicted, self._encoded_here = "", False, False
        except (OSError, ValueError) as error:
            self._signature, self.fault = None, disk.cause(error)
        return self._content

    def read_patiently(self) -> Any:
        """Read, with retries. A file that doesn't parse and has only just changed is probably still being written."""
        for _ in range(int(_LONGEST_WRITE / _PAUSE)):
            self.read()
            with suppress(OSError):
                if not self.fault or abs(time.time() - self.path.stat().st_ctime) > _LONGEST_WRITE:
                    break
            time.sleep(_PAUSE)
        return self._content

    def heal(self) -> None:
        """Write the merge of a conflict's sides."""
        both = self._both
        self.update(lambda _: None)
        self._both = both

    def update(self, change: Callable[[Any], object], empty: object = None, *, shallow: bool = False) -> None:
        """Let `change` edit the content in place, starting from `empty` if there is no file. It may run again.

        A file that doesn't parse is left alone. With no file and no `empty`, nothing happens.
        `shallow` promises that `change` edits only the two top levels, which spares a copy of the rest.
        """
        displaced: list[Any] = []
        for _ in range(_TRIES):
            before = self.read_patiently()
            if self.fault:
                raise MemdError("storage", f"{self.path} was left alone: {self.fault}")
            if before is None and empty is None:
                return
            content = empty if before is None else before
            content = _copy(self._merge([content, *displaced]) if displaced else content, shallow)
            change(content)
            if content == before and not self.conflicted:
                return
            disk.make_folder(self.path.parent)
            extended = self._encoded_here and self._data and _with_new_entries(self._data, before, content)
            after = extended or _encode(content)
            with suppress(ChangedMeanwhile), swapping(self.path, self._data, after) as old:
                displaced = self._written_meanwhile(old) if old else []
                self._content, self._data, self._signature = content, after, None
                self.conflicted, self._both, self._encoded_here = False, None, True
                if not displaced:
                    return
                self.outside_changes += 1
                self._merge([content, *displaced])  # so that its entries are remembered, should no try succeed
        raise MemdError("conflict", f"another program keeps rewriting {self.path}")

    def _is_unchanged(self) -> bool:
        if self._data is None:
            return False
        with files.open_regular(self.path) as file:
            return holds(file, self._data)

    def _written_meanwhile(self, old: BinaryIO) -> list[Any]:
        for _ in range(int(_LONGEST_WRITE / _PAUSE)):
            if self._data is not None and holds(old, self._data):
                break
            old.seek(0)
            with suppress(ValueError):
                return [self._parse(old.read())[0]]
            time.sleep(_PAUSE)
        return []

    def _parse(self, data: bytes) -> tuple[Any, bool]:
        """The content, and whether it had to be merged."""
        try:
            content = self._decode(data)
        except ValueError:
            if conflict_markers.OPENING not in data:
                raise
            content = self._from_conflict(decode_text(data))
            self._both = (time.monotonic(), self.path.parent.stat().st_ino, content) if self._keeps_both else None
            return content, True
        if self._both:
            when, folder, earlier = self._both
            if time.monotonic() - when < _SECOND_THOUGHTS and folder == self.path.parent.stat().st_ino:
                return (both := merged(content, earlier)), both != content
        return content, False

    def _from_conflict(self, text: str) -> Any:
        try:
            with suppress(ValueError):
                return self._merge([self._decode(side.encode()) for side in conflict_markers.sides_of(text)])
            # Against nothing, every entry is in doubt.
            return self._merge([self._checked(salvage(text)), {}])
        except (ValueError, RecursionError):
            raise ValueError("it holds a merge conflict that can't be read; keep either side of it") from None

    def _merge(self, sides: list[Any]) -> Any:
        content = merge_sides(sides)
        self.disputed |= disputed(content, sides)
        return content

    def _decode(self, data: bytes) -> Any:
        try:
            return self._checked(msgspec.json.decode(data))
        except (ValueError, RecursionError, msgspec.DecodeError):
            try:
                content = json.loads(decode_text(data), strict=False)
            except (ValueError, RecursionError) as error:
                raise ValueError(f"not valid JSON ({error})") from None
        return self._checked(content)

    def _checked(self, content: object) -> Any:
        if not isinstance(content, self._shapes):
            raise ValueError("not the JSON object that Brain writes there")
        return content


def items(content: object, key: str) -> list[dict[str, Any]]:
    """The maps in the list under `key`."""
    found = content.get(key) if isinstance(content, dict) else None
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def _copy(content: Any, shallow: bool) -> Any:
    if shallow:
        return {key: value.copy() if isinstance(value, dict | list) else value for key, value in content.items()}
    try:
        return msgspec.json.decode(msgspec.json.encode(content))
    except UnicodeEncodeError:
        return deepcopy(content)


def _with_new_entries(data: bytes, before: Any, content: Any) -> bytes | None:
    """The encoding of an index that has only gained entries, made from that of `before`. None for any other change."""
    old, new = members(before, "memories"), members(content, "memories")
    kept = all(map(operator.is_, old.values(), new.values())) and all(map(operator.eq, old, new))
    if not (kept and 0 < len(old) < len(new)):
        return None
    opening, closing = b'\n  "memories": {\n', b"\n  }"
    frame = _encode(before | {"memories": {"": 0}})
    start = frame.index(opening) + len(opening)
    end = len(data) - (len(frame) - frame.index(closing, start))
    added = _encode(content | {"memories": dict(islice(new.items(), len(old), None))})
    head, _, rest = added.partition(opening)
    if not (data.startswith(frame[:start]) and data.endswith(frame[end - len(data) :])):
        return None  # a lone surrogate in an entry has changed how the rest is escaped
    return b"".join((head, opening, memoryview(data)[start:end], b",\n", rest))


def _encode(content: object) -> bytes:
    try:
        return msgspec.json.format(msgspec.json.encode(content), indent=2) + b"\n"
    except UnicodeEncodeError:  # a lone surrogate, which JavaScript writes escaped
        return json.dumps(content, indent=2).encode() + b"\n"
